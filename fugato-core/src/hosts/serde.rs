//! The stored form of a sequence.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::commands::Commands;
use crate::model::Model;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename = "Commands", deny_unknown_fields)]
struct Stored<State, List> {
    #[serde(deserialize_with = "known_version")]
    version: u32,
    initial: State,
    commands: List,
}

fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        VERSION => Ok(VERSION),
        other => Err(D::Error::custom(format_args!(
            "the sequence has format version {other}, and this fugato reads version {VERSION}"
        ))),
    }
}

/// As `{"version": 1, "initial": STATE, "commands": [COMMAND, ..]}`.
impl<C: Model<State: Serialize> + Serialize> Serialize for Commands<C> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stored = Stored {
            version: VERSION,
            initial: self.initial_state(),
            commands: self.as_slice(),
        };
        stored.serialize(serializer)
    }
}

/// Checks the sequence as [`Commands::new`] does. Floats are as exact as the deserializer
/// makes them: serde_json needs its `float_roundtrip` feature to keep every bit.
impl<'de, C: Model<State: Deserialize<'de>> + Deserialize<'de>> Deserialize<'de> for Commands<C> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = Stored::<C::State, Vec<C>>::deserialize(deserializer)?;
        Self::new(stored.initial, stored.commands).map_err(D::Error::custom)
    }
}
