//! Graphs that belong to a type, as `quickcheck!` needs.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::fmt::{self, Debug};
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::{Mutex, PoisonError};

use fugato_core::Commands;
use fugato_core::quickcheck::{Arbitrary, Gen};

use super::Move;
use crate::error::Error;
use crate::graph::Graph;

/// A type that stands for a graph: a marker for [`Walk`], or a derived enum for
/// [`Bound`](crate::Bound).
pub trait Charted: 'static {
    /// Loads the graph. The result is kept for as long as the process runs.
    ///
    /// # Errors
    ///
    /// If it cannot be loaded.
    fn graph() -> Result<Graph, Error>;
}

/// The value that `make` gives for the type `Key`. A `static` cannot be generic.
pub(super) fn once<Key: 'static, T: Any + Sync>(make: impl FnOnce() -> T) -> &'static T {
    static VALUES: Mutex<BTreeMap<TypeId, &(dyn Any + Sync)>> = Mutex::new(BTreeMap::new());
    let values = || VALUES.lock().unwrap_or_else(PoisonError::into_inner);
    let key = TypeId::of::<(Key, T)>();
    let known = values().get(&key).copied();
    let value: &dyn Any = known.unwrap_or_else(|| {
        // Not under the lock: it is the user's code.
        let value = make();
        *(values().entry(key)).or_insert_with(|| Box::leak(Box::new(value)))
    });
    value.downcast_ref().expect("the key holds the type")
}

/// A walk of the graph of `G`, as an argument of a quickcheck property. It dereferences
/// to its [`Commands`].
pub struct Walk<G>(Commands<Move>, PhantomData<fn() -> G>);

impl<G: Charted> Arbitrary for Walk<G> {
    fn arbitrary(source: &mut Gen) -> Self {
        let graph = once::<G, _>(G::graph).as_ref();
        let generator = graph.unwrap_or_else(|error| panic!("{error}")).generator();
        Self(
            generator.swarm(true).guided(true).arbitrary(source),
            PhantomData,
        )
    }

    fn shrink(&self) -> Box<dyn Iterator<Item = Self>> {
        Box::new(self.0.shrink().map(|commands| Self(commands, PhantomData)))
    }
}

impl<G> Deref for Walk<G> {
    type Target = Commands<Move>;

    fn deref(&self) -> &Commands<Move> {
        &self.0
    }
}

impl<G> Clone for Walk<G> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<G> Debug for Walk<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Debug::fmt(&self.0, f)
    }
}
