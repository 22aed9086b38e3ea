//! A test as plain data, which is the same for one machine and for a network.

use serde::Serialize;

use crate::data::Invariant;
use crate::state::State;

/// A test as plain data. It serializes as a line of `fugato tests`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ListedTest {
    /// Its events, in order.
    pub events: Vec<ListedEvent>,
    /// For a concrete test, the initial values. A network has them by process.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub initial: Option<serde_json::Value>,
}

/// An event of a [`ListedTest`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ListedEvent {
    /// In a network, its process.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub process: Option<String>,
    /// The event type.
    pub event: String,
    /// The data invariants of the state after it.
    pub constraints: Vec<Invariant>,
    /// In a concrete test, values that meet them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub values: Option<State>,
}

impl ListedTest {
    pub(crate) fn new(
        events: impl Iterator<Item = ListedEvent>,
        initial: Option<serde_json::Value>,
    ) -> Self {
        let events = events.collect();
        Self { events, initial }
    }
}

impl ListedEvent {
    pub(crate) fn new(process: Option<&str>, event: &str, constraints: &[Invariant]) -> Self {
        Self {
            process: process.map(str::to_owned),
            event: event.to_owned(),
            constraints: constraints.to_vec(),
            values: None,
        }
    }
}
