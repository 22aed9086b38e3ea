use std::time::Duration;

use arena::cases::{Door, Public};
use arena::{Budget, Case, Command, Counterexample, Harness, Sut, audit, peers, trial};

#[test]
fn cases_are_sound() {
    assert_eq!(audit::suite::<Public>(), ["lru", "deep-stack"]);
}

#[test]
fn held_out_cases_are_sound() {
    assert!(audit::suite::<arena::held_out::HeldOut>().is_empty());
}

#[test]
fn longer_cases_are_sound() {
    assert_eq!(
        audit::suite::<arena::longer::Longer>(),
        ["ref-count", "buffer-pool"]
    );
}

#[test]
fn extra_cases_are_sound() {
    assert_eq!(audit::suite::<arena::extra::Extra>(), ["tree"]);
}

/// Runs the witness three times.
struct Replay;

impl Harness for Replay {
    const NAME: &str = "replay";

    fn run<C: Case>(_: u64) -> Option<Counterexample> {
        let commands = C::witness();
        for _ in 0..3 {
            let mut sut = Sut::<C>::start();
            assert!(commands.iter().any(|command| sut.apply(command).is_err()));
        }
        Some(Counterexample {
            commands,
            skipped: 0,
        })
    }
}

#[test]
fn the_meter_splits_search_from_shrinking() {
    let trial = trial::<Door, Replay>(0, Budget::default());
    let found = trial.found.unwrap();
    assert_eq!(trial.search_commands, 3);
    assert_eq!((found.shrink_executions, found.shrink_commands), (2, 6));
    assert!(found.reproduces);
}

/// Takes a key that is in another room.
struct Careless;

impl Harness for Careless {
    const NAME: &str = "careless";

    fn run<C: Case>(_: u64) -> Option<Counterexample> {
        let take = Command {
            name: "take",
            args: Vec::new(),
        };
        _ = Sut::<C>::start().apply(&take);
        None
    }
}

#[test]
#[should_panic(expected = "forbidden command")]
fn a_broken_precondition_is_caught() {
    trial::<Door, Careless>(0, Budget::default());
}

#[test]
fn peers_are_repeatable_and_respect_the_budget() {
    let budget = |commands| Budget {
        commands,
        time: Duration::MAX,
    };
    for entry in peers::entries::<Public>()
        .iter()
        .filter(|entry| entry.case == "ring")
    {
        let [a, b] = [(); 2].map(|()| (entry.run)(1, budget(100_000)));
        assert_eq!(a.search_commands, b.search_commands);
        let [a, b] = [a, b].map(|trial| trial.found.unwrap());
        assert_eq!(a.shrink_commands, b.shrink_commands);
        assert!(a.reproduces);
        assert!((entry.run)(1, budget(1)).found.is_none());
    }
}
