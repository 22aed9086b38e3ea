//! The loose ways in which model files write values.

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::{Properties, Weight};

/// A string or a number. `null` gives the empty id.
#[derive(Default)]
pub(super) struct Id(pub String);

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        match Value::deserialize(input)? {
            Value::Null => Ok(Self::default()),
            Value::String(id) => Ok(Self(id)),
            Value::Number(id) => Ok(Self(id.to_string())),
            other => Err(wrong("an id must be a string or a number", &other)),
        }
    }
}

/// An array, in which `null` is no item.
pub(super) fn list<'de, D, T>(input: D) -> Result<Vec<T>, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de>,
{
    let items = Option::<Vec<Option<T>>>::deserialize(input)?;
    Ok(items.into_iter().flatten().flatten().collect())
}

pub(super) fn properties<'de, D: Deserializer<'de>>(input: D) -> Result<Properties, D::Error> {
    match Value::deserialize(input)? {
        Value::Object(properties) => Ok(properties),
        Value::Null => Ok(Properties::new()),
        Value::Array(items) if items.is_empty() => Ok(Properties::new()),
        other => Err(wrong("\"properties\" must be an object", &other)),
    }
}

pub(super) fn weight<'de, D: Deserializer<'de>>(input: D) -> Result<Weight, D::Error> {
    let rule = "\"weight\" must be a number that is not negative, or \"never\"";
    match Value::deserialize(input)? {
        Value::Null => Ok(Weight::Rest),
        value => Weight::parse(&text(&value)).ok_or_else(|| wrong(rule, &value)),
    }
}

pub(super) fn dependency<'de, D: Deserializer<'de>>(input: D) -> Result<u32, D::Error> {
    let rule = "\"dependency\" must be a whole number from 0 to 100";
    match Value::deserialize(input)? {
        Value::Null => Ok(0),
        value => match integer(&value) {
            Some(percent @ 0..=100) => Ok(percent as u32),
            _ => Err(wrong(rule, &value)),
        },
    }
}

pub(super) fn seed<'de, D: Deserializer<'de>>(input: D) -> Result<Option<i64>, D::Error> {
    let rule = "\"seed\" must be a signed 64-bit integer";
    match Value::deserialize(input)? {
        Value::Null => Ok(None),
        value => integer(&value).map(Some).ok_or_else(|| wrong(rule, &value)),
    }
}

/// A whole number, bare or in a string.
fn integer(value: &Value) -> Option<i64> {
    let text = text(value);
    // From 2^53 on, a float may not be the integer that was written.
    let exact = |float: &f64| float.fract() == 0.0 && float.abs() < (1_u64 << 53) as f64;
    (text.parse().ok()).or_else(|| Some(text.parse().ok().filter(exact)? as i64))
}

/// A value without the quotes and blanks that a number may have around it.
fn text(value: &Value) -> String {
    (value.as_str()).map_or_else(|| value.to_string(), |text| text.trim().into())
}

fn wrong<E: Error>(rule: &str, found: &Value) -> E {
    match found {
        Value::Array(_) => E::custom(format_args!("{rule}, not an array")),
        Value::Object(_) => E::custom(format_args!("{rule}, not an object")),
        scalar => E::custom(format_args!("{rule}, not {scalar}")),
    }
}
