//! The running total of a case's runs.

use std::collections::BTreeSet;

use super::end_states::{EndStates, Review};
use crate::execute::{Evidence, Outcome};

/// The result of repeating a case.
pub(crate) struct Repeated {
    pub outcome: Outcome,
    /// The runs that passed, and in which calls of different branches overlapped.
    pub overlaps: u64,
    /// The indexes of the calls that overlapped in those, both ways round.
    pub pairs: BTreeSet<(usize, usize)>,
    /// The runs whose end state could not be judged.
    pub(super) unjudged: u64,
}

impl Repeated {
    pub(super) fn new(outcome: Outcome) -> Self {
        Self {
            outcome,
            overlaps: 0,
            pairs: BTreeSet::new(),
            unjudged: 0,
        }
    }

    /// Counts a run, with the calls that overlapped in it.
    pub(super) fn add(&mut self, review: Review, pairs: Vec<(usize, usize)>) {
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
    pub(super) fn is_decided(&self) -> bool {
        matches!(self.outcome, Outcome::Failed(_) | Outcome::Stopped(_))
    }

    /// Keeps a case that is still under suspicion from passing.
    pub(super) fn ended(mut self, end_states: &EndStates) -> Self {
        if end_states.is_doubtful() && matches!(self.outcome, Outcome::Passed) {
            self.outcome =
                Evidence::inconclusive("its end states were accepted suspiciously seldom");
        }
        self
    }
}
