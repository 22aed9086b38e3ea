//! A receive window over a ring of sixteen slots. Delivery stops at the end of
//! the ring if it had already delivered two packets in that call.
//!
//! Minimum 17: packet 16 must be held back, so packets 0 to 16 all arrive.

use std::collections::BTreeSet;

use crate::Arg::State;
use crate::{Case, Command, Domain, Kind, Reply, always};

#[derive(Clone, Debug, Default)]
pub struct Reassembly {
    ring: u16,
    next: i64,
}

#[derive(Clone, Debug, Default)]
pub struct Model {
    next: i64,
    early: BTreeSet<i64>,
}

/// The window, and two old packets that may be sent again.
fn plausible(model: &Model) -> Domain {
    Domain::Range((model.next - 2).max(0), model.next + 4)
}

impl Case for Reassembly {
    type State = Model;

    const NAME: &str = "reassembly";
    const KINDS: &[Kind<Model>] = &[
        Kind::new("packet", 6, always, &[State(plausible)]),
        Kind::new("drop_early", 1, always, &[]),
    ];
    const WITNESS: &str = "packet(0) packet(1) packet(2) packet(3) packet(4) packet(5) \
                           packet(6) packet(7) packet(8) packet(9) packet(10) packet(11) \
                           packet(12) packet(13) packet(15) packet(16) packet(14)";

    fn next_state(model: &mut Model, command: &Command) -> Reply {
        match command.args[..] {
            [number] if number >= model.next => _ = model.early.insert(number),
            [_] => {}
            _ => model.early.clear(),
        }
        while model.early.remove(&model.next) {
            model.next += 1;
        }
        Some(model.next)
    }

    fn apply(&mut self, command: &Command, buggy: bool) -> Reply {
        let slot = |number: i64| 1u16 << (number % 16);
        match command.args[..] {
            [number] if number >= self.next => self.ring |= slot(number),
            [_] => {}
            _ => self.ring = 0,
        }
        let start = self.next;
        while self.ring & slot(self.next) != 0 {
            self.ring &= !slot(self.next);
            self.next += 1;
            if buggy && self.next % 16 == 0 && self.next - start > 1 {
                break;
            }
        }
        Some(self.next)
    }
}
