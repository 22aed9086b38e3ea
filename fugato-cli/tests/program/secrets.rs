//! No output of the program has a secret of the logs.

use std::fs;

use crate::{Run, command};

const FIELDS: &str = "--event e --trace t --state s";

fn log(password: &str, count: &str) -> String {
    let line = |trace: usize| {
        let role = ["admin", "user"][trace % 2];
        let state = format!(r#""note":"{password}","build":"r20431","role":"{role}","n":{count}"#);
        format!(r#"{{"t":{trace},"e":"open pg://app:{password}@db","s":{{{state}}}}}"#) + "\n"
    };
    (0..30).map(line).collect()
}

#[test]
fn secrets_stay_out_and_named_values_stay_in() {
    let folder = tempfile::tempdir().unwrap();
    let run = |words: &str| Run::of(command(words).current_dir(&folder));
    let write = |text: String| fs::write(folder.path().join("a.jsonl"), text).unwrap();
    write(log("tulip", "1"));
    run(&format!("infer {FIELDS} --keep-values biuld a.jsonl")).assert_fails(2, "`build`");
    run(&format!(
        "infer {FIELDS} --keep-values build a.jsonl -o m.json"
    ))
    .success();
    let model = fs::read_to_string(folder.path().join("m.json")).unwrap();
    let tests = run("tests --model m.json --tour --concrete").success();
    for text in [model, tests] {
        assert!(!text.contains("tulip") && text.contains("r20431"), "{text}");
    }

    let conform = format!("conform --model m.json {FIELDS} a.jsonl");
    write(log("aster", "1"));
    run(&conform).success();
    for (count, cause) in [
        ("7", "is false of {n: 7}\n"),
        (r#"{"a":1}"#, "`n` as a number"),
    ] {
        write(log("aster", count));
        let Run { status, out, .. } = run(&conform);
        assert!(
            status == 1 && out.contains(cause) && !out.contains("aster"),
            "{out}"
        );
    }
}
