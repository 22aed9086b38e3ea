//! The passes of the shrinker. Each proposes edits, and `table` gives their order.

mod branches;
mod change;
mod delete;
mod lists;
mod mutate;
mod pass;
mod replace;
mod simpler;
mod table;
mod values;
mod waypoints;

pub(super) use pass::{Context, Depth, Pass, Resume, Tier};
pub(super) use table::PASSES;
