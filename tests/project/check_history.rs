//! Runs the `check_history` example as a user would.

use std::path::{Path, PathBuf};

use crate::built::example;

const WRITE: &str = r#"{"call":0,"return":1,"op":{"name":"write","value":1},"output":null}"#;
const READ: &str = r#"{"call":2,"return":3,"op":{"name":"read"},"output":1}"#;
const STALE: &str = r#"{"call":2,"return":3,"op":{"name":"read"},"output":null}"#;
const LOST: &str = r#"{"call":2,"return":null,"op":{"name":"read"},"output":null}"#;
const PUT: &str = r#"{"call":0,"return":1,"op":{"name":"put","key":"a","value":"x"}}"#;
const GET: &str = r#"{"call":2,"return":3,"op":{"name":"get","key":"b"},"output":""}"#;

/// The exit code, standard output and standard error.
fn run(folder: &Path, arguments: &[&str]) -> (i32, String, String) {
    let output = example("check_history")
        .args(arguments.iter().map(|argument| {
            let is_file = argument.ends_with(".jsonl");
            if is_file {
                folder.join(argument)
            } else {
                argument.into()
            }
        }))
        .output()
        .unwrap();
    let prefix = folder.join("").display().to_string();
    let text = |bytes| String::from_utf8(bytes).unwrap().replace(&prefix, "");
    let code = output.status.code().unwrap();
    (code, text(output.stdout), text(output.stderr))
}

fn run_on(options: &[&str], files: &[(&str, String)]) -> (i32, String, String) {
    let folder = tempfile::tempdir().unwrap();
    let mut arguments = options.to_vec();
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
        arguments.push(name);
    }
    run(folder.path(), &arguments)
}

#[test]
fn prints_a_verdict_for_each_file() {
    let files = [
        ("a.jsonl", format!("{WRITE}\n{READ}\n{LOST}")),
        ("b.jsonl", format!("{WRITE}\n{STALE}\n")),
        (
            "c.jsonl",
            format!("\u{feff}{WRITE}\r\n\r\n \r\n{STALE}\r\n"),
        ),
        ("d.jsonl", format!("{PUT}\n{GET}\n")),
        ("e.jsonl", format!("{PUT}\n{}\n", GET.replace('b', "a"))),
    ];
    let (code, out, errors) = run_on(&[], &files);
    let expected = "a.jsonl\ttrue\nb.jsonl\tfalse\nc.jsonl\tfalse\nd.jsonl\ttrue\ne.jsonl\tfalse\n";
    assert_eq!((code, out.as_str()), (0, expected), "{errors}");
}

#[test]
fn fails_when_the_budget_runs_out() {
    let (code, out, _) = run_on(&["--budget", "0"], &[("a.jsonl", WRITE.into())]);
    assert_eq!((code, out.as_str()), (1, "a.jsonl\tunknown\n"));
}

#[test]
fn an_empty_file_does_not_pass() {
    let (code, out, errors) = run_on(&[], &[("a.jsonl", "\n".into())]);
    assert_eq!((code, out.as_str()), (2, ""));
    assert!(errors.contains("a.jsonl: no operations"), "{errors}");
}

#[test]
fn names_the_file_line_and_cause_of_bad_input() {
    for (line, cause) in [
        (READ[..20].to_owned(), "EOF while parsing"),
        (READ.replace("return", "end"), "missing field `return`"),
        (READ.replace("output", "out"), "missing field `output`"),
        (READ.replace("read", "peek"), "unknown variant `peek`"),
        (GET.replace("get", "read"), "unknown field `key`"),
        (READ.replace('1', "true"), "`output`: invalid type"),
        (READ.replace('2', "9"), "`return` 3 is before `call` 9"),
        (GET.to_owned(), "register and key-value operations"),
    ] {
        let bad = ("bad.jsonl", format!("{WRITE}\n\n{line}\n"));
        let (code, out, errors) = run_on(&[], &[bad, ("ok.jsonl", WRITE.into())]);
        assert_eq!((code, out.as_str()), (2, "ok.jsonl\ttrue\n"));
        let message = format!("bad.jsonl:3: {cause}");
        assert!(errors.contains(&message), "{errors}");
    }
}

#[test]
#[ignore = "needs the recorded histories, in ../shared/corpus/histories or $FUGATO_HISTORIES"]
fn gives_every_verdict_of_the_corpus() {
    let beside = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/corpus/histories");
    let folder = std::env::var_os("FUGATO_HISTORIES").map_or(beside, PathBuf::from);
    let table = std::fs::read_to_string(folder.join("expected.tsv"))
        .unwrap_or_else(|error| panic!("no corpus in {}: {error}", folder.display()));
    let expected: Vec<&str> = table.lines().skip(1).collect();
    assert_eq!(expected.len(), 82);
    let names = expected.iter().filter_map(|row| row.split('\t').next());
    let (code, out, errors) = run(&folder, &names.collect::<Vec<_>>());
    assert_eq!(code, 0, "{errors}");
    assert_eq!(out.lines().collect::<Vec<_>>(), expected);
}
