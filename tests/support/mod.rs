//! Helpers that several test programs share.
#![allow(dead_code, reason = "each test program uses some")]

pub mod counter;
pub mod graph;

use std::panic::{AssertUnwindSafe, catch_unwind};

use fugato::{Commands, Generator, Model};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

/// Random numbers that are the same on every machine.
pub fn seeded(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

/// The commands on one line.
pub fn line<C: Model>(commands: &Commands<C>) -> String {
    let each: Vec<_> = commands
        .as_slice()
        .iter()
        .map(|c| format!("{c:?}"))
        .collect();
    each.join(" ")
}

/// For each of `runs` streams of seeds, the first sequence that fails.
pub fn failures<C: Model>(runs: u64, fails: impl Fn(&Commands<C>) -> bool) -> Vec<Commands<C>> {
    failures_of(Generator::new(), runs, &fails)
}

/// [`failures`] of a given generator.
pub fn failures_of<C: Model>(
    generator: Generator<C>,
    runs: u64,
    fails: &dyn Fn(&Commands<C>) -> bool,
) -> Vec<Commands<C>> {
    let generator = generator.swarm(true);
    let first_failure = |run: u64| {
        let mut sequences = (0..5000).map(|case| generator.generate(run << 32 | case));
        sequences.find(fails).expect("the bug shows")
    };
    (0..runs).map(first_failure).collect()
}

/// Asserts that the bug shrinks to exactly `minimum` from many seeds.
#[track_caller]
pub fn assert_minimum<C: Model>(minimum: &str, fails: impl Fn(&Commands<C>) -> bool) {
    assert_minimum_of(Generator::new(), minimum, &fails);
}

/// [`assert_minimum`] of a given generator.
#[track_caller]
pub fn assert_minimum_of<C: Model>(
    generator: Generator<C>,
    minimum: &str,
    fails: &dyn Fn(&Commands<C>) -> bool,
) {
    for failure in failures_of(generator, 25, fails) {
        assert_eq!(line(&failure.minimize(fails)), minimum, "from {failure:?}");
    }
}

/// The message that `action` panics with.
#[track_caller]
pub fn panic_of<T>(action: impl FnOnce() -> T) -> String {
    let payload = catch_unwind(AssertUnwindSafe(action))
        .err()
        .expect("a panic");
    *payload.downcast::<String>().expect("a formatted message")
}

#[track_caller]
pub fn assert_contains(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}
