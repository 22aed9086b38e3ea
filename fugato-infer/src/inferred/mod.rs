//! The model of one machine: how it is inferred and stored, checks logs and gives tests.

mod conform;
mod event;
mod feasible;
mod model;
mod store;
mod traces;

pub(crate) use conform::{StateCheck, first_departure, require_variables};
pub use event::{Event, Stage};
pub use model::{Inferred, Transition};
pub(crate) use store::{NETWORK_KEY, holds_network};
pub use traces::Test;
