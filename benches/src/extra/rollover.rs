//! A queue whose read position is kept in four bits, among commands that often
//! reset it.
//!
//! Minimum 33: sixteen sends and receives, and a count.

use crate::{Case, Command, Kind, Reply, always};

#[derive(Clone, Debug, Default)]
pub struct Rollover {
    sent: i64,
    received: i64,
}

impl Case for Rollover {
    /// The number of messages waiting.
    type State = i64;

    const NAME: &str = "rollover";
    const KINDS: &[Kind<i64>] = &[
        Kind::new("send", 1, always, &[]),
        Kind::new("receive", 1, |&waiting| waiting > 0, &[]),
        Kind::new("count", 1, always, &[]),
        Kind::new("clear", 1, always, &[]),
    ];
    const WITNESS: &str = "16*send 16*receive count";

    fn next_state(waiting: &mut i64, command: &Command) -> Reply {
        match command.name {
            "send" => *waiting += 1,
            "receive" => *waiting -= 1,
            "clear" => *waiting = 0,
            _ => return Some(*waiting),
        }
        None
    }

    fn apply(&mut self, command: &Command, buggy: bool) -> Reply {
        match command.name {
            "send" => self.sent += 1,
            "receive" => self.received += 1,
            "clear" => *self = Self::default(),
            _ => {
                return Some(
                    self.sent
                        - if buggy {
                            self.received % 16
                        } else {
                            self.received
                        },
                );
            }
        }
        None
    }
}
