//! Gives each place in a model the invariants of every state. As inferred, its own imply
//! them, but either list may have been edited.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::json;

use super::prover::Prover;
use crate::data::form::Form;
use crate::data::term::{Kind, Term, View};
use crate::data::{Constraint, Findings, Invariant};
use crate::machine::Machine;
use crate::seen::Seen;
use crate::state::Names;

impl Findings {
    /// Tells whether a file was edited. Proofs take time, and lack what inference knew.
    pub(crate) fn digest(&self, machine: &Machine) -> u32 {
        let places = self.edges.iter().chain([&self.initial, &self.everywhere]);
        let places = places.map(|it| {
            json!([
                it.invariants(),
                Vec::from_iter(it.variables().iter().map(|name| &**name))
            ])
        });
        let ends = Vec::from_iter(machine.edges.iter().map(|edge| [edge.from, edge.to]));
        let texts = Vec::from_iter(places.chain([json!(ends)]).map(|it| it.to_string()));
        Seen::digest(texts.iter().map(String::as_str))
    }

    /// After an edit, a place also lists what its own invariants do not imply, so that its
    /// values meet that too.
    pub(crate) fn spread(&mut self, machine: &Machine, is_edited: bool) {
        let mut arrivals = vec![BTreeSet::new(); machine.endings.len()];
        let targets = machine.edges.iter().map(|edge| edge.to).chain([0]);
        for (vertex, place) in targets.zip(self.edges.iter().chain([&self.initial])) {
            arrivals[vertex].extend(Some(place.variables()).filter(|it| !it.is_empty()));
        }
        let edges = (self.edges.iter().zip(&machine.edges))
            .map(|(own, edge)| self.completed(own, &arrivals[edge.from], is_edited));
        let edges = edges.collect();
        self.initial = self.completed(&self.initial, &BTreeSet::new(), is_edited);
        self.edges = edges;
    }

    /// `before` has the variables of each kind of state that may come before this place.
    fn completed(
        &self,
        own: &Constraint,
        before: &BTreeSet<&Names>,
        is_edited: bool,
    ) -> Constraint {
        let has = |names: &Names, name: &Arc<str>| names.binary_search(name).is_ok();
        let applies = |it: &&Invariant| {
            it.form.terms().iter().all(|term| match term.old {
                true => before.iter().any(|old| has(old, &it.names[term.variable])),
                false => has(own.variables(), &it.names[term.variable]),
            })
        };
        let shared = self.everywhere.invariants().iter();
        let wanted = shared.clone().filter(applies);
        let wanted = Vec::from_iter(wanted.filter(|it| !own.invariants().contains(it)));
        if wanted.is_empty() || own.variables().is_empty() {
            return own.clone();
        }
        if !is_edited {
            return own.extended(Vec::new(), wanted.into_iter().cloned().collect());
        }

        let named = shared.clone().chain(own.invariants());
        let names = Vec::from_iter(BTreeSet::from_iter(named.flat_map(|it| &it.names)));
        let numbered = |it: &Invariant| -> Form {
            it.form.map(&mut |term| Term {
                variable: names.partition_point(|name| **name < it.names[term.variable]),
                ..term
            })
        };
        let mut prover = Prover::new(&self.terms(&names), |term| match term.old {
            _ if term.view.needs_element() => true,
            true => !before.iter().all(|old| has(old, names[term.variable])),
            false => !has(own.variables(), names[term.variable]),
        });
        // An old state is a state too.
        for form in shared.map(numbered) {
            if form.terms().iter().all(|term| !term.old) {
                prover.assume(&form.map(&mut Term::aged));
            }
        }
        (own.invariants().iter()).for_each(|it| prover.assume(&numbered(it)));
        let wanted = wanted.into_iter().cloned();
        let (implied, new) = wanted.partition(|it| prover.implies(&numbered(it)));
        own.extended(new, implied)
    }

    fn terms(&self, names: &[&Arc<str>]) -> Vec<Term> {
        let mut terms = Vec::new();
        for (variable, name) in names.iter().enumerate() {
            let is_array = self.domains.of(name).types.contains(&Kind::Array);
            let parts = View::OF_ARRAYS.iter().filter(|_| is_array).map(|it| it.0);
            for view in [View::Whole].into_iter().chain(parts) {
                terms.extend([false, true].map(|old| Term {
                    old,
                    variable,
                    view,
                }));
            }
        }
        terms
    }
}
