//! Reading logs, through the public interface.

mod args;
mod corpus;
mod json;
mod saved;
mod sources;
mod states;
mod text;
mod times;

use fugato_infer::{Error, Log};
use rand::RngExt;

use crate::support::RandomSource;

/// Such as `a b{x = 1} | c`: the traces, with the state after each event.
#[track_caller]
fn shown(log: Result<Log, Error>) -> String {
    let log = log.unwrap();
    let traces = log.traces().map(|trace| {
        let events = trace.map(|(event, state)| match state {
            Some(state) => format!("{event}{{{state}}}"),
            None => event.into(),
        });
        Vec::from_iter(events).join(" ")
    });
    Vec::from_iter(traces).join(" | ")
}

/// Up to `most` of the pieces, joined.
fn jumble(random: &mut RandomSource, pieces: &[&str], most: usize) -> String {
    let count = random.random_range(..=most);
    (0..count)
        .map(|_| pieces[random.random_range(..pieces.len())])
        .collect()
}
