//! The test that a report offers to paste.

mod cases;

use std::fs;
use std::path::Path;
use std::time::Instant;

use fugato::{Check, Model};

use crate::built::assert_runs;
use crate::support::assert_contains;

fn keep(report: &str) -> &str {
    report.split_once("keep:    ").expect(report).1
}

#[test]
fn what_is_kept_compiles_and_runs_the_same_sequence() {
    let mut all = [
        cases::written(),
        cases::aliased(),
        vec![cases::reordered_start()],
    ]
    .concat();
    if cfg!(debug_assertions) {
        all.extend(cases::nested());
    }
    let mut body = String::new();
    for (text, report) in &all {
        let (check, _) = keep(report).rsplit_once(".property(").expect(report);
        body += &format!("assert_eq!(run({check}).0, {text:?});\n");
    }
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/project/keep/cases.rs");
    let program = format!(
        "#![allow(unused_imports)]
        #[path = {cases:?}] mod cases;
        use cases::*;
        use fugato::{{Check, Generator, Var}};
        use std::{{num::Wrapping, ops::Bound}};
        fn main() {{\n{body}}}"
    );
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("kept.rs");
    fs::write(&path, program).unwrap();
    assert_runs(&path, &["bytes", "fugato", "indexmap"]);
}

#[test]
fn a_value_that_cannot_be_written_is_refused() {
    let mut all = cases::refused();
    all.push(cases::run(Check::new().replay([cases::Login::Login(1)])));
    if cfg!(debug_assertions) {
        all.extend(cases::unseen());
    }
    for (_, report) in &all {
        assert_contains(
            keep(report),
            &["cannot be written as Rust", ".regressions(path)"],
        );
    }
}

#[test]
fn a_refusal_names_the_value_and_the_seed() {
    #[derive(Clone, Debug, Model)]
    #[model(state = ())]
    enum Wait {
        #[model(args = |_, _| Instant::now())]
        Until(Instant),
    }
    let check = Check::<Wait>::new().seed(0xabc);
    let failure =
        check.try_property(|waits| waits.iter().all(|Wait::Until(at)| *at > Instant::now()));
    let report = failure.unwrap_err().to_string();
    assert_contains(keep(&report), &["the value `Instant {", "`.seed(0xabc)`"]);
}
