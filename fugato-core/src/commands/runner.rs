//! What a runner may ask of a sequence: the kinds that it covers, and its branches.

use std::ops::Range;
use std::sync::Arc;

use super::commands::Commands;
use crate::branches::{Interleavings, redrawn};
use crate::choice::Kind;
use crate::model::Model;
use crate::replay::{Origin, Sequence, parallel_part};

impl<C: Model> Commands<C> {
    /// Whether the commands came from draws, and were not written or loaded.
    #[must_use]
    pub fn is_drawn(&self) -> bool {
        match &self.sequence().origin {
            Origin::Generated(_) => true,
            Origin::Written(_) => false,
            Origin::Replayed(_, written) => written.is_empty(),
        }
    }

    /// The kind of each command and then of each nested one, with the index of the command.
    pub fn kinds(&self) -> impl Iterator<Item = (usize, Kind)> {
        self.sequence().kinds()
    }

    /// The kind of each command that was drawn inside another, with the index of that.
    #[must_use]
    pub fn nested_kinds(&self) -> Vec<(usize, Kind)> {
        self.sequence().nested_kinds()
    }

    /// For each command 0, or the branch that a concurrent check runs it in.
    #[must_use]
    pub fn branches(&self) -> Vec<u8> {
        self.sequence().branches()
    }

    /// The indexes of the commands in branches. With none, it is an empty range at the end.
    #[must_use]
    pub fn parallel(&self) -> Range<usize> {
        parallel_part(self.branches().into_iter())
    }

    /// This sequence as a written one with these [`branches`](Self::branches). `None` unless it
    /// has [`interleavings`](Self::interleavings) so.
    #[must_use]
    pub fn with_branches(&self, branches: Vec<u8>) -> Option<Self> {
        if branches.len() != self.len() {
            return None;
        }
        let commands = Self::from_sequence(Sequence {
            initial: Arc::clone(&self.sequence().initial),
            commands: self.as_slice().to_vec(),
            last: self.final_state().clone(),
            rules: Arc::default(),
            origin: Origin::Written(branches),
        });
        commands.interleavings().is_some().then_some(commands)
    }

    /// Every order in which the branches could run. `None` unless each command is legal in
    /// all of them, and they pass through at most 4,096 states.
    #[must_use]
    pub fn interleavings(&self) -> Option<Interleavings<C>> {
        Interleavings::of(self.sequence())
    }

    /// The commands that the same draws make when they run one after another, in this order of
    /// indexes. `None` if the model refuses one.
    #[must_use]
    pub fn redrawn(&self, order: &[usize]) -> Option<Self> {
        redrawn(self.sequence(), order).map(Self::from_sequence)
    }
}
