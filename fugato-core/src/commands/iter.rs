//! The iterators over a sequence. They note how far a test got.

use std::iter::FusedIterator;
use std::slice;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::model::{Model, Step};

/// The iterator of [`Commands::iter`](crate::Commands::iter).
#[derive(Clone, Debug)]
#[must_use]
pub struct Iter<'a, C> {
    commands: slice::Iter<'a, C>,
    taken: usize,
    progress: &'a AtomicUsize,
}

impl<'a, C> Iter<'a, C> {
    pub(super) fn new(commands: &'a [C], progress: &'a AtomicUsize) -> Self {
        Self {
            commands: commands.iter(),
            taken: 0,
            progress,
        }
    }
}

impl<'a, C> Iterator for Iter<'a, C> {
    type Item = &'a C;

    #[inline]
    fn next(&mut self) -> Option<&'a C> {
        // Asking past the end counts, to tell it from stopping at the last.
        self.taken += 1;
        self.progress.store(self.taken, Relaxed);
        self.commands.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.commands.size_hint()
    }
}

impl<C> DoubleEndedIterator for Iter<'_, C> {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.commands.next_back()
    }
}

impl<C> ExactSizeIterator for Iter<'_, C> {}

impl<C> FusedIterator for Iter<'_, C> {}

/// The iterator of [`Commands::steps`](crate::Commands::steps).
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
    pub(super) fn new(commands: Iter<'a, C>, initial: &Arc<C::State>) -> Self {
        Self {
            commands,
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
        Some(Step::shared(command, &self.before, &self.after))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.commands.size_hint()
    }
}

impl<C: Model> ExactSizeIterator for Steps<'_, C> {}

impl<C: Model> FusedIterator for Steps<'_, C> {}
