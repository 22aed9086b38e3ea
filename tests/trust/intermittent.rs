//! Failures that show in only some runs.

use fugato::{Check, Commands, FailureKind};
use rand::{Rng, RngExt};

use crate::Tally;
use crate::support::{assert_contains, line, seeded};

/// Each `Look` at a total of 15 or more fails with this chance, so long cases nearly always do.
fn passes(commands: &Commands<Tally>, chance: f64, random: &mut impl Rng) -> bool {
    let is_exposed =
        |step: &fugato::Step<Tally>| *step.command == Tally::Look && *step.before >= 15;
    !commands
        .steps()
        .any(|step| is_exposed(&step) && random.random_bool(chance))
}

#[test]
fn they_shrink_to_the_minimum_and_report_their_rate() {
    for (chance, least) in [(0.5, 48), (0.1, 45)] {
        let is_minimal = |&seed: &u64| {
            let mut random = seeded(seed);
            let check = Check::new().seed(seed);
            let failure = check
                .try_property(|it| passes(it, chance, &mut random))
                .unwrap_err();
            failure.kind() == FailureKind::Bug
                && line(failure.commands().unwrap()) == "Add(15) Look"
                && failure
                    .to_string()
                    .contains("intermittent: this sequence failed in 20 of ")
        };
        let minimal = (0..50).filter(is_minimal).count();
        assert!(minimal >= least, "{minimal} of 50 at {chance}");
    }
}

#[test]
fn the_kept_test_repeats_often_enough() {
    let mut runs = 0;
    let mut every_third = |commands: &Commands<Tally>| {
        runs += 1;
        *commands.final_state() < 15 || runs % 3 != 0
    };
    let failure = Check::new()
        .seed(1)
        .try_property(&mut every_third)
        .unwrap_err();
    assert_contains(&failure.to_string(), &["]).repetitions(2"]);
    for _ in 0..3 {
        let kept = Check::new().replay([Tally::Add(15)]).repetitions(3);
        assert!(kept.try_property(&mut every_third).is_err());
    }
}
