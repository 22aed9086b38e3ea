//! The value of one variable.

use std::cmp::Ordering;
use std::fmt::{self, Debug, Display};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// The deepest that arrays nest.
pub(super) const MAX_DEPTH: usize = 32;

/// The value of a variable. Numbers compare by size, so `1` equals `1.0`.
#[derive(Clone)]
pub enum Value {
    /// JSON's `null`.
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// An integer.
    Int(i64),
    /// Any other number. It is finite.
    Float(f64),
    /// A quoted string, a bare word, or an integer too large for an `i64`.
    Text(Arc<str>),
    /// A list.
    Array(Arc<[Value]>),
}

impl Value {
    /// The truth value, if it is one.
    #[must_use]
    pub fn as_bool(&self) -> Option<bool> {
        match self {
            Self::Bool(truth) => Some(*truth),
            _ => None,
        }
    }

    /// The integer, if it is a whole number.
    #[must_use]
    pub fn as_int(&self) -> Option<i64> {
        match *self {
            Self::Int(int) => Some(int),
            Self::Float(float) if float.fract() == 0.0 && float.abs() < i64::MAX as f64 => {
                Some(float as i64)
            }
            _ => None,
        }
    }

    /// The number, if it is one.
    #[must_use]
    pub fn as_float(&self) -> Option<f64> {
        match *self {
            Self::Int(int) => Some(int as f64),
            Self::Float(float) => Some(float),
            _ => None,
        }
    }

    /// The text, if it is text.
    #[must_use]
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The elements, if it is an array.
    #[must_use]
    pub fn as_array(&self) -> Option<&[Self]> {
        match self {
            Self::Array(elements) => Some(elements),
            _ => None,
        }
    }

    /// Visits this value, or every element of an array at any depth.
    pub(crate) fn visit_scalars<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        match self {
            Self::Array(elements) => elements.iter().for_each(|it| it.visit_scalars(visit)),
            _ => visit(self),
        }
    }
}

impl Ord for Value {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => a.cmp(b),
            (Self::Bool(a), Self::Bool(b)) => a.cmp(b),
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            (Self::Array(a), Self::Array(b)) => a.cmp(b),
            _ => {
                let (a, b) = (self.as_int(), other.as_int());
                match (a.zip(b), self.as_float().zip(other.as_float())) {
                    (Some((a, b)), _) => a.cmp(&b),
                    // A huge integer rounds up to a float that no `i64` holds, and is less.
                    (None, Some((x, y))) => x.total_cmp(&y).then(b.cmp(&a)),
                    (None, None) => Type::of(self).cmp(&Type::of(other)),
                }
            }
        }
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        match self {
            Self::Null => hasher.write_u8(2),
            Self::Bool(truth) => truth.hash(hasher),
            Self::Int(int) => int.hash(hasher),
            Self::Float(it) => (self.as_int().unwrap_or(it.to_bits().cast_signed())).hash(hasher),
            Self::Text(text) => text.hash(hasher),
            Self::Array(elements) => elements.hash(hasher),
        }
    }
}

/// As a state line writes it. Text is quoted as in JSON.
impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(truth) => write!(f, "{truth}"),
            Self::Int(int) => write!(f, "{int}"),
            Self::Float(float) => write!(f, "{float:?}"),
            Self::Text(text) => write!(f, "{}", serde_json::Value::from(&**text)),
            Self::Array(elements) => write!(f, "{:?}", &**elements),
        }
    }
}

impl Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")
    }
}

macro_rules! from_integers {
    ($($integer:ty)*) => {$(
        /// An integer that no `i64` holds becomes text.
        impl From<$integer> for Value {
            fn from(int: $integer) -> Self {
                i64::try_from(int).map_or_else(|_| int.to_string().into(), Self::Int)
            }
        }
    )*};
}

from_integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::Bool(truth)
    }
}

/// A number that is not finite becomes text.
impl From<f64> for Value {
    fn from(float: f64) -> Self {
        match float.is_finite() {
            true => Self::Float(float),
            false => float.to_string().into(),
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl<T: Into<Self>> From<Vec<T>> for Value {
    fn from(elements: Vec<T>) -> Self {
        Self::Array(elements.into_iter().map(Into::into).collect())
    }
}

/// The type of a value. Values of different types are ordered as their types are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Type {
    Null,
    Boolean,
    Number,
    Text,
    Array,
}

impl Type {
    pub const NAMES: [(Self, &str); 5] = [
        (Self::Null, "null"),
        (Self::Boolean, "boolean"),
        (Self::Number, "number"),
        (Self::Text, "text"),
        (Self::Array, "array"),
    ];

    /// As a message names it.
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Boolean => "a boolean",
            Self::Number => "a number",
            Self::Text => "text",
            Self::Array => "an array",
        }
    }

    pub fn of(value: &Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(_) => Self::Boolean,
            Value::Int(_) | Value::Float(_) => Self::Number,
            Value::Text(_) => Self::Text,
            Value::Array(_) => Self::Array,
        }
    }
}
