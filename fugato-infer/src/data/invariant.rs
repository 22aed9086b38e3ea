//! A fact about the states before and after an event.

use std::sync::Arc;

use super::formula::Formula;
use super::term::{Cell, Term};
use crate::state::State;

/// A fact about the state after an event, and perhaps the state before it, such as
/// `count == old count + 1`.
///
/// `Display` and `FromStr` write and read the text that a model file holds.
#[derive(Clone, PartialEq)]
pub struct Invariant {
    pub(super) formula: Formula,
    /// In the order that the text mentions them, so that equal texts are equal invariants.
    pub(super) names: Vec<Arc<str>>,
}

impl Invariant {
    pub(super) fn new<'a>(formula: &Formula, name: impl Fn(usize) -> &'a str) -> Self {
        let mut names = Vec::new();
        let formula = formula.map(&mut |term| Term {
            variable: number_of(name(term.variable), &mut names),
            ..term
        });
        Self { formula, names }
    }

    pub(crate) fn variables(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(|name| &**name)
    }

    /// Whether it holds of a step from `before` to `after`.
    ///
    /// It is true if a variable that it needs is absent, or if it speaks of the elements
    /// of an empty array. It is false if a variable has the wrong type.
    #[must_use]
    pub fn holds(&self, before: Option<&State>, after: &State) -> bool {
        let cell = |term: Term| {
            let state = if term.old { before } else { Some(after) };
            let value = state.and_then(|state| state.get(&self.names[term.variable]));
            Cell::viewing(value, term.view)
        };
        self.formula.eval(&cell).holds()
    }
}

/// The index of a name, which is added if it is new.
pub(super) fn number_of(name: &str, names: &mut Vec<Arc<str>>) -> usize {
    let known = names.iter().position(|known| **known == *name);
    known.unwrap_or_else(|| {
        names.push(name.into());
        names.len() - 1
    })
}
