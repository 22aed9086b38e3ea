//! The log of a file-transfer server, whose true invariants are known.

use fugato_infer::{Inferred, Log};

use super::accuracy::measure;
use super::drawing::{assert_draws, share_of_steps_drawn};
use super::facts::texts;
use crate::support::corpus_server_log;

fn server_log(events: usize, seed: u64) -> Log {
    corpus_server_log(&format!("--state --events={events} --seed={seed}"))
}

#[test]
#[ignore = "needs the shared corpus"]
fn the_corpus_server_has_its_known_facts() {
    let facts = [
        "tries >= 0",
        "tries <= 3",
        "acked >= 0",
        "acked <= sent",
        "sent <= acked + 1",
        "bytes == 512 * acked",
        "authed == (role != \"none\")",
    ];
    for seed in 1..=10 {
        let model = Inferred::new(&server_log(10_000, seed)).unwrap();
        assert_draws(&model);
        let found = texts(model.invariants());
        for fact in facts {
            assert!(
                found.iter().any(|it| it == fact),
                "seed {seed}: no {fact} in {found:#?}"
            );
        }
    }
}

#[test]
#[ignore = "needs the shared corpus"]
fn the_corpus_server_keeps_its_invariants() {
    assert!(measure("server", &[1000, 10_000], 5, server_log));
}

#[test]
#[ignore = "needs the shared corpus"]
fn slow_the_corpus_server_keeps_its_invariants_at_scale() {
    assert!(measure("server", &[100_000], 5, server_log));
}

#[test]
#[ignore = "needs the shared corpus"]
fn the_corpus_server_has_values_for_every_step() {
    let log = server_log(10_000, 1);
    assert_eq!(
        share_of_steps_drawn(&log, &Inferred::new(&log).unwrap()),
        1.0
    );
}
