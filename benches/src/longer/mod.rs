//! More cases that fugato is checked on but not tuned to, with minima of up to 20 commands
//! and systems that hide more from the model. Each module explains its bug and its minimum.

mod allocator;
mod b_tree;
mod buffer_pool;
mod compaction;
mod ledger;
mod order_book;
mod reassembly;
mod ref_count;
mod scheduler;
mod ttl_cache;

use crate::{Suite, Visitor};

/// All ten cases.
pub struct Longer;

impl Suite for Longer {
    fn each(visitor: &mut impl Visitor) {
        visitor.case::<order_book::OrderBook>();
        visitor.case::<ttl_cache::TtlCache>();
        visitor.case::<ledger::Ledger>();
        visitor.case::<scheduler::Scheduler>();
        visitor.case::<allocator::Allocator>();
        visitor.case::<compaction::Compaction>();
        visitor.case::<b_tree::BTree>();
        visitor.case::<ref_count::RefCount>();
        visitor.case::<reassembly::Reassembly>();
        visitor.case::<buffer_pool::BufferPool>();
    }
}
