use std::fmt::{self, Debug, Display};
use std::iter::FusedIterator;
use std::ops::Deref;
use std::sync::Arc;

use crate::{Commands, Iter, Model};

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

/// The iterator of [`Commands::steps`].
///
/// It keeps two states, one a command behind the other, and advances both in
/// place. It clones one only if the previous [`Step`] is still held.
#[derive(Debug)]
#[must_use]
pub struct Steps<'a, C: Model> {
    commands: Iter<'a, C>,
    previous: Option<&'a C>,
    before: Arc<C::State>,
    after: Arc<C::State>,
}

impl<'a, C: Model> Steps<'a, C> {
    pub(crate) fn new(commands: &'a Commands<C>) -> Self {
        let initial = &commands.sequence().initial;
        Self {
            commands: commands.iter(),
            previous: None,
            before: Arc::clone(initial),
            after: Arc::clone(initial),
        }
    }
}

impl<'a, C: Model> Iterator for Steps<'a, C> {
    type Item = Step<'a, C>;

    fn next(&mut self) -> Option<Step<'a, C>> {
        let command = self.commands.next()?;
        if let Some(previous) = self.previous.replace(command) {
            previous.next_state(Arc::make_mut(&mut self.before));
        }
        command.next_state(Arc::make_mut(&mut self.after));
        Some(Step {
            command,
            before: Snapshot(Held::Shared(Arc::clone(&self.before))),
            after: Snapshot(Held::Shared(Arc::clone(&self.after))),
        })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.commands.size_hint()
    }
}

impl<C: Model> ExactSizeIterator for Steps<'_, C> {}

impl<C: Model> FusedIterator for Steps<'_, C> {}
