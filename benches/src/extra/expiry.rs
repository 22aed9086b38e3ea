//! A cache whose sweep also evicts the second of two entries that are due at the
//! same moment as each other, as soon as any entry is due.
//!
//! Minimum 4: an entry that is due, two that are due together later, and a wait.

use std::collections::BTreeMap;

use crate::{Arg::Int, Case, Command, Kind, Reply, always};

#[derive(Clone, Debug, Default)]
pub struct Expiry {
    now: i64,
    due: BTreeMap<i64, i64>,
}

impl Case for Expiry {
    type State = Self;

    const NAME: &str = "expiry";
    const KINDS: &[Kind<Self>] = &[
        Kind::new("put", 2, always, &[Int(0, 9), Int(1, 100)]),
        Kind::new("wait", 1, always, &[Int(1, 30)]),
    ];
    const WITNESS: &str = "put(0,1) put(1,2) put(2,2) wait(1)";

    fn next_state(state: &mut Self, command: &Command) -> Reply {
        state.apply(command, false)
    }

    fn apply(&mut self, command: &Command, buggy: bool) -> Reply {
        if let [key, life] = command.args[..] {
            self.due.insert(key, self.now + life);
            return None;
        }
        self.now += command.args[0];
        let hasty = buggy && self.due.values().any(|&due| due <= self.now);
        let mut seen = Vec::new();
        self.due.retain(|_, due| {
            let twin = seen.contains(due);
            seen.push(*due);
            *due > self.now && !(hasty && twin)
        });
        Some(self.due.len() as i64)
    }
}
