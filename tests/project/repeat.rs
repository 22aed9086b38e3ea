//! Fails a check in each kind of Cargo target, and runs the `repeat` command that it prints.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::assert_contains;

const WORKSPACE: &str = r#"
[workspace]
members = ["my-crate"]
resolver = "3"

[profile.dev]
debug = false

[profile.release]
opt-level = 0

[profile.custom]
inherits = "dev"
"#;

const PACKAGE: &str = r#"
[package]
name = "my-crate"
edition = "2024"

[features]
default = ["mended"]
mended = []
faulty = []

[[test]]
name = "own-main"
harness = false

[dependencies]
"#;

/// The check fails only with the features of `FAULTY`.
const LIBRARY: &str = r#"
#[derive(Clone, Debug, fugato::Model)]
#[model(state = ())]
enum Op { Put(u8) }

/// ```
/// my_crate::check("doctest");
/// ```
pub fn check(name: &str) {
    let sound = cfg!(feature = "mended") || !cfg!(feature = "faulty");
    fugato::Check::<Op>::new().name(name).property(|ops| sound || ops.len() < 2);
}

#[test]
fn unit() { check("library") }
"#;

const FAULTY: &str = "--no-default-features --features faulty";

const TESTS: &str = r#"
#[test]
fn plain() { my_crate::check("plain") }

#[test]
fn plain_too() { my_crate::check("plain_too") }

#[test]
#[ignore]
fn ignored() { my_crate::check("ignored") }

#[test]
fn spawns() {
    let thread = std::thread::Builder::new().name("worker".into());
    thread.spawn(|| my_crate::check("spawned")).unwrap().join().unwrap();
}
"#;

/// It needs its argument, so it also ends at once if it is asked to list tests.
const PROGRAM: &str = r#"
fn main() {
    assert_eq!(Vec::from_iter(std::env::args().skip(1)), ["it's $HOME"]);
    let thread = std::thread::Builder::new().name("inside".into());
    thread.spawn(|| my_crate::check("program")).unwrap().join().unwrap();
}

#[test]
fn inside() { my_crate::check("inside") }
"#;

struct Project {
    folder: PathBuf,
    variables: &'static [(&'static str, &'static str)],
}

impl Project {
    /// The folder is kept between runs, so that the dependencies are built once.
    fn new(name: &str, variables: &'static [(&str, &str)]) -> Self {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        let fugato = env!("CARGO_MANIFEST_DIR");
        let package = format!("{PACKAGE}fugato = {{ path = {fugato:?} }}\n");
        let lock = fs::read_to_string(Path::new(fugato).join("Cargo.lock")).unwrap();
        for (path, text) in [
            ("Cargo.toml", WORKSPACE),
            ("Cargo.lock", &lock),
            ("my-crate/Cargo.toml", &package),
            ("my-crate/src/lib.rs", LIBRARY),
            ("my-crate/src/bin/my-bin.rs", PROGRAM),
            ("my-crate/examples/my-example.rs", PROGRAM),
            ("my-crate/tests/own-main.rs", PROGRAM),
            ("my-crate/tests/my-test.rs", TESTS),
            ("my-crate/benches/my-bench.rs", TESTS),
        ] {
            let path = folder.join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        Self { folder, variables }
    }

    fn run(&self, line: &str) -> String {
        let mut shell = Command::new("sh");
        shell.args(["-c", line]).current_dir(&self.folder);
        for (name, _) in std::env::vars_os() {
            if name.to_string_lossy().starts_with("FUGATO_") {
                shell.env_remove(name);
            }
        }
        shell.env("CARGO_TARGET_DIR", "target");
        shell.env("CARGO_BUILD_BUILD_DIR", "target");
        shell.env("CARGO_NET_OFFLINE", "true");
        shell.env("RUST_BACKTRACE", "0");
        let output = shell.envs(self.variables.iter().copied()).output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    }

    /// Asserts that the printed command fails the check called `name`, and no other.
    /// Returns that command.
    #[track_caller]
    fn assert_repeats(&self, line: &str, name: &str) -> String {
        let first = self.run(line);
        let command = repeat_commands(&first).next().expect(&first);
        let again = self.run(command);
        assert_contains(&again, &[&format!("\n{name} failed after")]);
        assert_eq!(Vec::from_iter(repeat_commands(&again)), [command]);
        command.to_owned()
    }

    fn assert_each_target_repeats(&self, options: &str, expected: &str) {
        let argument = r#""it's \$HOME""#;
        for (cargo, arguments, name) in [
            ("test --test my-test", "--exact plain", "plain"),
            ("test --test my-test", "--ignored", "ignored"),
            ("test --test my-test", "spawns", "spawned"),
            ("test --bench my-bench", "plain_too", "plain_too"),
            ("test --lib", "", "library"),
            ("test --bin my-bin", "", "inside"),
            ("test --example my-example", "", "inside"),
            ("test --test own-main", argument, "program"),
            ("run --bin my-bin", argument, "program"),
            ("run --example my-example", argument, "program"),
        ] {
            let line = format!("cargo {cargo} {options} {FAULTY} -- {arguments}");
            let command = self.assert_repeats(&line, name);
            let (_, selection) = cargo.split_once(' ').unwrap();
            assert_contains(&command, &[selection, expected]);
        }
        // Only Linux shows a doctest its features.
        if cfg!(target_os = "linux") {
            let line = format!("cargo test --doc {options} {FAULTY}");
            assert_contains(&self.assert_repeats(&line, "doctest"), &[expected]);
        }
        let again = self.run(&format!("cargo test --lib {options} {FAULTY}"));
        assert_contains(&again, &["the case that failed last time"]);
    }
}

fn repeat_commands(output: &str) -> impl Iterator<Item = &str> {
    let lines = output.lines();
    lines.filter_map(|line| line.strip_prefix("repeat:  "))
}

#[test]
#[ignore = "builds a project"]
fn slow_in_the_usual_layout() {
    let project = Project::new("repeat", &[]);
    project.assert_each_target_repeats("--profile custom", "-p my-crate --profile custom");

    let without_cargo = r#"unset CARGO_PKG_NAME; target/custom/my-bin "it's \$HOME""#;
    let first = project.run(without_cargo);
    let command = repeat_commands(&first).next().expect(&first);
    assert_contains(command, &["target/custom/my-bin"]);
    assert_contains(&project.run(command), &["program failed after"]);
}

#[test]
#[ignore = "builds a project"]
fn slow_in_the_new_layout_for_a_named_platform() {
    let unstable = &[
        ("RUSTC_BOOTSTRAP", "1"),
        ("CARGO_UNSTABLE_BUILD_DIR_NEW_LAYOUT", "true"),
    ];
    let project = Project::new("repeat-new-layout", unstable);
    let host = project.run("rustc --print host-tuple");
    let options = format!("--release --target {}", host.trim());
    project.assert_each_target_repeats(&options, &options);
}
