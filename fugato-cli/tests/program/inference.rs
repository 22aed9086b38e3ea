use std::fs::{self, File};
use std::process::Command;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde_json::Value;
use tempfile::TempDir;

use crate::{Run, command, steps};

/// A folder with `stack.log` and `stack.args`.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        let (mut log, mut random) = (String::new(), Xoshiro256PlusPlus::seed_from_u64(1));
        for _ in 0..60 {
            let mut size = 0;
            log += "size=0\nopen\nsize=0\n";
            for _ in 0..random.random_range(1..30) {
                let pushes = size == 0 || random.random_range(0..3) > 0;
                size += if pushes { 1 } else { -1 };
                log += &format!("{}\nsize={size}\n", if pushes { "push" } else { "pop" });
            }
            log += &format!("close\nsize={size}\n--\n");
        }
        folder.write("stack.log", &log);
        folder.write(
            "stack.args",
            "-r (?<STATE>.*=.*)\n-r (?<TYPE>\\\\w+)\n-s --\n",
        );
        folder
    }

    /// With `stack.json` too.
    fn with_model() -> Self {
        let folder = Self::new();
        assert_eq!(
            folder
                .run("infer -c stack.args stack.log -o stack.json")
                .success(),
            ""
        );
        folder
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn command(&self, words: &str) -> Command {
        let mut command = command(words);
        command.current_dir(&self.0);
        command
    }

    fn run(&self, words: &str) -> Run {
        Run::of(&mut self.command(words))
    }

    fn pipe(&self, words: &str, name: &str) -> Run {
        Run::of(
            self.command(words)
                .stdin(File::open(self.0.path().join(name)).unwrap()),
        )
    }
}

#[test]
fn every_kind_of_input_gives_the_same_invariants() {
    let folder = Folder::new();
    folder.write("plain", "a\nb\n--\na\n");
    folder.write("timed", "x 10:00 b\nnoise\ny 9:00 a\nx 9:30 a\n");
    let records = [(1, 2, "b"), (2, 1, "a"), (1, 1, "a")]
        .map(|(id, at, e)| format!(r#"{{"s": {{"id": {id}}}, "at": {at}, "e": "{e}", "n": 1}}"#));
    folder.write("json", &records.join("\n"));
    let expected = "INITIAL\tAFby\ta\na\tAP\tb\na\tNFby\ta\nb\tNFby\ta\nb\tNFby\tb\n";
    let timed = r"timed -r (?<id>)(?<DATETIME>)(?<TYPE>\b\w) -m \k<id> -i --dateFormat H:mm";
    let run = |flags: &str| {
        let run = folder.pipe(&format!("infer --invariants {flags}"), "plain");
        let notice = "skipped 1 line: timed:2: no pattern matches `noise`\n";
        assert_eq!(run.errors, if flags.contains("-i") { notice } else { "" });
        run.out
    };
    for flags in [
        "-s -- plain",
        "-s -+ -",
        "-c stack.args plain",
        timed,
        &format!("--keepOrder=false {timed}"),
        "--event e --trace s.id --time at --state n json",
    ] {
        assert_eq!(run(flags), expected, "{flags}");
    }
    assert!(run(&format!("--keepOrder {timed}")).contains("b\tAFby\ta"));
}

#[test]
fn the_model_is_printed_or_written_and_other_commands_read_it() {
    let folder = Folder::with_model();
    let printed = folder.run("infer -c stack.args stack.log").success();
    assert_eq!(printed, folder.read("stack.json"));
    folder.write("both.json", &printed.replace("push", "old"));
    let invariants = folder
        .run("infer -c stack.args stack.log --invariants -o both.json")
        .success();
    assert!(invariants.starts_with("INITIAL\tAFby\tclose\n"));
    assert_eq!(printed, folder.read("both.json"));
    folder.run("check -m stack.json").success();
    folder
        .run("offline -m stack.json postman(edge_coverage(100))")
        .success();
}

#[test]
fn a_failure_harms_no_file() {
    let folder = Folder::with_model();
    let infer = |rest| folder.pipe(&format!("infer -c stack.args {rest}"), "stack.log");
    folder.write("kept.json", &folder.read("stack.json"));
    folder.write("bad.log", "open\n?\n");
    infer("bad.log -o kept.json").assert_fails(2, "bad.log:2: no pattern matches `?`");
    infer("absent.log -o kept.json").assert_fails(2, "absent.log: ");
    infer("stack.log -o ./stack.log").assert_fails(1, "one of the inputs");
    infer("stack.log -o stack.args").assert_fails(1, "one of the inputs");
    infer("- -o stack.log").assert_fails(1, "one of the inputs");
    infer("stack.log -o .").assert_fails(1, "not a plain file");
    infer("stack.log -o absent/a.json").assert_fails(2, "cannot write absent/a.json");
    infer("stack.log --event e").assert_fails(1, "cannot be used with");
    assert_eq!(folder.read("kept.json"), folder.read("stack.json"));
    assert_eq!(folder.read("stack.log"), Folder::new().read("stack.log"));
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 5);
}

#[test]
fn the_output_is_a_name_that_can_be_read_and_never_another_log() {
    let folder = Folder::new();
    let record = r#"{"e": "open"}"#;
    for name in ["a.log", "a.json", "b.json"] {
        folder.write(name, record);
    }
    // The log is absent, so the name is refused before any work.
    for name in ["a.log", "model", "model.graphml"] {
        let run = folder.run(&format!("infer -o {name} absent.log"));
        run.assert_fails(1, "ends in .json");
    }
    folder
        .run("infer -o - a.log")
        .assert_fails(1, "leave out -o");
    let run = folder.run("infer --event e -o a.json b.json");
    run.assert_fails(1, "other than an inferred model");
    assert_eq!(["a.log", "a.json"].map(|it| folder.read(it)), [record; 2]);
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 5);
    for words in ["tests --tour --model a.log", "conform --model a.log b.json"] {
        folder.run(words).assert_fails(1, "unknown file extension");
    }

    // Synoptic's own `-o` is passed over, and an empty file has nothing to lose.
    folder.write("own.args", &(folder.read("stack.args") + "-o out/stack\n"));
    folder.write("new.JSON", "");
    folder
        .run("infer -c own.args stack.log -o new.JSON")
        .success();
    let printed = folder.run("infer -c own.args stack.log").success();
    assert_eq!(printed, folder.read("new.JSON"));
}

#[test]
fn conform_names_the_first_line_that_departs() {
    let folder = Folder::with_model();
    let conform = |rest| folder.run(&format!("conform --model stack.json -c stack.args {rest}"));
    assert_eq!(
        conform("stack.log").success(),
        "Every trace conforms to the model.\n"
    );
    folder.write("order.log", "open\npop\nclose\n");
    folder.write("data.log", "open\nsize=0\npush\nsize=-5\nclose\n");
    for (rest, place) in [
        ("order.log --no-data", "order.log:2: "),
        ("data.log", "data.log:4: "),
    ] {
        let run = conform(rest);
        assert!(
            run.status == 1 && run.out.starts_with(place) && run.errors.is_empty(),
            "{run:?}"
        );
    }
    conform("data.log --no-data").success();
    folder.write("bare.log", "open\npush\nclose\n");
    conform("bare.log").assert_fails(2, "none of the model's variables");
    conform("bare.log --no-data").success();
    folder
        .run("conform --model absent.json stack.log")
        .assert_fails(2, "absent.json");
}

fn events(test: &Value) -> &[Value] {
    test["events"].as_array().unwrap()
}

#[test]
fn abstract_tests_have_constraints_and_no_values() {
    let folder = Folder::with_model();
    let tests = |rest| folder.run(&format!("tests --model stack.json {rest}"));
    let walks = tests("--random 20 --seed 1").success();
    assert_eq!(steps(&walks).len(), 20);
    assert_eq!(walks, tests("--random 20 --seed 1").success());
    assert_ne!(walks, tests("--random 20 --seed 2").success());
    assert!(walks.contains("\"size == old size + 1\""));
    assert!(!walks.contains("\"values\"") && !walks.contains("\"initial\""));
    assert!(tests("--tour").success().contains(r#""event":"pop""#));
    let predicted = steps(&tests("--predicted 9").success());
    assert!(predicted.len() == 9 && predicted.is_sorted_by_key(|test| events(test).len()));
    tests("").assert_fails(1, "--tour");
    tests("--tour --random 1").assert_fails(1, "cannot be used with");
}

#[test]
fn concrete_tests_make_a_log_that_conforms() {
    let folder = Folder::with_model();
    for kind in ["--random 20", "--predicted 20", "--tour"] {
        let words = format!("tests --model stack.json --concrete --seed 1 {kind}");
        let tests = steps(&folder.run(&words).success());
        assert!(kind == "--tour" || tests.len() == 20);
        let mut log = String::new();
        for test in &tests {
            log += &format!("size={}\n", test["initial"]["size"].as_i64().unwrap());
            for event in events(test) {
                let (name, size) = (event["event"].as_str(), event["values"]["size"].as_i64());
                log += &format!("{}\nsize={}\n", name.unwrap(), size.unwrap());
            }
            log += "--\n";
        }
        folder.write("made.log", &log);
        folder
            .run("conform --model stack.json -c stack.args made.log")
            .success();
    }
}

#[test]
fn skipped_lines_are_counted_and_too_many_do_not_pass() {
    let folder = Folder::with_model();
    folder.write("odd.log", "open\npush\nclose\n?\n?\n?\n?\n");
    let notice = "skipped 4 lines; the first is odd.log:4: ";
    let run = folder.run("infer -c stack.args -i odd.log");
    assert!(run.status == 0 && run.errors.starts_with(notice), "{run:?}");
    let run = folder.run("conform --model stack.json --no-data -c stack.args -i odd.log");
    run.assert_fails(2, notice);
    run.assert_fails(2, "4 of 7 lines were skipped");
}

#[test]
fn only_a_file_of_the_same_kind_is_replaced() {
    let folder = Folder::with_model();
    for (words, name) in [("infer stack.log", "a.json"), ("view stack.json", "a.html")] {
        let run = || folder.run(&format!("{words} -o {name}"));
        for text in ["[1, 2]", "7", "digraph {}", "<!DOCTYPE html><p>Mine"] {
            folder.write(name, text);
            run().assert_fails(1, "it holds something other than");
            assert_eq!(folder.read(name), text);
        }
        folder.write(name, "");
        run().success();
        let first = folder.read(name);
        run().success();
        assert!(!first.is_empty() && folder.read(name) == first);
    }
}
