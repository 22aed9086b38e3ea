//! One guard or action, with what its text shows.

use super::outline::Outline;
use super::symbols::{SHARED_SCOPE, Symbols, qualified};
use super::tokens::SHARED;
use super::usage;
use super::value::{RANDOM, Slot};

pub(crate) type ScriptId = usize;

#[derive(Clone)]
pub(crate) struct Script {
    /// As it was written.
    pub text: String,
    /// As it is run.
    pub source: String,
    /// The index of its model, or [`SHARED_SCOPE`].
    pub scope: usize,
    pub is_guard: bool,
    pub declares: bool,
    /// Whether it can reach variables that it does not name.
    pub is_reflective: bool,
    /// Whether its text shows that it is quick on anything but objects.
    pub is_plain: bool,
    pub loops: bool,
    /// Whether it is a guard whose text shows that it changes no object.
    pub only_reads: bool,
    pub names: Vec<String>,
    /// The slot of each name, and then [`RANDOM`] if it needs that.
    pub slots: Vec<Slot>,
    /// For a guard, the conditions that must all be true.
    pub clauses: Vec<ScriptId>,
    /// For a comparison, the difference of its sides.
    pub difference: Option<ScriptId>,
}

impl Script {
    pub(super) fn new(symbols: &Symbols, scope: usize, is_guard: bool, text: &str) -> Self {
        let outline = Outline::new(text);
        Self {
            text: text.to_owned(),
            source: text.to_owned(),
            only_reads: is_guard && usage::only_reads(text),
            scope,
            is_guard,
            declares: outline.declares(),
            is_reflective: outline.is_reflective(),
            is_plain: outline.is_plain(),
            loops: outline.loops(),
            names: outline.names().into_iter().map(str::to_owned).collect(),
            slots: slots_in(symbols, scope, text),
            clauses: Vec::new(),
            difference: None,
        }
    }

    /// A script as GraphWalker runs one that has `global.`.
    pub(super) fn shared(symbols: &Symbols, is_guard: bool, text: &str) -> Self {
        Self {
            text: text.to_owned(),
            ..Self::new(symbols, SHARED_SCOPE, is_guard, &text.replace(SHARED, ""))
        }
    }
}

pub(super) fn slots_in(symbols: &Symbols, scope: usize, text: &str) -> Vec<Slot> {
    let outline = Outline::new(text);
    let names = outline.names().into_iter();
    let mut slots = Vec::from_iter(names.map(|name| symbols.slot(qualified(scope, name))));
    if text.contains("random") && outline.has(&["Math"]) {
        slots.push(RANDOM);
    }
    slots
}
