//! The invariants that a group's summaries and sample suggest.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::Level;
use super::evidence::Evidence;
use super::prover::Prover;
use super::sample::Column;
use super::summary::Summary;
use crate::data::form::{Form, Verdict};
use crate::data::term::Term;

/// The rows that a guess must pass before it is worth a proof.
const GLANCE: usize = 32;

pub(super) struct Guesses<'a, 'b> {
    pub evidence: Evidence<'a, 'b>,
    /// Of the terms that the group has.
    pub summaries: &'b [Summary<'a>],
    pub columns: FxHashMap<Term, Column<'a>>,
    /// Knows what the group inherits, and the guesses so far.
    pub prover: RefCell<Prover>,
    pub accepted: RefCell<Vec<Form>>,
    /// Those that had the evidence, but for an exception that can reach the edge.
    pub doubted: RefCell<Vec<Form>>,
}

impl Guesses<'_, '_> {
    /// Those accepted, and those doubted.
    pub fn make(self) -> (Vec<Form>, Vec<Form>) {
        self.summaries.iter().for_each(|it| self.constant(it));
        let classes = self.ties();
        self.sums(&classes.leaders);
        self.conditions(&classes.leaders);
        let stands_alone = |it: &&Summary<'_>| !classes.followers.contains(&it.term);
        (self.summaries.iter().filter(stands_alone)).for_each(|it| self.single(it));
        self.orders(&classes.leaders);
        self.arrays(&classes.leaders);
        (self.accepted.into_inner(), self.doubted.into_inner())
    }

    /// Accepts it if it holds of the sample, is news and has the evidence. Returns whether
    /// it is now believed.
    pub fn offer(&self, form: Form) -> bool {
        self.offer_if(form, |form| self.evidence.supports(form))
    }

    pub fn offer_if(&self, form: Form, is_supported: impl FnOnce(&Form) -> bool) -> bool {
        // Most guesses fail at once, and most of the rest are inherited.
        let holds = |rows| {
            self.evidence
                .sample
                .verdicts(&form)
                .take(rows)
                .all(Verdict::holds)
        };
        if !holds(GLANCE) || !self.evidence.timeline.is_public(&form) {
            return false;
        }
        let mut prover = self.prover.borrow_mut();
        if prover.implies(&form) {
            return true;
        }
        // What is true of all old states is said of all states.
        let is_echo =
            matches!(self.evidence.level, Level::Log) && form.terms().iter().all(|it| it.old);
        if is_echo || !holds(usize::MAX) || !is_supported(&form) {
            return false;
        }
        match self.evidence.level {
            Level::Log => prover.assume_always(&form),
            Level::Edge(edge, upstream) if upstream.threatens(edge, &form) => {
                self.doubted.borrow_mut().push(form);
                return false;
            }
            _ => prover.assume(&form),
        }
        self.accepted.borrow_mut().push(form);
        true
    }
}
