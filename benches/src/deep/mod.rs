//! Cases for what the public ones lack: size, a command that resets the state,
//! and coincidences in a wide range. fugato is tuned on these too.

mod rollover;
mod spans;
mod stale;
mod tree;

use crate::{Suite, Visitor};

/// All four cases.
pub struct Deep;

impl Suite for Deep {
    fn each(visitor: &mut impl Visitor) {
        visitor.case::<tree::Tree>();
        visitor.case::<rollover::Rollover>();
        visitor.case::<spans::Spans>();
        visitor.case::<stale::Stale>();
    }
}
