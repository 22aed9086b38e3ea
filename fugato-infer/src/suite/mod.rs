//! Makes tests from the paths of a machine, for one model and for a network alike.

mod listed;
mod predict;
mod search;
mod source;

pub use listed::{ListedEvent, ListedTest};
pub(crate) use predict::Paths;
pub(crate) use search::{MachineCommand, Search};
pub(crate) use source::{
    Case, TestSource, random_cases, random_tests, those_with_values, tour_cases, with_values,
};
