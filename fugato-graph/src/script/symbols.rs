//! The symbol table, which gives each variable its slot.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::tokens::SHARED;
use super::value::{FIRST_NAMED, Slot};

/// A scope is the index of a model, or this for a script that runs among the shared
/// variables, as in GraphWalker.
pub(super) const SHARED_SCOPE: usize = usize::MAX;

/// It grows at run time too, when a script makes up a name.
#[derive(Default)]
pub(crate) struct Symbols(Mutex<Table>);

#[derive(Default)]
struct Table {
    /// The qualified names of the slots from [`FIRST_NAMED`] on.
    names: Vec<String>,
    slots: FxHashMap<String, Slot>,
}

/// `global.x`, or the index of a variable's model and its name, as in `0.x`.
pub(super) fn qualified(scope: usize, name: &str) -> String {
    match name.starts_with(SHARED) {
        true => name.to_owned(),
        false if scope == SHARED_SCOPE => format!("{SHARED}{name}"),
        false => format!("{scope}.{name}"),
    }
}

impl Symbols {
    fn table(&self) -> MutexGuard<'_, Table> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The slot of a qualified name, which is added if it is new.
    pub fn slot(&self, name: String) -> Slot {
        let Table { names, slots } = &mut *self.table();
        *slots.entry(name).or_insert_with_key(|name| {
            names.push(name.clone());
            FIRST_NAMED + names.len() - 1
        })
    }

    pub fn find(&self, scope: usize, name: &str) -> Option<Slot> {
        self.table().slots.get(&qualified(scope, name)).copied()
    }

    /// The qualified names of the slots from [`FIRST_NAMED`] on.
    pub fn names(&self) -> Vec<String> {
        self.table().names.clone()
    }

    pub fn slot_count(&self) -> usize {
        FIRST_NAMED + self.table().names.len()
    }

    pub fn is_shared(&self, slot: Slot) -> bool {
        slot >= FIRST_NAMED && self.table().names[slot - FIRST_NAMED].starts_with(SHARED)
    }

    /// The names and slots of a scope's own variables, then of the shared ones.
    pub fn visible(&self, scope: usize) -> Vec<(String, Slot)> {
        let (table, prefix) = (self.table(), qualified(scope, ""));
        let all = || table.names.iter().zip(FIRST_NAMED..);
        let own = all().filter_map(|(name, slot)| Some((name.strip_prefix(&prefix)?.into(), slot)));
        let shared = all().filter(|(name, _)| scope != SHARED_SCOPE && name.starts_with(SHARED));
        own.chain(shared.map(|(name, slot)| (name.clone(), slot)))
            .collect()
    }
}
