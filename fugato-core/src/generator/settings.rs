//! The settings of a generator, apart from its type of commands.

use std::any::Any;
use std::sync::Arc;

use super::DEFAULT_LENGTH;
use super::guide::Sight;
use crate::hash::StableSet;
use crate::weights::Weights;
use crate::{Draw, Model};

/// What a sequence remembers of its generator, so that shrinking obeys it too.
#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    pub(super) length: Option<(usize, usize)>,
    pub(super) swarm: Option<bool>,
    pub(super) guided: Option<bool>,
    /// Whether guidance must do without `Debug` text.
    pub(super) textless: bool,
    /// Whether swarm testing keeps to its plainest habits.
    pub calm: bool,
    /// Whether the state's `Clone` goes unchecked, because a runner's first case checks it.
    pub(super) trusts_clone: bool,
    pub weights: Weights,
    pub floor: usize,
    /// The kinds that `Generator::following` was given.
    pub followed: Option<StableSet<usize>>,
    /// The [`Init`] that replaces the model's own.
    pub(super) init: Option<Arc<dyn Any + Send + Sync>>,
    /// The number of branches, and the most commands in each.
    pub(super) branches: Option<(u8, usize)>,
}

pub(super) type Init<C> = Box<dyn Fn(&mut Draw) -> <C as Model>::State + Send + Sync>;

impl Settings {
    pub fn init<C: Model>(&self, draw: &mut Draw) -> C::State {
        match self
            .init
            .as_ref()
            .and_then(|init| init.downcast_ref::<Init<C>>())
        {
            Some(init) => init(draw),
            None => C::init(draw),
        }
    }

    pub fn lengths(&self) -> (usize, usize) {
        self.length.unwrap_or((1, DEFAULT_LENGTH))
    }

    pub(super) fn sight(&self) -> Option<Sight> {
        let sight = if self.textless {
            Sight::Hashes
        } else {
            Sight::Text
        };
        (self.guided == Some(true)).then_some(sight)
    }

    pub fn swarms(&self) -> bool {
        self.swarm == Some(true)
    }

    /// Whether shrinking may use a kind that can run.
    #[inline]
    pub fn permits<C: Model>(&self, state: &C::State, kind: usize) -> bool {
        matches!(&self.followed, Some(kinds) if kinds.contains(&kind))
            || self.freq::<C>(state, kind) > 0
    }

    #[inline]
    pub fn freq<C: Model>(&self, state: &C::State, kind: usize) -> u32 {
        self.weights.freq::<C>(state, kind)
    }
}
