//! Whether the executable is a libtest harness, and which tests it has.

use std::collections::HashSet;
use std::fs::File;
use std::hint::black_box;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use super::{executable, rustdoc};

/// Whether libtest runs a test on a thread of this name. The first call lists the
/// tests in a child process.
pub(in crate::check) fn is_test_thread(name: &str) -> bool {
    static TESTS: LazyLock<HashSet<String>> = LazyLock::new(|| list().unwrap_or_default());
    TESTS.contains(name)
}

/// Whether `main` is libtest's.
///
/// Neither the path nor Cargo's records tell a test with `harness = false` from
/// any other, and asking the program would run it. So this looks into the file.
pub(super) fn is_harness() -> bool {
    // Merged doctests link libtest, but a process that runs one ignores its arguments.
    static IS_HARNESS: LazyLock<bool> = LazyLock::new(|| {
        !rustdoc::is_doctest() && executable::path().is_some_and(has_libtest_help)
    });
    *IS_HARNESS
}

fn has_libtest_help(path: &Path) -> bool {
    let Ok(file) = File::open(path) else {
        return false;
    };
    // The line starts with `E`. The rest is made at run time, or the search would find itself.
    let rest = black_box("XCLUDES TESTS MARKED AS SHOULD_PANIC").to_lowercase();
    let mut pieces = BufReader::new(file).split(b'E').map_while(Result::ok);
    pieces.any(|piece| piece.starts_with(rest.as_bytes()))
}

fn list() -> Option<HashSet<String>> {
    if !is_harness() {
        return None;
    }
    let mut command = Command::new(executable::path()?);
    let output = command.args(["--list", "--format=terse"]).output().ok()?;
    let text = String::from_utf8_lossy(&output.stdout);
    let names = text.lines().filter_map(|line| line.strip_suffix(": test"));
    Some(names.map(str::to_owned).collect())
}
