//! A log in memory, whatever it was read from.

mod builder;
mod report;
mod topology;
mod traces;

pub use builder::LogBuilder;
pub(crate) use report::{Line, LineCounts, ReadReport};
pub use topology::Transfer;
pub(crate) use topology::{Channel, Owner, Topology};
pub use traces::Log;
pub(crate) use traces::{LogEvent, MAX_TYPES, Observation, StateId, Symbol, Trace};
