//! Values and states to and from JSON.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value as Json};

use super::builder::StateBuilder;
use super::value::{MAX_DEPTH, Value};
use super::variables::State;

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

/// Adds the variable `name`, or for an object its fields as `name.field`. It skips the
/// nodes in `left_out`, which are compared by address because equal values may be wanted.
pub(crate) fn flatten(
    name: &str,
    json: &Json,
    left_out: &[Option<&Json>],
    state: &mut StateBuilder,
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
        let fill = |state: &mut StateBuilder| {
            (fields.iter()).try_for_each(|(name, json)| flatten(name, json, &[], state))
        };
        (StateBuilder::default().build(fill)).map_err(D::Error::custom)
    }
}
