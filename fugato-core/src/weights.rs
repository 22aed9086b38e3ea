//! The frequencies that a generator puts in place of a model's own.

use std::any::type_name;
use std::sync::Arc;

use crate::Model;
use crate::kind::bare_name;

/// Each weight with its name: a variant's, or `Model::Variant` for a nested model's.
#[derive(Clone, Debug, Default)]
pub(crate) struct Weights(Arc<[(String, u32)]>);

impl Weights {
    pub fn add(&mut self, name: &str, weight: u32) {
        let earlier = self.0.iter().cloned();
        self.0 = earlier.chain([(name.to_owned(), weight)]).collect();
    }

    pub fn iter(&self) -> impl Iterator<Item = &(String, u32)> {
        self.0.iter()
    }

    /// The weight that was last set for this name.
    pub fn get(&self, name: &str) -> Option<u32> {
        let found = self.0.iter().rfind(|(named, _)| named == name);
        found.map(|(_, weight)| *weight)
    }

    #[inline]
    pub fn freq<C: Model>(&self, state: &C::State, kind: usize) -> u32 {
        if self.0.is_empty() {
            return C::freq(state, kind);
        }
        (self.get(C::name(state, kind))).unwrap_or_else(|| C::freq(state, kind))
    }

    /// The weights for `C` where it is nested, under the bare names of its variants.
    pub fn nested<C: Model>(&self) -> Self {
        let own = self.0.iter().filter_map(|(name, weight)| {
            let variant = name
                .strip_prefix(bare_name(type_name::<C>()))?
                .strip_prefix("::")?;
            Some((variant.to_owned(), *weight))
        });
        match self.0.is_empty() {
            true => Self::default(),
            false => Self(own.collect()),
        }
    }
}
