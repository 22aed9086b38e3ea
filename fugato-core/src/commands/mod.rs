//! [`Commands`], which ties a sequence to its shrinker, and its iterators.

#[allow(
    clippy::module_inception,
    reason = "the folder is named for its main type"
)]
mod commands;
mod iter;
mod runner;

pub use commands::{Candidates, Commands};
pub use iter::{Iter, Steps};
