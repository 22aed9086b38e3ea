//! What the tests of several areas share.

use std::fmt::{Debug, Display};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use fugato_infer::{Format, Log};

pub type RandomSource = rand::rngs::Xoshiro256PlusPlus;

#[track_caller]
pub fn assert_refused<T: Debug, E: Display + Debug>(outcome: Result<T, E>, cause: &str) {
    let message = outcome.unwrap_err().to_string();
    assert!(message.contains(cause), "{message:?} lacks {cause:?}");
}

pub fn corpus(path: &str) -> PathBuf {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    root.join("../../shared/corpus").join(path)
}

/// The log in a folder of the corpus, read by the folder's args file.
pub fn corpus_log(case: &str) -> Log {
    let files = fs::read_dir(corpus(case)).unwrap();
    let paths = files.map(|entry| entry.unwrap().path());
    let logs = paths.filter(|path| path.extension().is_some_and(|it| it == "log"));
    let format = Format::from_args_file(corpus(case).join("args.txt")).unwrap();
    format.read(logs).unwrap()
}

/// The cells of each row of the table of Synoptic's results.
pub fn corpus_results() -> Vec<Vec<String>> {
    let table = fs::read_to_string(corpus("synoptic/expected.tsv")).unwrap();
    let cells = |row: &str| row.split('\t').map(String::from).collect();
    table.lines().skip(1).map(cells).collect()
}

/// A log of the corpus's synthetic file server.
pub fn corpus_server_log(flags: &str) -> Log {
    let mut python = Command::new("python3");
    python.arg(corpus("synoptic/make_log.py"));
    let output = python.args(flags.split_whitespace()).output().unwrap();
    assert!(output.status.success());
    let format = Format::from_args_file(corpus("synoptic/make_log.args.txt")).unwrap();
    (format.read_str(str::from_utf8(&output.stdout).unwrap())).unwrap()
}
