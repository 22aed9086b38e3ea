//! Cases that fugato is checked on but not tuned to. Each module explains its
//! bug and its minimum.

mod editor;
mod graph;
mod grid;
mod heap;
mod leases;
mod timers;

use crate::{Suite, Visitor};

/// All six cases.
pub struct HeldOut;

impl Suite for HeldOut {
    fn each(visitor: &mut impl Visitor) {
        visitor.case::<heap::Heap>();
        visitor.case::<timers::Timers>();
        visitor.case::<graph::Graph>();
        visitor.case::<leases::Leases>();
        visitor.case::<editor::Editor>();
        visitor.case::<grid::Grid>();
    }
}
