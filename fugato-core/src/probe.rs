//! Asking whether a type has a trait, with no bound that says so.
//!
//! An inherent method is found first, and where its bound fails, that of the `Deref` target.

use std::fmt::Debug;
use std::hash::Hash;
use std::marker::PhantomData;
use std::ops::Deref;

use crate::hash::measure;
use crate::model::{Declared, Model};

/// Describes a type as fully as its bounds allow.
pub struct Probe<T: ?Sized>(SizedProbe<T>);
/// What [`Probe`] dereferences to.
pub struct SizedProbe<T: ?Sized>(AnyProbe<T>);
/// What [`SizedProbe`] dereferences to.
pub struct AnyProbe<T: ?Sized>(PhantomData<T>);

impl<T: ?Sized> Probe<T> {
    /// The only value.
    pub const NEW: Self = Self(SizedProbe(AnyProbe(PhantomData)));
}

impl<C: Model> Probe<C> {
    /// Describes a model.
    #[must_use]
    pub fn declared(&self) -> Declared {
        Declared::model::<C>()
    }
}

impl<T> SizedProbe<T> {
    /// Describes a type that has a size.
    #[must_use]
    pub fn declared(&self) -> Declared {
        Declared::of::<T>()
    }
}

impl<T: ?Sized> AnyProbe<T> {
    /// Describes any type.
    #[must_use]
    pub fn declared(&self) -> Declared {
        Declared::of_unsized::<T>()
    }
}

impl<T: ?Sized> Deref for Probe<T> {
    type Target = SizedProbe<T>;

    fn deref(&self) -> &SizedProbe<T> {
        &self.0
    }
}

impl<T: ?Sized> Deref for SizedProbe<T> {
    type Target = AnyProbe<T>;

    fn deref(&self) -> &AnyProbe<T> {
        &self.0
    }
}

/// Formats or hashes a value, if its type allows that.
pub struct Maybe<'a, T>(pub &'a T);
/// What [`Maybe`] dereferences to.
pub struct Unable;

impl<T: Debug> Maybe<'_, T> {
    /// The `Debug` text.
    #[must_use]
    pub fn text(&self) -> Option<String> {
        Some(format!("{:?}", self.0))
    }
}

impl<T: Hash> Maybe<'_, T> {
    /// The hash and size.
    #[must_use]
    pub fn measure(&self) -> Option<(u64, usize)> {
        Some(measure(self.0))
    }
}

impl Unable {
    /// Nothing.
    #[must_use]
    pub const fn text(&self) -> Option<String> {
        None
    }

    /// Nothing.
    #[must_use]
    pub const fn measure(&self) -> Option<(u64, usize)> {
        None
    }
}

impl<T> Deref for Maybe<'_, T> {
    type Target = Unable;

    fn deref(&self) -> &Unable {
        &Unable
    }
}
