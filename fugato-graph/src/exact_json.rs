//! Reads JSON without rounding its floats.

use serde::de::DeserializeOwned;
use serde_json_lenient::{Deserializer, Error};

/// Like `serde_json::from_slice`, but each float is the nearest to what is written.
///
/// serde_json does that only with a feature, which Cargo would turn on for the
/// user's crate too.
pub fn read_json<T: DeserializeOwned>(json: &[u8]) -> Result<T, Error> {
    let mut input = Deserializer::from_slice(json);
    input.set_allow_comments(false);
    input.set_ignore_trailing_commas(false);
    let value = T::deserialize(&mut input)?;
    input.end()?;
    Ok(value)
}
