//! Values made by `quickcheck::Arbitrary`, and shrunk by it.
//!
//! Such a value need not be `Send`, but a sequence must be. So a record holds
//! the recipe for the value, and the value stays on the thread that made it.
//! Another thread makes it again from the recipe.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::fmt::{self, Debug};
use std::rc::Rc;
use std::sync::{Arc, Weak};

use quickcheck::{Arbitrary, Gen};

use super::random::Random;
use crate::hash::{StableMap, chain};

/// The `Gen` sizes in use. Most values are small, so that they read well.
const SIZES: [usize; 8] = [2, 3, 4, 6, 10, 16, 32, MAX_SIZE];
pub(crate) const MAX_SIZE: usize = 100;
/// The most steps of `T::shrink`, which ends shrinking even if that never does.
const MAX_DEPTH: usize = 4096;
/// The most candidates taken from one call of `T::shrink`.
const MAX_CANDIDATES: usize = 1024;

/// The index of a size. Inside collections it is mostly smaller, or sizes would multiply.
fn size_index(random: &mut Random, nesting: usize) -> usize {
    let count = match nesting {
        1 if !random.one_in(16) => 5,
        2.. if !random.one_in(64) => 2,
        _ => SIZES.len(),
    };
    random.below(count as u64) as usize
}

/// The greatest length of a collection inside `nesting` others.
pub(crate) fn size(random: &mut Random, nesting: usize) -> usize {
    SIZES[size_index(random, nesting)]
}

#[derive(Clone)]
pub(crate) struct ArbitraryValue(Arc<Recipe>);

struct Recipe {
    seed: u64,
    /// Which candidate of `T::shrink` was taken at each step.
    path: Vec<u16>,
    type_id: TypeId,
    shrink: fn(&ArbitraryValue) -> Vec<ArbitraryValue>,
}

/// The values on this thread, by the address of their recipe. The weak pointer
/// keeps that address from being used again.
#[derive(Default)]
struct Cache {
    values: StableMap<usize, (Weak<Recipe>, Rc<dyn Any>)>,
    /// The number of values at which those with no recipe left are dropped.
    sweep_at: usize,
}

thread_local! {
    static CACHE: RefCell<Cache> = RefCell::default();
}

impl ArbitraryValue {
    /// A seed for a value inside `nesting` collections. Its top bits give the size.
    pub fn seed(random: &mut Random, nesting: usize) -> u64 {
        (size_index(random, nesting) as u64) << 61 | random.word() >> 3
    }

    pub fn generate<T: Arbitrary>(seed: u64) -> T {
        T::arbitrary(&mut Gen::from_size_and_seed(
            SIZES[(seed >> 61) as usize],
            seed,
        ))
    }

    pub fn new<T: Arbitrary>(seed: u64) -> Self {
        Self::with_path::<T>(seed, Vec::new())
    }

    fn with_path<T: Arbitrary>(seed: u64, path: Vec<u16>) -> Self {
        Self(Arc::new(Recipe {
            seed,
            path,
            type_id: TypeId::of::<T>(),
            shrink: Self::shrink_as::<T>,
        }))
    }

    pub fn holds<T: 'static>(&self) -> bool {
        self.0.type_id == TypeId::of::<T>()
    }

    pub fn has_type_of(&self, other: &Self) -> bool {
        self.0.type_id == other.0.type_id
    }

    pub fn value<T: Arbitrary>(&self) -> T {
        let cached = CACHE.with_borrow(|cache| Some(cache.values.get(&self.address())?.1.clone()));
        if let Some(value) = cached.as_ref().and_then(|value| value.downcast_ref::<T>()) {
            return value.clone();
        }
        let step = |value: T, &index: &u16| value.shrink().nth(index.into()).unwrap_or(value);
        let value = self.0.path.iter().fold(Self::generate(self.0.seed), step);
        self.store(value.clone());
        value
    }

    /// What `T::shrink` offers for this value.
    pub fn shrink(&self) -> Vec<Self> {
        if self.0.path.len() < MAX_DEPTH {
            (self.0.shrink)(self)
        } else {
            Vec::new()
        }
    }

    fn shrink_as<T: Arbitrary>(&self) -> Vec<Self> {
        let candidates = self.value::<T>().shrink().take(MAX_CANDIDATES);
        let keep = |(index, value): (u16, T)| {
            let candidate =
                Self::with_path::<T>(self.0.seed, [&self.0.path[..], &[index]].concat());
            candidate.store(value);
            candidate
        };
        (0..).zip(candidates).map(keep).collect()
    }

    pub fn id(&self) -> u64 {
        let steps = self.0.path.iter().map(|&index| index.into());
        steps.fold(self.0.seed, chain)
    }

    /// Each step of `T::shrink` lowers it.
    pub fn rank(&self) -> u128 {
        (MAX_DEPTH - self.0.path.len()) as u128
    }

    fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    fn store(&self, value: impl Any) {
        CACHE.with_borrow_mut(|cache| {
            if cache.values.len() >= cache.sweep_at {
                (cache.values).retain(|_, (recipe, _)| recipe.strong_count() > 0);
                cache.sweep_at = 2 * cache.values.len() + 64;
            }
            let entry = (Arc::downgrade(&self.0), Rc::new(value) as _);
            cache.values.insert(self.address(), entry);
        });
    }
}

impl PartialEq for ArbitraryValue {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Debug for ArbitraryValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ArbitraryValue({}, {:?})", self.0.seed, self.0.path)
    }
}
