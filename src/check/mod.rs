//! A check: many cases on one system, and the shrinking of the first that fails.

// Each group may use only those above it.

mod files;
mod invocation;
mod method;
mod shard;

mod case;
mod options;

mod environment;
mod in_flight;
mod last_failure;
mod repeat;
mod run_result;
mod search;
mod store;

mod builder;
mod cases;

mod gaps;

mod session;

mod runner;

mod fork;

mod stray_panics;

mod driver;

mod modes;
#[cfg(feature = "serde")]
mod regressions;

pub use builder::Check;
#[cfg(feature = "arbitrary")]
pub use modes::fuzz;
pub use modes::{Threaded, run, run_async};
