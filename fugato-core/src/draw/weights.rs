//! The frequencies that a generator puts in place of a model's own.

use std::sync::Arc;

/// Each weight with its name: a variant's, or `Model::Variant` for a nested model's.
#[derive(Clone, Debug, Default)]
pub(crate) struct Weights(Arc<[(String, u32)]>);

impl Weights {
    pub fn add(&mut self, name: &str, weight: u32) {
        let earlier = self.0.iter().cloned();
        self.0 = earlier.chain([(name.to_owned(), weight)]).collect();
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &(String, u32)> {
        self.0.iter()
    }

    /// The weight that was last set for this name.
    pub fn get(&self, name: &str) -> Option<u32> {
        let found = self.0.iter().rfind(|(named, _)| named == name);
        found.map(|(_, weight)| *weight)
    }

    /// The weights for the nested model of this name, under the bare names of its variants.
    pub fn nested(&self, model: &str) -> Self {
        if self.is_empty() {
            return self.clone();
        }
        let own = self.0.iter().filter_map(|(name, weight)| {
            let variant = name.strip_prefix(model)?.strip_prefix("::")?;
            Some((variant.to_owned(), *weight))
        });
        Self(own.collect())
    }
}
