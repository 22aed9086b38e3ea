//! Cases for what the public ones lack: size, a command that resets the state,
//! coincidences in a wide range, arithmetic, and shapes that depend on order.
//! fugato is tuned on these too.

mod calculator;
mod connection_pool;
mod expiry;
mod message_queue;
mod pages;
mod rollover;
mod search_tree;
mod spans;
mod stale;
mod tree;
mod unions;

use crate::{Suite, Visitor};

/// All eleven cases.
pub struct Extra;

impl Suite for Extra {
    fn each(visitor: &mut impl Visitor) {
        visitor.case::<tree::Tree>();
        visitor.case::<rollover::Rollover>();
        visitor.case::<spans::Spans>();
        visitor.case::<stale::Stale>();
        visitor.case::<search_tree::SearchTree>();
        visitor.case::<unions::Unions>();
        visitor.case::<calculator::Calculator>();
        visitor.case::<expiry::Expiry>();
        visitor.case::<pages::Pages>();
        visitor.case::<connection_pool::ConnectionPool>();
        visitor.case::<message_queue::MessageQueue>();
    }
}
