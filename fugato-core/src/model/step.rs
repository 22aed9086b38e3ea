use std::fmt::{self, Debug, Display};
use std::ops::Deref;
use std::sync::Arc;

use super::model::Model;

/// A command, with the model's state on either side of it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Step<'a, C: Model> {
    /// The command.
    pub command: &'a C,
    /// The state that the command was made for.
    pub before: Snapshot<'a, C::State>,
    /// The state after `next_state`.
    pub after: Snapshot<'a, C::State>,
}

impl<'a, C: Model> Step<'a, C> {
    /// A step over borrowed states, for a runner that keeps its own.
    #[inline]
    pub fn new(command: &'a C, before: &'a C::State, after: &'a C::State) -> Self {
        Self {
            command,
            before: Snapshot(Held::Borrowed(before)),
            after: Snapshot(Held::Borrowed(after)),
        }
    }

    pub(crate) fn shared(command: &'a C, before: &Arc<C::State>, after: &Arc<C::State>) -> Self {
        Self {
            command,
            before: Snapshot(Held::Shared(Arc::clone(before))),
            after: Snapshot(Held::Shared(Arc::clone(after))),
        }
    }
}

/// A model state at one step. Use it as you would a `&State`.
pub struct Snapshot<'a, S>(Held<'a, S>);

enum Held<'a, S> {
    Borrowed(&'a S),
    Shared(Arc<S>),
}

impl<S> Deref for Snapshot<'_, S> {
    type Target = S;

    #[inline]
    fn deref(&self) -> &S {
        match &self.0 {
            Held::Borrowed(state) => state,
            Held::Shared(state) => state,
        }
    }
}

impl<S: Debug> Debug for Snapshot<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        S::fmt(self, f)
    }
}

impl<S: Display> Display for Snapshot<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        S::fmt(self, f)
    }
}

impl<S: PartialEq> PartialEq for Snapshot<'_, S> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}
