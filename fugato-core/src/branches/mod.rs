//! Sequences with a parallel part.
//!
//! Each command has a branch number. Those with 0 run in sequence; the others stand together
//! between the prefix and the suffix, in one of the orders in which they could run.

mod interleavings;
mod split;

pub use interleavings::{Interleavings, Node};
pub(crate) use interleavings::{is_legal, redrawn};
pub(crate) use split::{Branching, split};
