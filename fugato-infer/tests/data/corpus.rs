//! The log of a file-transfer server, whose true invariants are known.

use std::fs::File;
use std::path::Path;
use std::process::Command;

use fugato_infer::{Format, Inferred, Log};

use crate::accuracy::measure;
use crate::drawing::{assert_draws, share_of_steps_drawn};
use crate::facts::texts;

fn server_log(events: usize, seed: u64) -> Log {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/corpus/synoptic");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("server.log");
    let mut python = Command::new("python3");
    python.arg(corpus.join("make_log.py")).arg("--state");
    python.args([format!("--events={events}"), format!("--seed={seed}")]);
    assert!(
        python
            .stdout(File::create(&path).unwrap())
            .status()
            .unwrap()
            .success()
    );
    let format = Format::from_args_file(corpus.join("make_log.args.txt")).unwrap();
    format.read([path]).unwrap()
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
fn the_corpus_server_keeps_its_invariants_at_scale() {
    assert!(measure("server", &[100_000], 5, server_log));
}

#[test]
#[ignore = "needs the shared corpus"]
fn the_corpus_server_has_values_for_every_step() {
    assert_eq!(share_of_steps_drawn(&server_log(10_000, 1)), 1.0);
}
