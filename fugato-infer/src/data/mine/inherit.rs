//! Gives each edge and the start the invariants of every state. As inferred, their own imply
//! those, but either list may have been edited.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::json;

use super::prover::Prover;
use crate::data::constraint::Constraint;
use crate::data::formula::Formula;
use crate::data::invariant::Invariant;
use crate::data::model::DataModel;
use crate::data::term::Term;
use crate::digest::digest_of;
use crate::machine::Machine;
use crate::state::Names;

impl DataModel {
    /// Tells whether a file was edited. An unedited one needs no proofs, which take time and
    /// could fail for lack of what inference knew.
    pub(crate) fn digest(&self, machine: &Machine) -> u32 {
        let constraints = self.edges.iter().chain([&self.initial, &self.everywhere]);
        let constraints = constraints.map(|it| {
            let variables = Vec::from_iter(it.variables().iter().map(|name| &**name));
            json!([it.invariants(), variables])
        });
        let ends = Vec::from_iter(machine.edges.iter().map(|edge| [edge.from, edge.to]));
        let texts = Vec::from_iter(constraints.chain([json!(ends)]).map(|it| it.to_string()));
        digest_of(texts.iter().map(String::as_str))
    }

    /// After an edit, a constraint also lists what its own invariants do not imply, so that
    /// drawn values meet that too.
    pub(crate) fn inherit(&mut self, machine: &Machine, is_edited: bool) {
        let mut layouts = vec![BTreeSet::new(); machine.endings.len()];
        let targets = machine.edges.iter().map(|edge| edge.to).chain([0]);
        for (vertex, constraint) in targets.zip(self.edges.iter().chain([&self.initial])) {
            if !constraint.variables().is_empty() {
                layouts[vertex].insert(constraint.variables());
            }
        }
        let edges = (self.edges.iter().zip(&machine.edges))
            .map(|(own, edge)| self.completed(own, &layouts[edge.from], is_edited));
        let edges = edges.collect();
        self.initial = self.completed(&self.initial, &BTreeSet::new(), is_edited);
        self.edges = edges;
    }

    /// `before` has each list of variables that the old state may have.
    fn completed(
        &self,
        own: &Constraint,
        before: &BTreeSet<&Names>,
        is_edited: bool,
    ) -> Constraint {
        let has = |names: &Names, name: &Arc<str>| names.binary_search(name).is_ok();
        let applies = |it: &&Invariant| {
            it.formula.terms().iter().all(|term| match term.old {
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
        let numbered = |it: &Invariant| -> Formula {
            it.formula.map(&mut |term| Term {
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
        for formula in shared.map(numbered) {
            if formula.terms().iter().all(|term| !term.old) {
                prover.assume(&formula.map(&mut Term::to_old));
            }
        }
        (own.invariants().iter()).for_each(|it| prover.assume(&numbered(it)));
        let wanted = wanted.into_iter().cloned();
        let (implied, new) = wanted.partition(|it| prover.implies(&numbered(it)));
        own.extended(new, implied)
    }

    fn terms(&self, names: &[&Arc<str>]) -> Vec<Term> {
        let types = names.iter().map(|name| &self.domains.of(name).types);
        let new = (types.enumerate()).flat_map(|(variable, types)| Term::all_of(variable, types));
        new.flat_map(|term| [term, term.to_old()]).collect()
    }
}
