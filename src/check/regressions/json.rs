//! One command or state as JSON.
//!
//! serde_json writes it. serde_json_lenient reads it, because that reads floats exactly with no
//! feature that would reach the user's own serde_json.

use std::error::Error;
use std::fmt::Debug;
use std::mem::discriminant;

use fugato_core::runner::{clip, text_hash};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json_lenient::value::RawValue;

use super::serialized::Serialized;
use crate::text::sort::all_sorted;

/// The most that an error shows of a value.
const VALUE_WIDTH: usize = 200;

pub(super) type Fallible<T> = Result<T, Box<dyn Error>>;

/// JSON for a value, unless that would read back as something else, as NaN does.
pub(super) fn encode<T: Serialize + DeserializeOwned + Clone + Debug>(
    value: &T,
) -> Fallible<Box<RawValue>> {
    let json = serde_json::to_string(value)?;
    // A hash map or set that is read back has another order.
    let contents = |value: &T| Serialized::of(value).map(Serialized::sorted);
    if let Ok(again) = parse::<T>(&json)
        && discriminant(&again) == discriminant(value)
        && contents(&again)? == contents(value)?
        && !shows_a_loss(value, &again)
    {
        return Ok(RawValue::from_string(json)?);
    }
    let text = all_sorted(&format!("{value:?}")).to_string();
    let text = clip(&text, VALUE_WIDTH);
    Err(format!("{text} does not survive a trip through JSON").into())
}

/// `what` names the value in an error.
pub(super) fn decode<T: Serialize + DeserializeOwned>(json: &RawValue, what: &str) -> Fallible<T> {
    parse(json.get()).map_err(|cause| {
        let json = clip(json.get(), VALUE_WIDTH);
        format!("{what}, {json}, cannot be read: {cause}").into()
    })
}

fn parse<T: Serialize + DeserializeOwned>(json: &str) -> Result<T, String> {
    // A renamed field that may be absent would otherwise make another case of it.
    let mut unread = None;
    let mut input = serde_json_lenient::Deserializer::from_str(json);
    let read = serde_ignored::deserialize(&mut input, |key| unread = Some(key.to_string()));
    // serde_ignored refuses a map whose keys are floats.
    let read = read.or_else(|_| serde_json_lenient::from_str(json));
    match (read, unread) {
        (Ok(value), None) => Ok(value),
        (Ok(_), Some(key)) => Err(format!("the model has no field `{key}`")),
        (Err(error), _) => parse_with_serde_json(json).ok_or_else(|| without_position(&error)),
    }
}

/// Only serde_json can read its own `RawValue`. It may round floats, so the value
/// counts only if it is written as the same text.
fn parse_with_serde_json<T: Serialize + DeserializeOwned>(json: &str) -> Option<T> {
    let value = serde_json::from_str(json).ok();
    value.filter(|value| serde_json::to_string(value).is_ok_and(|again| again == json))
}

/// The line and column are within the value, and would mislead.
fn without_position(error: &serde_json_lenient::Error) -> String {
    let position = format!(" at line {} column {}", error.line(), error.column());
    error.to_string().trim_end_matches(&position).to_owned()
}

/// Whether `Debug` reveals a loss that serde cannot see, such as a skipped field. Text that
/// differs between two copies reveals nothing.
fn shows_a_loss<T: Clone + Debug>(value: &T, again: &T) -> bool {
    let hash = text_hash(value);
    hash == text_hash(&value.clone()) && hash != text_hash(again)
}
