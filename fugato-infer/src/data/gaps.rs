//! Which variables a log shows after each event type, and as what types. An invariant is true
//! without its variables, so one that goes missing must be noticed by itself.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Domains;
use super::term::Kind;
use crate::secrets::{Secrets, mask};
use crate::state::Names;
use crate::{Log, State};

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
    /// By event type, the types of each variable that has several in the log.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    types: BTreeMap<String, Types>,
    /// A file of version 2 does not tell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<Start>,
}

/// By variable, the types of its values.
type Types = BTreeMap<String, BTreeSet<Kind>>;

/// The states before the first event of a trace.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Start {
    /// Whether some trace has none.
    optional: bool,
    /// The variables that all of them have.
    variables: Types,
}

impl Start {
    fn of(log: &Log, domains: &Domains) -> Self {
        let states = Vec::from_iter(log.traces.iter().filter_map(|it| log.state(it.initial)));
        let names = states.iter().take(1).flat_map(|state| state.iter());
        let variables = names
            .filter(|it| domains.has(it.0))
            .filter_map(|(name, _)| {
                let types = states.iter().map(|state| state.get(name).map(Kind::of));
                Some((name.to_owned(), types.collect::<Option<_>>()?))
            });
        Self {
            optional: states.len() < log.traces.len(),
            variables: variables.collect(),
        }
    }
}

/// What the state at some place must have, because every such state of the model's log did.
#[derive(Default)]
pub(crate) struct Due<'a> {
    /// Whether there may be no state at all.
    is_optional: bool,
    /// Each with its types, and those of its elements. An empty list allows any.
    variables: Vec<(&'a str, Vec<Kind>, &'a [Kind])>,
}

impl<'a> Due<'a> {
    /// After an event, given the variables that were always there.
    pub fn after(event: &str, names: Vec<&'a str>, data: &'a super::Findings) -> Self {
        let gaps = data.gaps.as_ref();
        let own = gaps.and_then(|gaps| gaps.types.get(event));
        let variables = names.into_iter().map(|name| {
            let domain = data.domains.of(name);
            let types = match own.and_then(|it| it.get(name)) {
                Some(types) => types.iter().copied().collect(),
                None => domain.types.clone(),
            };
            (name, types, &*domain.inner().types)
        });
        Self {
            is_optional: gaps.is_some_and(|gaps| gaps.states.contains(event)),
            variables: variables.collect(),
        }
    }

    pub fn at_start(data: &'a super::Findings) -> Self {
        let Some(start) = data.gaps.as_ref().and_then(|gaps| gaps.start.as_ref()) else {
            return Self::default();
        };
        // An edit may have removed some.
        let variables = data.initial.variables().iter().filter_map(|name| {
            let types = start.variables.get(&**name)?.iter().copied().collect();
            Some((&**name, types, &*data.domains.of(name).inner().types))
        });
        Self {
            is_optional: start.optional,
            variables: variables.collect(),
        }
    }

    /// What a state lacks, in words. `secrets` is called only then.
    pub fn fault<'s>(
        &self,
        state: Option<&State>,
        secrets: impl Fn() -> &'s Secrets<'s>,
    ) -> Option<String> {
        if state.is_none() && self.is_optional {
            return None;
        }
        self.variables.iter().find_map(|(name, types, inner)| {
            let is_new = |kind: &Kind, seen: &[Kind]| !seen.is_empty() && !seen.contains(kind);
            let found = match state.map(|it| it.get(name)) {
                None => "there is no state".to_owned(),
                Some(None) => "this state lacks it".to_owned(),
                Some(Some(value)) if is_new(&Kind::of(value), types) => {
                    format!("here it is {}", Kind::of(value).phrase())
                }
                Some(Some(value)) => {
                    let mut elements = value.as_array()?.iter().map(Kind::of);
                    let kind = elements.find(|it| is_new(it, inner))?;
                    format!("here it holds {}, which it never did", kind.phrase())
                }
            };
            let types = Vec::from_iter(types.iter().map(|it| it.phrase())).join(" or ");
            let types = if types.is_empty() { "a value" } else { &types };
            let name = secrets().display_name(name);
            Some(format!(
                "the model always has `{name}` as {types}, and {found}"
            ))
        })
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

    /// Of the variables, only those that are followed are kept.
    pub(super) fn of(log: &Log, domains: &Domains) -> Self {
        let mut gaps = Self {
            types: mixed_types(log, domains),
            start: Some(Start::of(log, domains)),
            ..Self::default()
        };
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

/// By event type, the types of the variables that have several in the log.
fn mixed_types(log: &Log, domains: &Domains) -> BTreeMap<String, Types> {
    let mixed = Vec::from_iter(domains.seen().filter(|it| domains.of(it).types.len() > 1));
    let mut found = BTreeSet::new();
    for event in log.traces.iter().flat_map(|trace| &trace.events) {
        for &name in &mixed {
            let value = log.state(event.after).and_then(|state| state.get(name));
            found.extend(value.map(|it| (event.kind as usize, name, Kind::of(it))));
        }
    }
    let mut types = BTreeMap::<String, Types>::new();
    for (event, name, kind) in found {
        let of_event = types.entry(log.types[event].clone()).or_default();
        of_event.entry(name.into()).or_default().insert(kind);
    }
    types
}
