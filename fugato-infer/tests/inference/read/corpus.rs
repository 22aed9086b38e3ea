use std::fs;

use fugato_infer::Log;
use sha2::{Digest, Sha256};

use crate::support::{corpus, corpus_log, corpus_results, corpus_server_log};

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
    let rows = corpus_results();
    assert_eq!(rows.len(), 13);
    for row in rows {
        let case = format!("synoptic/{}", row[0]);
        let log = corpus_log(&case);
        assert_eq!(counts(&log).map(|it| it.to_string()), row[1..5], "{case}");
        let expected = fs::read_to_string(corpus(&case).join("invariants.txt")).unwrap();
        assert_eq!(invariants(&log), expected, "{case}");
    }
}

#[test]
#[ignore = "needs the shared corpus"]
fn the_corpus_generator_gives_its_counts_and_hashes() {
    for (events, expected, hash) in [
        ("1000", [34, 1005, 24, 356], "95aacc3f28b1f484"),
        ("10000", [344, 10024, 25, 335], "5712893217dfab15"),
        ("100000", [3278, 100_050, 25, 331], "350b1ea848335986"),
    ] {
        for (flag, states_per_event) in [("", 0), ("--state", 1)] {
            let log = corpus_server_log(&format!("--events {events} {flag}"));
            assert_eq!(counts(&log), expected);
            assert_eq!(
                &format!("{:x}", Sha256::digest(invariants(&log)))[..16],
                hash
            );
            let states = log.traces().flatten().filter(|it| it.1.is_some()).count();
            assert_eq!(states, states_per_event * log.event_count());
        }
    }
}
