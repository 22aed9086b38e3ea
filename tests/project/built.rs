//! Finds what Cargo has built for these tests, so that no test builds fugato again.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use serde_json::Value;

const FEATURES: [(&str, bool); 6] = [
    ("arbitrary", cfg!(feature = "arbitrary")),
    ("graph", cfg!(feature = "graph")),
    ("infer", cfg!(feature = "infer")),
    ("proptest", cfg!(feature = "proptest")),
    ("serde", cfg!(feature = "serde")),
    ("shuttle", cfg!(feature = "shuttle")),
];

/// Cargo's messages about the examples and their dependencies. After `cargo test` or
/// `cargo test --workspace --all-features`, all of them are fresh.
static MESSAGES: LazyLock<Vec<Value>> = LazyLock::new(|| {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--examples", "--message-format=json"]);
    if FEATURES.iter().all(|&(_, is_on)| is_on) {
        cargo.args(["--workspace", "--all-features"]);
    } else {
        let features = FEATURES.iter().filter(|&&(_, is_on)| is_on);
        cargo.args(features.map(|(name, _)| format!("--features={name}")));
    }
    let output = cargo.output().unwrap();
    assert!(output.status.success(), "{}", text(&output));
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
    messages.map(Result::unwrap).collect()
});

fn artifact(kinds: &[&str], name: &str) -> PathBuf {
    let is_wanted = |it: &&Value| {
        let target = &it["target"];
        it["reason"] == "compiler-artifact"
            && kinds.iter().any(|kind| target["kind"][0] == *kind)
            && target["name"] == name
    };
    // A build script may use a second build of the crate, with fewer features.
    let features = |it: &&Value| it["features"].as_array().map(Vec::len);
    let builds = MESSAGES.iter().filter(is_wanted);
    let message = builds.max_by_key(features).expect(name);
    message["filenames"][0].as_str().unwrap().into()
}

/// Runs an example.
pub fn example(name: &str) -> Command {
    Command::new(artifact(&["example"], name))
}

/// Runs rustc on a program that uses these crates.
pub fn rustc(crates: &[&str]) -> Command {
    let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc.arg("--edition=2024");
    for name in crates {
        rustc.arg(format!(
            "--extern={name}={}",
            artifact(&["lib", "proc-macro"], name).display()
        ));
    }
    let files = MESSAGES.iter().filter_map(|it| it["filenames"][0].as_str());
    for folder in files.filter_map(|file| Path::new(file).parent()) {
        let option = format!("-Ldependency={}", folder.display());
        if !rustc.get_args().any(|given| *given == *option) {
            rustc.arg(option);
        }
    }
    rustc
}

/// Asserts that a program that uses these crates compiles, and ends well.
#[track_caller]
pub fn assert_runs(program: &Path, crates: &[&str]) {
    let executable = Path::new(env!("CARGO_TARGET_TMPDIR"))
        .join(program.file_stem().unwrap())
        .with_extension(std::env::consts::EXE_EXTENSION);
    let mut rustc = rustc(crates);
    rustc.arg(program).arg("-o").arg(&executable);
    for mut command in [rustc, Command::new(executable)] {
        let output = command.output().unwrap();
        assert!(output.status.success(), "{}", text(&output));
    }
}

/// Everything that a program printed.
pub fn text(output: &Output) -> String {
    String::from_utf8_lossy(&[&*output.stdout, &*output.stderr].concat()).into_owned()
}
