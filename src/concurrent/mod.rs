//! Atomicity checking: a case's branches run at once, and the history must be
//! one that some order of the calls explains.

mod conclude;
mod judge;
mod pool;
mod run;
mod seat;
#[cfg(feature = "shuttle")]
pub(crate) mod shuttle;
pub(crate) mod threads;

pub(crate) use conclude::Finishes;
pub(crate) use run::Plan;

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

/// What repeating a case came to.
pub(crate) struct Repeated {
    pub outcome: Outcome<Evidence>,
    /// The runs in which calls of different branches overlapped.
    pub overlaps: u64,
}
