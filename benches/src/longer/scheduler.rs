//! A scheduler with priority inheritance that follows a chain of blocked tasks
//! for only two links. A task's base priority is its number.
//!
//! Minimum 7: three links, each a held mutex and a blocked lock, and a query.

use crate::Arg::{Int, State};
use crate::{Case, Command, Domain, Kind, Reply, always};

const TASKS: usize = 5;

#[derive(Clone, Debug, Default)]
pub struct Scheduler {
    owner: [Option<u8>; 4],
    waits_for: [Option<u8>; TASKS],
}

impl Scheduler {
    /// `task`, the task that blocks it, and so on.
    fn chain(&self, task: u8) -> impl Iterator<Item = u8> {
        std::iter::successors(Some(task), |&t| {
            self.owner[self.waits_for[t as usize]? as usize]
        })
    }
}

fn runnable(s: &Scheduler) -> Domain {
    Domain::one_of((0..TASKS as i64).filter(|&t| s.waits_for[t as usize].is_none()))
}

fn releasable(s: &Scheduler) -> Domain {
    let runs = |task: u8| s.waits_for[task as usize].is_none();
    Domain::one_of((0..4).filter(|&m| s.owner[m as usize].is_some_and(runs)))
}

impl Case for Scheduler {
    type State = Self;

    const NAME: &str = "scheduler";
    const KINDS: &[Kind<Self>] = &[
        Kind::new("lock", 4, always, &[State(runnable), Int(0, 3)]),
        Kind::new(
            "unlock",
            3,
            |s| releasable(s).size() > 0,
            &[State(releasable)],
        ),
        Kind::new("priority", 2, always, &[Int(0, TASKS as i64 - 1)]),
    ];
    const WITNESS: &str = "lock(0,0) lock(1,1) lock(2,2) lock(1,0) lock(2,1) lock(3,2) priority(0)";

    fn next_state(state: &mut Self, command: &Command) -> Reply {
        state.apply(command, false)
    }

    fn apply(&mut self, command: &Command, buggy: bool) -> Reply {
        let first = command.args[0] as u8;
        match command.parts() {
            ("lock", &[_, mutex]) => match self.owner[mutex as usize] {
                None => self.owner[mutex as usize] = Some(first),
                // Refused, because it would deadlock.
                Some(owner) if self.chain(owner).any(|t| t == first) => return Some(-1),
                Some(_) => self.waits_for[first as usize] = Some(mutex as u8),
            },
            ("unlock", _) => {
                let next = self.waits_for.iter().rposition(|&m| m == Some(first));
                self.owner[first as usize] = next.map(|task| task as u8);
                self.waits_for[next?] = None;
            }
            _ => {
                let reach = if buggy { 3 } else { TASKS };
                let lends = |&task: &u8| self.chain(task).take(reach).any(|t| t == first);
                return (0..TASKS as u8).rfind(lends).map(i64::from);
            }
        }
        None
    }
}
