//! Which variables a log shows after each event type. An invariant is true without its
//! variables, so one that goes missing must be noticed by itself.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Domains;
use crate::Log;
use crate::state::Names;

/// The states after one event type.
#[derive(Clone, Default)]
pub(crate) struct Shown<'a> {
    /// The variables of each, without repeats.
    layouts: BTreeSet<&'a Names>,
    is_sparse: bool,
}

impl<'a> Shown<'a> {
    /// One for each type.
    pub fn of(log: &'a Log) -> Vec<Self> {
        let mut types = vec![Self::default(); log.types.len()];
        let mut latest = vec![None; log.types.len()];
        for event in log.traces.iter().flat_map(|trace| &trace.events) {
            let kind = event.kind as usize;
            match log.state(event.after).map(|state| &state.names) {
                Some(names) if latest[kind].is_some_and(|it| Arc::ptr_eq(it, names)) => {}
                Some(names) => _ = types[kind].layouts.insert(*latest[kind].insert(names)),
                None => types[kind].is_sparse = true,
            }
        }
        types
    }

    /// Each variable, with whether every state has it.
    pub fn variables(&self) -> BTreeMap<&'a str, bool> {
        let mut counts = BTreeMap::<_, usize>::new();
        for name in self.layouts.iter().flat_map(|names| names.iter()) {
            *counts.entry(&**name).or_default() += 1;
        }
        let is_always = |(name, count)| (name, count == self.layouts.len());
        counts.into_iter().map(is_always).collect()
    }
}

/// What the log of a model showed only at times.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Gaps {
    /// The event types that have a state only at times.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub states: BTreeSet<String>,
    /// By event type, the variables that only some of its states have.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub variables: BTreeMap<String, BTreeSet<String>>,
}

impl Gaps {
    /// Of the variables, only those that are followed are kept.
    pub(super) fn of(log: &Log, domains: &Domains) -> Self {
        let mut gaps = Self::default();
        for (event, shown) in log.types.iter().zip(Shown::of(log)) {
            if shown.is_sparse && !shown.layouts.is_empty() {
                gaps.states.insert(event.clone());
            }
            for (name, is_always) in shown.variables() {
                if !is_always && domains.has(name) {
                    let names = gaps.variables.entry(event.clone()).or_default();
                    names.insert(name.into());
                }
            }
        }
        gaps
    }
}
