//! Screens the candidate invariants that a group's summaries and sample suggest.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::evidence::{Evidence, Level};
use super::prover::Prover;
use super::sample::Column;
use super::summary::Summary;
use crate::data::formula::{Formula, Truth};
use crate::data::term::Term;

/// The rows that a candidate must pass before it is worth a proof.
const QUICK_ROWS: usize = 32;

pub(super) struct Candidates<'a, 'b> {
    pub evidence: Evidence<'a, 'b>,
    /// Of the terms that the group has.
    pub summaries: &'b [Summary<'a>],
    pub columns: FxHashMap<Term, Column<'a>>,
    /// Knows what the group inherits, and the candidates accepted so far.
    pub prover: RefCell<Prover>,
    pub accepted: RefCell<Vec<Formula>>,
    /// Those that had the evidence, but have an exception upstream of the edge.
    pub doubted: RefCell<Vec<Formula>>,
}

impl Candidates<'_, '_> {
    /// Accepts a candidate if it holds of the sample, is not implied and has the evidence.
    /// Returns whether it is accepted or implied.
    pub fn propose(&self, formula: Formula) -> bool {
        self.propose_if(formula, |formula| self.evidence.supports(formula))
    }

    pub fn propose_if(
        &self,
        formula: Formula,
        is_supported: impl FnOnce(&Formula) -> bool,
    ) -> bool {
        // Most candidates fail at once, and most of the rest are inherited.
        let sample = self.evidence.sample;
        let holds = |rows| sample.truths(&formula).take(rows).all(Truth::holds);
        if !holds(QUICK_ROWS) || !self.evidence.timeline.is_public(&formula) {
            return false;
        }
        let mut prover = self.prover.borrow_mut();
        if prover.implies(&formula) {
            return true;
        }
        // Over the whole log, a formula about old states repeats the one about new states.
        let is_repeat =
            matches!(self.evidence.level, Level::Log) && formula.terms().iter().all(|it| it.old);
        if is_repeat || !holds(usize::MAX) || !is_supported(&formula) {
            return false;
        }
        match self.evidence.level {
            Level::Log => prover.assume_always(&formula),
            Level::Edge(edge, upstream) if upstream.has_exception(edge, &formula) => {
                self.doubted.borrow_mut().push(formula);
                return false;
            }
            _ => prover.assume(&formula),
        }
        self.accepted.borrow_mut().push(formula);
        true
    }
}
