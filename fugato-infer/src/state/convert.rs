//! Values and states from Rust's types, and to and from JSON.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value as Json};

use super::parse::MAX_DEPTH;
use super::{Gatherer, State, Value};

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

impl Value {
    /// An object becomes its text.
    fn of_json(json: &Json, depth: usize) -> Result<Self, String> {
        Ok(match json {
            Json::Null => Self::Null,
            Json::Bool(truth) => Self::Bool(*truth),
            Json::Number(number) => match number.as_i128() {
                Some(int) => int.into(),
                None => number.as_f64().map_or(Self::Null, Self::Float),
            },
            Json::String(text) => text.as_str().into(),
            Json::Array(_) if depth == MAX_DEPTH => {
                return Err(format!("arrays nest more than {MAX_DEPTH} deep"));
            }
            Json::Array(elements) => {
                let elements = elements.iter().map(|it| Self::of_json(it, depth + 1));
                Self::Array(elements.collect::<Result<_, _>>()?)
            }
            Json::Object(_) => json.to_string().into(),
        })
    }
}

/// Adds the variable `name`, or for an object its fields as `name.field`. Those
/// that are `left_out` are known by their place in memory.
pub(crate) fn flatten(
    name: &str,
    json: &Json,
    left_out: &[Option<&Json>],
    state: &mut Gatherer,
) -> Result<(), String> {
    match json {
        _ if (left_out.iter().flatten()).any(|other| std::ptr::eq(*other, json)) => Ok(()),
        Json::Object(fields) => (fields.iter())
            .try_for_each(|(key, json)| flatten(&format!("{name}.{key}"), json, left_out, state)),
        _ => Value::of_json(json, 0).map(|value| state.add(name, value)),
    }
}

/// As plain JSON.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_unit(),
            Self::Bool(truth) => serializer.serialize_bool(*truth),
            Self::Int(int) => serializer.serialize_i64(*int),
            Self::Float(float) => serializer.serialize_f64(*float),
            Self::Text(text) => serializer.serialize_str(text),
            Self::Array(elements) => serializer.collect_seq(elements.iter()),
        }
    }
}

/// From plain JSON. An object becomes its text.
impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::of_json(&Json::deserialize(deserializer)?, 0).map_err(D::Error::custom)
    }
}

/// As an object.
impl Serialize for State {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

/// From an object. Those inside it give dotted names.
impl<'de> Deserialize<'de> for State {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let fields = Map::deserialize(deserializer)?;
        let fill = |state: &mut Gatherer| {
            (fields.iter()).try_for_each(|(name, json)| flatten(name, json, &[], state))
        };
        Gatherer::default().gather(fill).map_err(D::Error::custom)
    }
}
