//! The program from the outside: arguments in; text and a status out.

mod corpus;
mod distributed;
mod formats;
mod inference;
mod offline;
mod online;
mod other;
mod replay;
mod scripts;
mod secrets;
mod skeleton;
mod view;

use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::NamedTempFile;

/// The program with these words as arguments, in the folder of the sample models.
fn command(words: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_fugato"));
    command.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/models"));
    command.args(words.split_whitespace());
    command
}

#[derive(Debug)]
struct Run {
    status: i32,
    out: String,
    errors: String,
}

impl Run {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let out = String::from_utf8(output.stdout).unwrap();
        Self {
            status: output.status.code().unwrap(),
            out: if cfg!(windows) {
                out.replace("\r\n", "\n")
            } else {
                out
            },
            errors: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// The output of a run that succeeded in silence.
    #[track_caller]
    fn success(self) -> String {
        assert_eq!((self.status, &*self.errors), (0, ""), "{}", self.out);
        self.out
    }

    #[track_caller]
    fn assert_fails(&self, status: i32, cause: &str) {
        assert!(
            self.status == status && self.errors.contains(cause),
            "{self:?}"
        );
    }
}

fn run(words: &str) -> Run {
    Run::of(&mut command(words))
}

/// Runs with one more argument: the path of a `.json` file that holds `text`.
fn run_on(words: &str, text: &str) -> Run {
    let file = NamedTempFile::with_suffix(".json").unwrap();
    std::fs::write(&file, text).unwrap();
    Run::of(command(words).arg(file.path()))
}

fn steps(out: &str) -> Vec<Value> {
    let parse = |line| serde_json::from_str(line).unwrap();
    out.lines().map(parse).collect()
}

fn names(out: &str) -> Vec<String> {
    let name = |step: &Value| step["currentElementName"].as_str().unwrap().to_owned();
    steps(out).iter().map(name).collect()
}
