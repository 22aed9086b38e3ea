//! The processes and channels of a log with vector clocks.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

/// The processes of a log, and the channels between them.
#[derive(Clone, Default)]
pub(crate) struct Topology {
    pub processes: Vec<String>,
    pub channels: Vec<Channel>,
    /// One for each event type of the log.
    pub owners: Vec<Owner>,
}

/// The process that an event type belongs to, and the type's name there.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Owner {
    pub process: usize,
    pub name: String,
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

    /// The process at the end that a transfer uses.
    pub fn end(&self, transfer: Transfer<'_>) -> &String {
        if transfer.is_send {
            &self.from
        } else {
            &self.to
        }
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

    /// Adds `sent` to the channel's queue, or for a receive takes the oldest entry out.
    pub(crate) fn apply<T>(self, queue: &mut VecDeque<T>, sent: T) {
        if self.is_send {
            queue.push_back(sent);
        } else {
            queue.pop_front();
        }
    }
}
