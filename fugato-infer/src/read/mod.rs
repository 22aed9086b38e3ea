//! Reads logs, as text by patterns or as JSON Lines by fields.

mod args;
mod clean;
mod clocks;
mod date_format;
mod dates;
mod error;
mod fields;
mod format;
mod json;
mod lines;
mod matcher;
mod pattern;
mod reader;
mod rule;
mod sink;
mod text;
mod time;
mod zone;

pub(crate) use clean::clean_name;
pub use format::Format;
pub use reader::LogReader;
