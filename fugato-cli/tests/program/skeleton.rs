//! The test that `source` writes for a model with awkward names compiles, and runs.
#![deny(warnings)]

use std::process::Command;

// Fills in every method of the skeleton below.
macro_rules! todo {
    () => {
        Ok(())
    };
}

#[path = "../expected/hostile.rs"]
mod written;

#[test]
fn source_writes_the_skeleton_compiled_here() {
    let mut source = Command::new(env!("CARGO_BIN_EXE_fugato"));
    source.args(["source", "-i", "tests/models/hostile.json"]);
    let written = String::from_utf8(source.output().unwrap().stdout).unwrap();
    assert_eq!(written, include_str!("../expected/hostile.rs"));
}
