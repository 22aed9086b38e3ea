//! Which variables a log shows after each event type, and as what types. An invariant is true
//! without its variables, so one that goes missing must be noticed by itself.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::domains::Domains;
use crate::credentials::mask;
use crate::log::Log;
use crate::state::{Names, Type};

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
    /// By event type, the types of each variable that has several in the log.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) types: BTreeMap<String, Types>,
    /// A file of version 2 does not tell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<Start>,
}

/// By variable, the types of its values.
type Types = BTreeMap<String, BTreeSet<Type>>;

/// The states before the first event of a trace.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Start {
    /// Whether some trace has none.
    pub(super) optional: bool,
    /// The variables that all of them have.
    pub(super) variables: Types,
}

impl Start {
    fn of(log: &Log, domains: &Domains) -> Self {
        let states = Vec::from_iter(log.traces.iter().filter_map(|it| log.state(it.initial)));
        let names = states.iter().take(1).flat_map(|state| state.iter());
        let names = names.filter(|(name, _)| domains.has(name));
        let variables = names.filter_map(|(name, _)| {
            let types = states.iter().map(|state| state.get(name).map(Type::of));
            Some((name.to_owned(), types.collect::<Option<_>>()?))
        });
        Self {
            optional: states.len() < log.traces.len(),
            variables: variables.collect(),
        }
    }
}

impl Gaps {
    /// The same for event types whose credentials are masked, which may merge some.
    pub fn masked(&self) -> Self {
        let mut gaps = Self {
            states: self.states.iter().map(|it| mask(it).into()).collect(),
            start: self.start.clone(),
            types: self.types.clone(),
            ..Self::default()
        };
        for (event, names) in &self.variables {
            let merged = gaps.variables.entry(mask(event).into()).or_default();
            merged.extend(names.iter().cloned());
        }
        gaps
    }

    /// It leaves out the variables that have no domain.
    pub(super) fn of(log: &Log, domains: &Domains) -> Self {
        let mut gaps = Self {
            types: mixed_types(log, domains),
            start: Some(Start::of(log, domains)),
            ..Self::default()
        };
        for (event, mut layouts) in log.types.iter().zip(layouts_by_type(log)) {
            let lacks_state = layouts.remove(&None);
            if lacks_state && !layouts.is_empty() {
                gaps.states.insert(event.clone());
            }
            let mut counts = BTreeMap::<&str, usize>::new();
            for name in layouts.iter().flatten().flat_map(|names| names.iter()) {
                *counts.entry(name).or_default() += 1;
            }
            counts.retain(|name, count| *count < layouts.len() && domains.has(name));
            if !counts.is_empty() {
                let names = counts.into_keys().map(String::from).collect();
                gaps.variables.insert(event.clone(), names);
            }
        }
        gaps
    }
}

/// For each event type, the distinct lists of variables after it. `None` stands for no state.
fn layouts_by_type(log: &Log) -> Vec<BTreeSet<Option<&Names>>> {
    let mut layouts = vec![BTreeSet::new(); log.types.len()];
    let mut latest = vec![None; log.types.len()];
    for event in log.traces.iter().flat_map(|trace| &trace.events) {
        let symbol = event.symbol as usize;
        let names = log.state(event.after).map(|state| &state.names);
        // Most states share their names with the last of their type, and need no comparison.
        let is_same = matches!((names, latest[symbol]), (Some(a), Some(b)) if Arc::ptr_eq(a, b));
        if !is_same {
            latest[symbol] = names;
            layouts[symbol].insert(names);
        }
    }
    layouts
}

/// By event type, the types of the variables that have several in the log.
fn mixed_types(log: &Log, domains: &Domains) -> BTreeMap<String, Types> {
    let mixed = Vec::from_iter(domains.seen().filter(|it| domains.of(it).types.len() > 1));
    let mut found = BTreeSet::new();
    for event in log.traces.iter().flat_map(|trace| &trace.events) {
        for &name in &mixed {
            let value = log.state(event.after).and_then(|state| state.get(name));
            found.extend(value.map(|it| (event.symbol as usize, name, Type::of(it))));
        }
    }
    let mut types = BTreeMap::<String, Types>::new();
    for (event, name, ty) in found {
        let of_event = types.entry(log.types[event].clone()).or_default();
        of_event.entry(name.into()).or_default().insert(ty);
    }
    types
}
