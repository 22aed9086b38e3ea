//! The files that commands take, and the lines that they print.

use tempfile::NamedTempFile;

use crate::{Run, command, names, run, run_on};

const DOOR: &str = include_str!("../models/door.json");
const TOUR: &str = "postman(edge_coverage(100))";

/// Runs with a file in place of the word `FILE`.
fn run_with(words: &str, suffix: &str, text: &str) -> Run {
    let file = NamedTempFile::with_suffix(suffix).unwrap();
    std::fs::write(&file, text).unwrap();
    let (before, after) = words.split_once("FILE").unwrap();
    Run::of(
        command(before)
            .arg(file.path())
            .args(after.split_whitespace()),
    )
}

#[test]
fn every_command_takes_dot_and_gw3() {
    let dot = r#"digraph Door {
        Start -> v_Shut [label="e_Build / locked = true"]
        v_Shut -> v_Shut [label="e_Unlock / locked = false"]
        v_Shut -> v_Open [label="e_Open [!locked]\nREQTAG: R1"]
        v_Open -> v_Shut [label=e_Shut]
    }"#;
    for (suffix, text) in [(".dot", dot), (".GV", dot), (".gw3", DOOR)] {
        for (words, expected) in [
            (&*format!("offline -m FILE {TOUR}"), "e_Shut"),
            ("check -m FILE", "No issues"),
            ("methods -m FILE", "v_Open\n"),
            ("requirements -m FILE", "R1\n"),
            ("convert -i FILE", "e_Shut"),
            ("source -i FILE", "fn e_open"),
            ("view FILE", "e_Shut"),
        ] {
            let out = run_with(words, suffix, text).success();
            assert!(out.contains(expected), "{suffix}: {words}: {out}");
        }
    }
    let walk = run_with(&format!("offline -m FILE {TOUR}"), ".dot", dot).success();
    assert_eq!(
        names(&walk)[..5],
        ["e_Build", "v_Shut", "e_Unlock", "v_Shut", "e_Open"]
    );
    let walk = run_with("offline -d 1 --gw3 FILE", ".gw3", DOOR).success();
    assert_eq!(walk, run("offline -d 1 -g door.json").success());
}

#[test]
fn an_unknown_generator_matters_only_when_it_is_used() {
    let model = r#"{"generator": "myPlugin(never)", "vertices": [{"id": "a", "name": "v_A"}]}"#;
    for words in [
        "view FILE",
        "view FILE --generator random(length(1))",
        "offline -m FILE random(length(1))",
        "methods -m FILE",
        "convert -i FILE",
        "source -i FILE",
    ] {
        let out = run_with(words, ".json", model).success();
        assert!(out.contains("v_A"), "{words}");
    }
    let check = run_with("check -m FILE random(length(1))", ".json", model);
    assert!(check.success().starts_with("No issues"));

    let cause = "unknown generator `myPlugin`";
    for words in ["offline -g", "offline --suite -m", "online -p 0 -m"] {
        run_on(words, model).assert_fails(2, cause);
    }
    let check = run_on("check -m", model);
    assert!(
        check.status == 1 && check.out.matches(cause).count() == 1,
        "{check:?}"
    );
}

#[test]
fn lines_end_as_the_platforms_do() {
    let ending = if cfg!(windows) { "\r\n" } else { "\n" };
    for words in [
        "offline -g door.json",
        "methods -m door.json",
        "check -m door.json",
        "-v",
    ] {
        let out = String::from_utf8(command(words).output().unwrap().stdout).unwrap();
        assert!(out.ends_with(ending), "{words}");
        assert!(!out.replace(ending, "").contains(['\r', '\n']), "{words}");
    }
}
