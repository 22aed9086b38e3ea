//! What the derive records of a model's declaration, for reports.

use std::any::type_name;
use std::fmt::Debug;
use std::marker::PhantomData;
use std::mem::needs_drop;
use std::ops::Deref;

use crate::Model;

/// A variant of a derived model: its name, its brackets and its fields.
///
/// Each field has a name, which is empty in a tuple, and the types that it mentions.
/// The first of those is the type of the field itself.
pub struct Variant(
    pub &'static str,
    pub &'static str,
    pub &'static [(&'static str, &'static [Mention])],
);

/// The path that the source gives a type, or nothing, and the way to its description.
pub type Mention = (&'static str, fn() -> Declared);

/// What the compiler knows of a type.
#[derive(Clone, Copy)]
pub struct Declared {
    /// Its `type_name`, in which aliases are resolved.
    pub name: &'static str,
    /// Its size, if it has a fixed one.
    pub size: Option<usize>,
    /// Whether it owns something, such as memory on the heap.
    pub needs_drop: bool,
    /// Its variants, if it is a derived model.
    pub variants: &'static [Variant],
}

impl Declared {
    /// Describes any type.
    #[must_use]
    pub fn of<T>() -> Self {
        Self {
            size: Some(size_of::<T>()),
            ..AnyProbe::<T>(PhantomData).declared()
        }
    }

    /// Describes a model.
    #[must_use]
    pub fn model<C: Model>() -> Self {
        Self {
            variants: C::__VARIANTS,
            ..Self::of::<C>()
        }
    }
}

/// Describes a type as fully as its bounds allow. Where the bound of one `declared`
/// method fails, that of the `Deref` target is found.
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
        Declared {
            name: type_name::<T>(),
            size: None,
            needs_drop: needs_drop::<T>(),
            variants: &[],
        }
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

/// The `Debug` text of each field of a command, where the field's type has one.
pub type FieldTexts = Vec<Option<String>>;

/// Formats a field if its type is `Debug`, in the way that [`Probe`] works.
pub struct MaybeDebug<'a, T>(pub &'a T);
/// What [`MaybeDebug`] dereferences to.
pub struct NoDebug;

impl<T: Debug> MaybeDebug<'_, T> {
    /// The text.
    #[must_use]
    pub fn text(&self) -> Option<String> {
        Some(format!("{:?}", self.0))
    }
}

impl NoDebug {
    /// Nothing.
    #[must_use]
    pub const fn text(&self) -> Option<String> {
        None
    }
}

impl<T> Deref for MaybeDebug<'_, T> {
    type Target = NoDebug;

    fn deref(&self) -> &NoDebug {
        &NoDebug
    }
}
