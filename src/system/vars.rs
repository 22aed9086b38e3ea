//! The real counterparts of a model's variables.

use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

use crate::Var;

/// Ends the message of the panic for a `Var` that is not there.
pub(crate) const MISSING_VAR: &str = "stands for nothing: it was never inserted, or it was removed";

/// The real things that a model's [`Var`]s stand for. Methods take a `Var` or a
/// `&Var`, and indexing panics on one that is not there.
#[derive(Clone, Debug)]
pub struct Vars<T>(BTreeMap<Var, T>);

impl<T> Vars<T> {
    /// An empty table.
    #[must_use]
    pub const fn new() -> Self {
        Self(BTreeMap::new())
    }

    /// Makes `var` stand for `thing`.
    pub fn insert(&mut self, var: impl Borrow<Var>, thing: T) {
        self.0.insert(*var.borrow(), thing);
    }

    /// What `var` stands for.
    pub fn get(&self, var: impl Borrow<Var>) -> Option<&T> {
        self.0.get(var.borrow())
    }

    /// What `var` stands for, to change.
    pub fn get_mut(&mut self, var: impl Borrow<Var>) -> Option<&mut T> {
        self.0.get_mut(var.borrow())
    }

    /// Takes out what `var` stands for.
    pub fn remove(&mut self, var: impl Borrow<Var>) -> Option<T> {
        self.0.remove(var.borrow())
    }

    /// Moves in all that `other` holds.
    pub fn append(&mut self, other: &mut Self) {
        self.0.append(&mut other.0);
    }

    /// Drops every thing.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Each `Var` and its thing, in the order of their numbers.
    pub fn iter(&self) -> impl Iterator<Item = (Var, &T)> {
        self.0.iter().map(|(var, thing)| (*var, thing))
    }

    /// The number of things.
    #[must_use]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are none.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<T> Default for Vars<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T, V: Borrow<Var>> Index<V> for Vars<T> {
    type Output = T;

    #[track_caller]
    fn index(&self, var: V) -> &T {
        found(self.get(var.borrow()), *var.borrow())
    }
}

impl<T, V: Borrow<Var>> IndexMut<V> for Vars<T> {
    #[track_caller]
    fn index_mut(&mut self, var: V) -> &mut T {
        found(self.get_mut(var.borrow()), *var.borrow())
    }
}

#[track_caller]
fn found<T>(thing: Option<T>, var: Var) -> T {
    match thing {
        Some(thing) => thing,
        None => panic!("{var:?} {MISSING_VAR}"),
    }
}
