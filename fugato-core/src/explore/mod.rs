//! Searching a model's states. That costs no run of the system, so shrinking asks it first.

mod explorer;
mod router;
mod shortcuts;
mod state_graph;
mod walks;

pub(crate) use explorer::{Explore, Explorer};
pub(crate) use shortcuts::Shortcut;
