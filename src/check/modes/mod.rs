//! The ways of running a check. Each gives the driver a runner of its own.

mod concurrent;
#[cfg(feature = "arbitrary")]
mod fuzz;
mod once;
mod sequential;
mod threaded;

#[cfg(feature = "arbitrary")]
pub use fuzz::fuzz;
pub use once::{run, run_async};
pub use threaded::Threaded;
