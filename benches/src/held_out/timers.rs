//! A timer wheel of 16 slots that, on cancelling a timer, also loses the others
//! of its slot that are due in a later round.
//!
//! Minimum 4: two timers 16 apart, a cancel, and a count.

use crate::Arg::{Int, State};
use crate::{Case, Command, Domain, Kind, Reply, always};

const SLOTS: i64 = 16;

#[derive(Clone, Debug, Default)]
pub struct Timers {
    now: i64,
    deadlines: Vec<i64>,
}

impl Case for Timers {
    type State = Self;

    const NAME: &str = "timers";
    const KINDS: &[Kind<Self>] = &[
        Kind::new("schedule", 2, always, &[Int(1, 60)]),
        Kind::new("advance", 2, always, &[Int(1, 20)]),
        Kind::new(
            "cancel",
            1,
            |s| !s.deadlines.is_empty(),
            &[State(|s| Domain::OneOf(s.deadlines.clone()))],
        ),
        Kind::new("pending", 1, always, &[]),
    ];
    const WITNESS: &str = "schedule(1) schedule(17) cancel(1) pending";

    fn next_state(state: &mut Self, command: &Command) -> Reply {
        state.apply(command, false)
    }

    fn apply(&mut self, command: &Command, buggy: bool) -> Reply {
        let pending = self.deadlines.len();
        match command.parts() {
            ("schedule", &[delay]) => self.deadlines.push(self.now + delay),
            ("advance", &[ticks]) => {
                self.now += ticks;
                self.deadlines.retain(|&due| due > self.now);
                return Some((pending - self.deadlines.len()) as i64);
            }
            ("cancel", &[deadline]) => {
                let lost = |due| buggy && due > deadline && (due - deadline) % SLOTS == 0;
                self.deadlines.retain(|&due| due != deadline && !lost(due));
            }
            _ => return Some(pending as i64),
        }
        None
    }
}
