use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use fugato_infer::{Format, Log};
use sha2::{Digest, Sha256};

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/corpus/synoptic")
}

fn counts(log: &Log) -> [usize; 4] {
    [
        log.trace_count(),
        log.event_count(),
        log.event_types().len(),
        log.invariants().len(),
    ]
}

fn invariants(log: &Log) -> String {
    log.invariants()
        .iter()
        .map(|it| format!("{it}\n"))
        .collect()
}

#[test]
#[ignore = "needs the shared corpus"]
fn every_corpus_case_has_its_counts_and_invariants() {
    let table = fs::read_to_string(folder().join("expected.tsv")).unwrap();
    assert_eq!(table.lines().count(), 14);
    for row in table.lines().skip(1) {
        let row = Vec::from_iter(row.split('\t'));
        let case = folder().join(row[0]);
        let files = fs::read_dir(&case)
            .unwrap()
            .map(|entry| entry.unwrap().path());
        let logs = files.filter(|path| path.extension().is_some_and(|it| it == "log"));
        let log = Format::from_args_file(case.join("args.txt"))
            .unwrap()
            .read(logs)
            .unwrap();
        assert_eq!(
            counts(&log).map(|it| it.to_string()),
            row[1..5],
            "{}",
            row[0]
        );
        let expected = fs::read_to_string(case.join("invariants.txt")).unwrap();
        assert_eq!(invariants(&log), expected, "{}", row[0]);
    }
}

#[test]
#[ignore = "needs the shared corpus"]
fn the_corpus_generator_gives_its_counts_and_hashes() {
    let format = Format::from_args_file(folder().join("make_log.args.txt")).unwrap();
    for (events, expected, hash) in [
        ("1000", [34, 1005, 24, 356], "95aacc3f28b1f484"),
        ("10000", [344, 10024, 25, 335], "5712893217dfab15"),
        ("100000", [3278, 100_050, 25, 331], "350b1ea848335986"),
    ] {
        for flags in [&[][..], &["--state"]] {
            let mut script = Command::new("python3");
            script
                .arg(folder().join("make_log.py"))
                .args(["--events", events])
                .args(flags);
            let text = String::from_utf8(script.output().unwrap().stdout).unwrap();
            let log = format.read_str(&text).unwrap();
            assert_eq!(counts(&log), expected);
            assert_eq!(
                &format!("{:x}", Sha256::digest(invariants(&log)))[..16],
                hash
            );
            let states = log.traces().flatten().filter(|it| it.1.is_some()).count();
            assert_eq!(states, flags.len() * log.event_count());
        }
    }
}
