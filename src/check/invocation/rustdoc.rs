//! How a doctest was built. Its executable is temporary and has no fingerprint, so
//! this is read from the arguments of rustdoc, where `/proc` shows them.

use std::fs;
use std::path::Path;

use super::executable::{self, name_of};
use super::unit::Unit;

pub(super) fn is_doctest() -> bool {
    executable::program() == "rust_out"
}

pub(super) fn unit() -> Unit {
    let arguments = rustdoc_arguments().unwrap_or_default();
    let values = |option: &'static str| {
        let pairs = arguments.windows(2).filter(move |pair| pair[0] == option);
        pairs.map(|pair| pair[1].as_str())
    };
    let features = values("--cfg").filter_map(|cfg| cfg.strip_prefix("feature="));
    let declared = values("--check-cfg").filter_map(|cfg| cfg.strip_prefix("cfg(feature,"));
    // The package's own library is among these, in the folder of the profile.
    let libraries = values("--extern").filter_map(|library| library.split_once('='));
    let profile = libraries
        .filter_map(|(_, path)| executable::profile_folder(Path::new(path)))
        .map(name_of)
        .next();
    let likely_profile = if cfg!(debug_assertions) {
        "debug"
    } else {
        "release"
    };
    Unit {
        subcommand: "test",
        selection: vec!["--doc".to_owned()],
        profile: profile.unwrap_or(likely_profile).to_owned(),
        platform: values("--target").next().map(str::to_owned),
        features: features.flat_map(quoted_names).collect(),
        declared_features: declared.flat_map(quoted_names).collect(),
    }
}

/// The names in text such as `values("a", "b")`.
fn quoted_names(text: &str) -> impl Iterator<Item = String> {
    text.split('"').skip(1).step_by(2).map(str::to_owned)
}

/// Between rustdoc and a check there may be the runner of merged doctests, and the
/// doctest that started the check in a child process.
fn rustdoc_arguments() -> Option<Vec<String>> {
    let mut process = "self".to_owned();
    for _ in 0..3 {
        let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
        let parent = status.lines().find_map(|line| line.strip_prefix("PPid:"))?;
        process = parent.trim().to_owned();
        let line = fs::read_to_string(format!("/proc/{process}/cmdline")).ok()?;
        let words = Vec::from_iter(line.split('\0').map(str::to_owned));
        if name_of(Path::new(&words[0])) == "rustdoc" {
            return Some(words);
        }
    }
    None
}
