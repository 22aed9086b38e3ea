//! Logs whose events have vector clocks, so that each trace is a partial order.

mod mine;
mod resolve;

use serde::{Deserialize, Serialize};

pub(crate) use mine::{Relations, mine};
pub(crate) use resolve::{Stamps, resolve};

use crate::Log;
use crate::log::{Event, Trace, TypeId};

/// The processes of a log, and the channels between them.
#[derive(Clone, Default)]
pub(crate) struct Topology {
    pub processes: Vec<String>,
    pub channels: Vec<Channel>,
    /// For each type of the log, its process and its name there.
    pub owners: Vec<(usize, String)>,
}

/// A first-in, first-out channel between two processes, by their names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Channel {
    pub name: String,
    pub from: String,
    pub to: String,
    /// Whether every trace ends with nothing in it.
    pub drains: bool,
}

impl Channel {
    /// Reads `M:0->1;A:1->0`.
    pub fn parse_all(text: &str) -> Result<Vec<Self>, String> {
        let mut channels = Vec::<Self>::new();
        for part in text.split(';').map(str::trim).filter(|it| !it.is_empty()) {
            let words = (part.split_once(':'))
                .and_then(|(name, ends)| Some((name, ends.split_once("->")?)));
            let words =
                words.map(|(name, (from, to))| [name, from, to].map(|it| it.trim().to_owned()));
            let Some([name, from, to]) = words.filter(|it| it.iter().all(|word| !word.is_empty()))
            else {
                return Err(format!("{part:?} is not a channel such as M:0->1"));
            };
            // A process may have a comma or a colon in its name, as in `db:5432`.
            if to.contains("->") || to.ends_with(',') {
                return Err(format!(
                    "{part:?} is not one channel; separate channels with `;`, as in M:0->1;A:1->0"
                ));
            }
            if channels.iter().any(|other| other.name == name) {
                return Err(format!("{name} is declared twice"));
            }
            channels.push(Self {
                name,
                from,
                to,
                drains: true,
            });
        }
        Ok(channels)
    }
}

/// What an event does to a channel: `M!x` sends `x` on `M`, and `M?x` receives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Transfer<'a> {
    /// Whether it sends, as opposed to receiving.
    pub is_send: bool,
    /// The channel's name.
    pub channel: &'a str,
    /// The message.
    pub message: &'a str,
}

impl<'a> Transfer<'a> {
    pub(crate) fn of(event: &'a str) -> Option<Self> {
        let (channel, message) = event.split_once(['!', '?'])?;
        let is_word = !channel.is_empty() && !channel.contains(char::is_whitespace);
        (is_word && !message.is_empty()).then(|| Self {
            is_send: event[channel.len()..].starts_with('!'),
            channel,
            message,
        })
    }
}

/// Whether the event with clock `a` happens before the one with clock `b`.
pub(crate) fn is_before(a: &[u64], b: &[u64]) -> bool {
    a != b && a.iter().zip(b).all(|(a, b)| a <= b)
}

impl Trace {
    pub(crate) fn clock(&self, event: usize) -> &[u64] {
        let width = self.clocks.len() / self.events.len();
        &self.clocks[event * width..][..width]
    }
}

impl Log {
    /// Whether its events have vector clocks. It then makes a [`Network`](crate::Network).
    #[must_use]
    pub fn is_distributed(&self) -> bool {
        self.topology.is_some()
    }

    /// The log of one process alone. It has a trace for each of this log's, even if empty.
    pub(crate) fn projection(&self, topology: &Topology, process: usize) -> Self {
        let own = topology.owners.iter().filter(|owner| owner.0 == process);
        let mut types = Vec::from_iter(own.map(|owner| owner.1.clone()));
        types.sort_unstable();
        let local = |event: &Event| {
            let (owner, name) = &topology.owners[event.kind as usize];
            let kind = types
                .binary_search(name)
                .ok()
                .filter(|_| *owner == process)? as TypeId;
            Some(Event { kind, ..*event })
        };
        let trace = |trace: &Trace| {
            // A state before any event is that of the process whose event comes next.
            let first = trace.events.iter().min_by_key(|event| event.line);
            Trace {
                initial: trace.initial.filter(|_| first.and_then(local).is_some()),
                events: trace.events.iter().filter_map(local).collect(),
                clocks: Vec::new(),
            }
        };
        Self {
            traces: self.traces.iter().map(trace).collect(),
            types,
            states: self.states.clone(),
            files: self.files.clone(),
            topology: None,
            kept: self.kept.clone(),
            reading: self.reading.clone(),
        }
    }
}
