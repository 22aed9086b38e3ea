//! Makes tests from the paths of a machine, for one model and for a network alike.

mod cases;
mod listed;
mod predict;
mod search;

pub(crate) use cases::{those_with_values, tour_cases, with_values};
pub use listed::{ListedEvent, ListedTest};
pub(crate) use predict::Paths;
pub(crate) use search::{MachineCommand, Search};
