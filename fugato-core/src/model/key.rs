use std::any::Any;
use std::fmt::{self, Debug};
use std::hash::{Hash, Hasher};

/// The exact identity of a state: see [`Model::key`](crate::Model::key).
pub struct Key(Box<dyn Identity>);

impl Key {
    /// Wraps a value. Keys made from different types are never equal.
    pub fn new(value: impl Hash + Eq + 'static) -> Self {
        Self(Box::new(value))
    }
}

trait Identity: Any {
    fn equals(&self, other: &dyn Any) -> bool;
    fn feed(&self, hasher: &mut dyn Hasher);
}

impl<T: Hash + Eq + 'static> Identity for T {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn feed(&self, mut hasher: &mut dyn Hasher) {
        self.hash(&mut hasher);
    }
}

impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        (*self.0).equals(&*other.0)
    }
}

impl Eq for Key {}

impl Hash for Key {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (*self.0).feed(hasher);
    }
}

impl Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Key").finish_non_exhaustive()
    }
}
