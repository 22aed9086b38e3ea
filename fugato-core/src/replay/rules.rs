//! The settings of a generator that limit what is legal, so that shrinking obeys them too.

use std::any::Any;
use std::sync::Arc;

use crate::draw::{Draw, Weights};
use crate::hash::StableSet;
use crate::model::Model;

#[derive(Clone, Debug, Default)]
pub(crate) struct Rules {
    pub weights: Weights,
    /// The fewest commands that shrinking leaves.
    pub floor: usize,
    /// The kinds that `Generator::following` was given, which are legal whatever their `freq`.
    pub followed: Option<StableSet<usize>>,
    /// The [`Init`] that replaces the model's own. Its type is erased so that rules are `Send`.
    init: Option<Arc<dyn Any + Send + Sync>>,
}

type Init<C> = Box<dyn Fn(&mut Draw) -> <C as Model>::State + Send + Sync>;

impl Rules {
    pub fn with_weights(weights: Weights) -> Self {
        Self {
            weights,
            ..Self::default()
        }
    }

    pub fn set_init<C: Model>(&mut self, init: Init<C>) {
        self.init = Some(Arc::new(init));
    }

    pub fn has_init(&self) -> bool {
        self.init.is_some()
    }

    pub fn init<C: Model>(&self, draw: &mut Draw) -> C::State {
        match self
            .init
            .as_ref()
            .and_then(|it| it.downcast_ref::<Init<C>>())
        {
            Some(init) => init(draw),
            None => C::init(draw),
        }
    }

    #[inline]
    pub fn freq<C: Model>(&self, state: &C::State, kind: usize) -> u32 {
        if self.weights.is_empty() {
            return C::freq(state, kind);
        }
        (self.weights.get(C::name(state, kind))).unwrap_or_else(|| C::freq(state, kind))
    }

    /// Whether a command of this kind may come next.
    #[inline]
    pub fn allows<C: Model>(&self, state: &C::State, kind: usize) -> bool {
        let is_followed = self.followed.as_ref().is_some_and(|it| it.contains(&kind));
        C::offered(state).contains(&kind)
            && C::run(state, kind)
            && (is_followed || self.freq::<C>(state, kind) > 0)
    }
}
