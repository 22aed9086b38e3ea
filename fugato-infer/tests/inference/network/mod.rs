//! Logs with vector clocks, and the communicating machines that come from them.

mod corpus;
mod execution;
mod guarantees;
mod lengths;
mod limits;
mod orders;
mod reading;
mod referee;

use fugato_infer::{Format, Log};

fn format(channels: &str) -> Format {
    Format::new()
        .pattern("(?<VTIME>)(?<TYPE>)")
        .separator("--")
        .channels(channels)
}

/// A log with a line for each part between semicolons.
fn read(channels: &str, lines: &str) -> Result<Log, String> {
    (format(channels).read_str(&lines.replace("; ", "\n"))).map_err(|error| error.to_string())
}
