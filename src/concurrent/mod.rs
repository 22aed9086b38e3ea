//! Atomicity checking: a case's branches run at once, and the history must be
//! one that some order of the calls explains.

mod ends;
mod judge;
mod plan;
mod poison;
mod pool;
mod race;
mod run;
mod seat;
#[cfg(feature = "shuttle")]
pub(crate) mod shuttle;
pub(crate) mod threads;

use std::collections::BTreeSet;
use std::time::Duration;

pub(crate) use ends::EndStates;
use ends::Review;
use plan::Plan;
pub(crate) use race::{Repeat, race};

use crate::evidence::Evidence;
use crate::search::Outcome;
use crate::{Model, System};

/// The stack of each thread that calls the system: as much as a program's first thread has.
const STACK: usize = 8 << 20;

/// A [`System`] that several threads can use at once.
///
/// A client's `Output`s are judged by `postcondition` against every order in
/// which the calls could have taken effect. `invariant`, `finish` and `tear_down`
/// are called only on the system that set-up made.
pub trait Concurrent<C: Model>: System<C, Output: Send + 'static> + Send + Sized + 'static {
    /// Another handle on the same system, for one branch. It is called after the
    /// prefix has run, so it can copy the [`Vars`](crate::Vars) made so far.
    fn client(&self) -> Self;

    /// Takes over what a client knows, once the branches have ended. An
    /// `invariant` or `finish` that looks up the `Var`s made in a branch needs
    /// this, as in `self.files.append(&mut client.files)`.
    #[allow(unused_variables, reason = "the name documents the default")]
    fn join(&mut self, client: &mut Self) {}
}

/// How hard to try a case.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Zeal {
    /// It is one of many, and probably sound.
    Search,
    /// It is close to one that failed, and a pass would be believed.
    Shrink,
    /// It is known to have failed once.
    Replay,
}

impl Zeal {
    pub const ALL: [Self; 3] = [Self::Search, Self::Shrink, Self::Replay];
}

/// How long a call may take while shrinking, given the slowest run so far. With the full limit,
/// each candidate that hangs would cost all of that.
pub(crate) fn hasty_limit(slowest: Duration) -> Duration {
    Duration::from_millis(250).max(20 * slowest)
}

/// What repeating a case came to.
pub(crate) struct Repeated {
    pub outcome: Outcome<Evidence>,
    /// The runs that passed, and in which calls of different branches overlapped.
    pub overlaps: u64,
    /// The indexes of the calls that overlapped in those, both ways round.
    pub pairs: BTreeSet<(usize, usize)>,
    /// The runs whose end state could not be judged.
    unjudged: u64,
}

impl Repeated {
    fn new(outcome: Outcome<Evidence>) -> Self {
        Self {
            outcome,
            overlaps: 0,
            pairs: BTreeSet::new(),
            unjudged: 0,
        }
    }

    /// Counts a run, with the calls that overlapped in it.
    fn add(&mut self, review: Review, pairs: Vec<(usize, usize)>) {
        match review {
            Review::Accepted => {
                self.overlaps += u64::from(!pairs.is_empty());
                self.pairs.extend(pairs);
            }
            Review::Unjudged => self.unjudged += 1,
            Review::Other(outcome) => self.outcome = outcome,
        }
    }

    /// Whether further runs could change nothing. After an inconclusive one, another may fail.
    fn is_decided(&self) -> bool {
        matches!(self.outcome, Outcome::Failed(_) | Outcome::Stopped(_))
    }

    /// Keeps a case that is still under suspicion from passing.
    fn ended(mut self, end_states: &EndStates) -> Self {
        if end_states.is_doubtful() && matches!(self.outcome, Outcome::Passed) {
            self.outcome = Evidence::set_aside("its end states were accepted suspiciously seldom");
        }
        self
    }
}
