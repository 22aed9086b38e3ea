//! What the derive says about mistakes. `FUGATO_BLESS=1` rewrites the expected output.
//!
//! This calls rustc itself, since trybuild would build every dependency a second time.

use std::path::Path;
use std::{env, fs};

use crate::built::{rustc, text};

/// The wording differs between compilers. With any other, a case must only fail to compile.
const COMPILER: &str = "rustc 1.95.";

/// The errors without their gutter, their closing summary, and the quotes from other files.
fn normalize(errors: &str, case: &Path) -> String {
    let mut normalized = String::new();
    let mut is_other_file = false;
    for line in errors.lines() {
        if line.starts_with("error: aborting due to") {
            break;
        }
        let line = line.trim_start_matches(|c: char| c == ' ' || c.is_ascii_digit());
        if let Some(place) = line.strip_prefix("--> ") {
            is_other_file = !place.starts_with(case.to_str().unwrap());
        } else if !line.starts_with(['|', '.']) {
            is_other_file = false;
        }
        if !is_other_file {
            normalized.push_str(line);
            normalized.push('\n');
        }
    }
    normalized.trim_end().to_owned() + "\n"
}

#[test]
fn mistakes_are_explained() {
    let version = text(&rustc(&[]).arg("--version").output().unwrap());
    let blesses = env::var("FUGATO_BLESS").is_ok_and(|value| !value.trim().is_empty());
    let files = fs::read_dir("tests/project/ui").unwrap();
    let cases: Vec<_> = (files.map(|file| file.unwrap().path()))
        .filter(|path| path.extension().is_some_and(|it| it == "rs"))
        .collect();
    assert!(!cases.is_empty());

    for case in cases {
        let output = rustc(&["fugato"])
            .args(["--emit=metadata", "--diagnostic-width=140", "-Adead_code"])
            .args(["--out-dir", env!("CARGO_TARGET_TMPDIR")])
            .arg(&case)
            .output()
            .unwrap();
        assert!(!output.status.success(), "{} compiles", case.display());
        if version.starts_with(COMPILER) {
            let errors = normalize(&text(&output), &case);
            let snapshot = case.with_extension("stderr");
            if blesses {
                fs::write(&snapshot, &errors).unwrap();
            }
            let expected = fs::read_to_string(&snapshot).unwrap().replace("\r\n", "\n");
            assert!(
                errors == expected,
                "{} differs:\n{errors}",
                snapshot.display()
            );
        }
    }
}
