//! The values that a system shows between events.

mod builder;
mod json;
mod line;
mod value;
mod variables;

pub(crate) use builder::StateBuilder;
pub(crate) use json::flatten;
pub(crate) use line::parse_variables;
pub use value::Value;
pub(crate) use variables::Names;
pub use variables::State;

pub(crate) use value::Type;
