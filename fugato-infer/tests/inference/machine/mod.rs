//! The inferred machine, its file, and the tests that come from it.

mod corpus;
mod guarantees;
mod referee;
mod store;
mod suites;

use fugato_infer::{Inferred, Log, LogBuilder};
use rand::{RngExt, SeedableRng};

use crate::support::RandomSource;

/// A log with a trace for each line, and an event for each word.
fn log<T: AsRef<str>>(traces: impl IntoIterator<Item = T>) -> Log {
    let mut log = LogBuilder::new();
    for (name, trace) in traces.into_iter().enumerate() {
        for event in trace.as_ref().split_whitespace() {
            log.event(&name.to_string(), event).unwrap();
        }
    }
    log.finish().unwrap()
}

fn model<T: AsRef<str>>(traces: impl IntoIterator<Item = T>) -> Inferred {
    Inferred::new(&log(traces)).unwrap()
}

/// Walks of a random hidden machine, whose states share event types.
fn random_log(seed: u64) -> Log {
    let mut random = RandomSource::seed_from_u64(seed);
    let (states, types) = (random.random_range(2..14), random.random_range(2..8));
    let mut exit = |from: usize| {
        let to = if random.random_range(0..5) == 0 {
            random.random_range(..=from)
        } else {
            from + random.random_range(1..4)
        };
        (char::from(b'a' + random.random_range(0..types)), to)
    };
    let hidden = Vec::from_iter((0..states).map(|from| [exit(from), exit(from)]));
    log((0..random.random_range(1..12)).map(|_| {
        let (mut trace, mut state) = (String::new(), 0);
        while state < states && trace.len() < 40 {
            let (event, next) = hidden[state][random.random_range(0..2)];
            trace.extend([event, ' ']);
            state = next;
        }
        trace
    }))
}

#[track_caller]
fn assert_has(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in: {text}");
    }
}
