//! What the derive records of a model's declaration, so that reports can write Rust.

use std::any::type_name;
use std::fmt::Debug;
use std::mem::needs_drop;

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
    /// Describes a type that has a size.
    #[must_use]
    pub fn of<T>() -> Self {
        Self {
            size: Some(size_of::<T>()),
            ..Self::of_unsized::<T>()
        }
    }

    pub(crate) fn of_unsized<T: ?Sized>() -> Self {
        Self {
            name: type_name::<T>(),
            size: None,
            needs_drop: needs_drop::<T>(),
            variants: &[],
        }
    }
}

/// The `Debug` text of each field of a command, where the field's type has one.
pub type FieldTexts = Vec<Option<String>>;

/// What it takes to write a command of any model as Rust.
pub struct AnyCommand<'a> {
    /// The command.
    pub value: &'a dyn Debug,
    /// Its type.
    pub declared: Declared,
    /// Its kind.
    pub kind: usize,
    /// Its fields, if the model is derived.
    pub fields: FieldTexts,
}

/// Writes a command as a Rust expression: see [`Model::rust_source`](crate::Model::rust_source).
pub type WriteCommand<'a> = &'a dyn Fn(AnyCommand<'_>) -> String;
