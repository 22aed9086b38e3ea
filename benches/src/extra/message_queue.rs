//! A queue whose checkpoint holds the oldest open message and four bits for the
//! acknowledgements after it. Later ones are lost in a restart.
//!
//! Minimum 15: six sends and six receives to get five past the oldest, an
//! acknowledgement, a restart, and a backlog query.

use std::collections::BTreeSet;

use crate::Arg::State;
use crate::{Case, Command, Domain, Kind, Reply, always};

#[derive(Clone, Debug, Default)]
pub struct MessageQueue {
    acked: Vec<bool>,
    cursor: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Model {
    ready: BTreeSet<i64>,
    in_flight: BTreeSet<i64>,
    sent: i64,
}

fn in_flight(model: &Model) -> Domain {
    Domain::one_of(model.in_flight.iter().copied())
}

impl Case for MessageQueue {
    type State = Model;

    const NAME: &str = "message-queue";
    const KINDS: &[Kind<Model>] = &[
        Kind::new("send", 4, always, &[]),
        Kind::new("receive", 5, |m| !m.ready.is_empty(), &[]),
        Kind::new("ack", 4, |m| !m.in_flight.is_empty(), &[State(in_flight)]),
        Kind::new("restart", 1, always, &[]),
        Kind::new("backlog", 1, always, &[]),
    ];
    const WITNESS: &str = "6*send 6*receive ack(5) restart backlog";

    fn next_state(model: &mut Model, command: &Command) -> Reply {
        match command.parts() {
            ("send", _) => {
                model.ready.insert(model.sent);
                model.sent += 1;
            }
            ("receive", _) => {
                let id = model.ready.pop_first()?;
                model.in_flight.insert(id);
                return Some(id);
            }
            ("ack", &[id]) => _ = model.in_flight.remove(&id),
            ("restart", _) => model.ready.append(&mut model.in_flight),
            _ => return Some((model.ready.len() + model.in_flight.len()) as i64),
        }
        None
    }

    fn apply(&mut self, command: &Command, buggy: bool) -> Reply {
        match command.parts() {
            ("send", _) => self.acked.push(false),
            ("receive", _) => {
                let id = (self.cursor..self.acked.len()).find(|&id| !self.acked[id])?;
                self.cursor = id + 1;
                return Some(id as i64);
            }
            ("ack", &[id]) => self.acked[id as usize] = true,
            ("restart", _) => {
                self.cursor = self.acked.iter().position(|acked| !acked)?;
                if buggy {
                    self.acked.get_mut(self.cursor + 5..)?.fill(false);
                }
            }
            _ => return Some(self.acked.iter().filter(|&acked| !acked).count() as i64),
        }
        None
    }
}
