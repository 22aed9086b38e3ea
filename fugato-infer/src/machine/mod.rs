//! A small machine that accepts some traces and keeps their temporal invariants.

mod automaton;
mod follow;
pub(crate) mod graphwalker;
mod learner;
mod merge;
mod monitor;
mod paths;
mod unfold;

pub(crate) use automaton::{Edge, Machine};
pub(crate) use learner::Learner;
pub(crate) use merge::Decision;
pub(crate) use paths::MAX_RANDOM_LENGTH;
pub(crate) use unfold::Lookback;
