//! One binary for every parser, to save builds. `PARSER` names the one to feed.

#![no_main]

mod graphs;
mod logs;
mod regressions;

use std::path::Path;
use std::sync::LazyLock;

use tempfile::NamedTempFile;

type Target = fn(&str);

const TARGETS: &[(&str, Target)] = &[
    ("generator", graphs::generator),
    ("label", graphs::label),
    ("graphml", graphs::graphml),
    ("json", graphs::json),
    ("script", graphs::script),
    ("args", logs::args),
    ("pattern", logs::pattern),
    ("state", logs::state),
    ("invariant", logs::invariant),
    ("clocks", logs::clocks),
    ("stored", logs::stored),
    ("regressions", regressions::file),
];

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let wanted = std::env::var("PARSER").unwrap_or_default();
    let names = Vec::from_iter(TARGETS.iter().map(|it| it.0));
    let found = TARGETS.iter().find(|it| it.0 == wanted);
    found
        .unwrap_or_else(|| panic!("set PARSER to one of {names:?}"))
        .1
});

/// For the readers that take only a path.
fn in_file(text: &str, read: impl FnOnce(&Path)) {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    read(file.path());
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| TARGET(&String::from_utf8_lossy(bytes)));
