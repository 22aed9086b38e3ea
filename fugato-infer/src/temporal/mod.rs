//! The invariants about the order of events.

mod mine;
mod miner;
mod relations;

pub(crate) use mine::causal_relations;
pub(crate) use miner::Miner;
pub use relations::{Order, Temporal};
