//! Sequences as JSON.

use std::collections::BTreeSet;

use fugato::{Commands, Generator, Model, Var};
use serde::{Deserialize, Serialize};

use crate::support::assert_contains;

#[derive(Clone, Debug, PartialEq, Model, Serialize, Deserialize)]
#[model(state = BTreeSet<Var>)]
enum Command {
    #[model(next_state = |open, file, _| open.insert(*file))]
    Open {
        file: Var,
        name: String,
    },
    #[model(args = |open, draw| *draw.pick(open), valid = |open, file| open.contains(file))]
    #[model(next_state = |open, file| open.remove(file))]
    Close(Var),
    Sync,
}

const VERSION_1: &str =
    r#"{"version":1,"initial":[],"commands":[{"Open":{"file":0,"name":"a"}},"Sync",{"Close":0}]}"#;

fn load(json: &str) -> Result<Commands<Command>, String> {
    serde_json::from_str(json).map_err(|error| error.to_string())
}

#[test]
fn version_1_loads_and_is_written_the_same() {
    assert_eq!(
        serde_json::to_string(&load(VERSION_1).unwrap()).unwrap(),
        VERSION_1
    );
}

#[test]
fn generated_sequences_survive_a_round_trip() {
    for commands in (0..50).map(|seed| Generator::<Command>::new().generate(seed)) {
        assert_eq!(
            load(&serde_json::to_string_pretty(&commands).unwrap()),
            Ok(commands)
        );
    }
}

#[test]
fn what_does_not_fit_is_refused_with_the_cause() {
    let error = |old, new| load(&VERSION_1.replace(old, new)).unwrap_err();
    assert_contains(
        &error(r#""Close":0"#, r#""Close":5"#),
        &["command 3, Close(Var(5))", "`valid`"],
    );
    assert_contains(&error(":1,", ":2,"), &["version 2"]);
    assert_contains(
        &error("Sync", "Flush"),
        &["unknown variant `Flush`", "column"],
    );
}
