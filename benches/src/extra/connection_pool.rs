//! A pool of four connections. A returned connection skips only one cancelled
//! waiter, so a second one takes it and never gives it back.
//!
//! Minimum 10: four holders and two waiters, two cancels, a return, and a
//! command that sees the loss. Only `acquire` and `ready` reply.

use std::collections::{BTreeSet, VecDeque};

use crate::Arg::{Handle, LastUse};
use crate::{Case, Command, Kind, Reply, always};

const SIZE: usize = 4;

#[derive(Clone, Debug, Default)]
pub struct ConnectionPool {
    holders: BTreeSet<i64>,
    /// Each ticket, and whether it was cancelled.
    waiters: VecDeque<(i64, bool)>,
    issued: i64,
}

#[derive(Clone, Debug, Default)]
pub struct Model {
    /// The first `SIZE` hold a connection.
    tickets: Vec<i64>,
    issued: i64,
}

fn live(model: &Model) -> Vec<i64> {
    model.tickets.clone()
}

impl Case for ConnectionPool {
    type State = Model;

    const NAME: &str = "connection-pool";
    const KINDS: &[Kind<Model>] = &[
        Kind::new("acquire", 3, always, &[]),
        Kind::new("drop", 3, |m| !m.tickets.is_empty(), &[LastUse(live)]),
        Kind::new("ready", 2, |m| !m.tickets.is_empty(), &[Handle(live)]),
    ];
    const WITNESS: &str = "6*acquire drop(4) drop(5) drop(0) acquire";

    fn next_state(model: &mut Model, command: &Command) -> Reply {
        match command.parts() {
            ("drop", &[ticket]) => {
                model.tickets.retain(|&t| t != ticket);
                None
            }
            ("ready", &[ticket]) => model
                .tickets
                .iter()
                .take(SIZE)
                .copied()
                .find(|&t| t == ticket),
            _ => {
                model.tickets.push(model.issued);
                model.issued += 1;
                (model.tickets.len() <= SIZE).then_some(model.issued - 1)
            }
        }
    }

    fn apply(&mut self, command: &Command, buggy: bool) -> Reply {
        match command.parts() {
            ("drop", &[ticket]) if self.holders.remove(&ticket) => {
                let mut next = self.waiters.pop_front()?;
                while next.1 {
                    next = self.waiters.pop_front()?;
                    if buggy {
                        break;
                    }
                }
                self.holders.insert(next.0);
            }
            ("drop", &[ticket]) => self.waiters.iter_mut().find(|w| w.0 == ticket)?.1 = true,
            ("ready", &[ticket]) => return self.holders.get(&ticket).copied(),
            _ => {
                let ticket = self.issued;
                self.issued += 1;
                if self.holders.len() < SIZE {
                    self.holders.insert(ticket);
                    return Some(ticket);
                }
                self.waiters.push_back((ticket, false));
            }
        }
        None
    }
}
