//! The terms of invariants, and their values in a pair of states.

use super::number::Number;
use crate::state::{Type, Value};

/// A variable or a part of one, before or after the event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Term {
    pub old: bool,
    /// An index into a list of names that the holder of the term keeps.
    pub variable: usize,
    pub view: View,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum View {
    Whole,
    Size,
    First,
    Last,
    /// Every element in turn.
    Each,
    /// All but the first element.
    Tail,
    /// All but the last element.
    Front,
}

impl View {
    pub const OF_ARRAYS: [(Self, &str); 6] = [
        (Self::Size, "size"),
        (Self::First, "first"),
        (Self::Last, "last"),
        (Self::Each, "each"),
        (Self::Tail, "tail"),
        (Self::Front, "front"),
    ];

    /// Whether an empty array has nothing to show.
    pub fn needs_element(self) -> bool {
        !matches!(self, Self::Whole | Self::Size)
    }
}

/// The value of a term.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cell<'a> {
    Absent,
    /// A part of something that is no array, or a float that is not finite.
    Wrong,
    Null,
    Bool(bool),
    Number(Number),
    Text(&'a str),
    Array(&'a [Value]),
}

impl<'a> Cell<'a> {
    #[inline(always)]
    pub fn of(value: &'a Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(truth) => Self::Bool(*truth),
            Value::Text(text) => Self::Text(text),
            Value::Array(elements) => Self::Array(elements),
            _ => Number::of(value).map_or(Self::Wrong, Self::Number),
        }
    }

    #[inline(always)]
    pub fn viewing(value: Option<&'a Value>, view: View) -> Self {
        let elements = match (value, view) {
            (None, _) => return Self::Absent,
            (Some(value), View::Whole) => return Self::of(value),
            (Some(Value::Array(elements)), _) => &**elements,
            _ => return Self::Wrong,
        };
        match (view, elements) {
            (View::Size, _) => Self::Number(Number::Int(elements.len() as i128)),
            (View::First, [first, ..]) => Self::of(first),
            (View::Last, [.., last]) => Self::of(last),
            (View::Tail, [_, part @ ..]) | (View::Front, [part @ .., _]) => Self::Array(part),
            (_, []) => Self::Absent,
            _ => Self::Array(elements),
        }
    }

    #[inline]
    pub fn is_absent(self) -> bool {
        matches!(self, Self::Absent)
    }

    #[inline]
    pub fn number(self) -> Option<Number> {
        match self {
            Self::Number(number) => Some(number),
            _ => None,
        }
    }

    #[inline]
    pub fn ty(self) -> Option<Type> {
        match self {
            Self::Absent | Self::Wrong => None,
            Self::Null => Some(Type::Null),
            Self::Bool(_) => Some(Type::Boolean),
            Self::Number(_) => Some(Type::Number),
            Self::Text(_) => Some(Type::Text),
            Self::Array(_) => Some(Type::Array),
        }
    }

    pub fn value(self) -> Option<Value> {
        match self {
            Self::Absent | Self::Wrong => None,
            Self::Null => Some(Value::Null),
            Self::Bool(truth) => Some(Value::Bool(truth)),
            Self::Number(number) => Some(number.value()),
            Self::Text(text) => Some(Value::Text(text.into())),
            Self::Array(elements) => Some(Value::Array(elements.into())),
        }
    }
}

impl Term {
    /// A variable after the event, and its parts if it can be an array.
    pub fn all_of(variable: usize, types: &[Type]) -> impl Iterator<Item = Self> + Clone + use<> {
        let parts = types.contains(&Type::Array).then_some(View::OF_ARRAYS);
        let whole = Self {
            old: false,
            variable,
            view: View::Whole,
        };
        let parts = parts.into_iter().flatten();
        std::iter::once(whole).chain(parts.map(move |(view, _)| whole.with(view)))
    }

    pub fn with(self, view: View) -> Self {
        Self { view, ..self }
    }

    /// The same term before the event.
    pub fn to_old(self) -> Self {
        Self { old: true, ..self }
    }
}
