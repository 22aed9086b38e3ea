//! Reading logs, through the public interface.

mod args;
mod corpus;
mod json;
mod saved;
mod sources;
mod states;
mod text;
mod times;

use std::fmt::{Debug, Display};

use fugato_infer::{Error, Log};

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

#[track_caller]
fn assert_refused<T: Debug, E: Display + Debug>(outcome: Result<T, E>, cause: &str) {
    let message = outcome.unwrap_err().to_string();
    assert!(message.contains(cause), "{message:?} lacks {cause:?}");
}

/// Up to `most` of the pieces, joined.
fn jumble(random: &mut fastrand::Rng, pieces: &[&str], most: usize) -> String {
    let count = random.usize(..=most);
    (0..count)
        .map(|_| pieces[random.usize(..pieces.len())])
        .collect()
}
