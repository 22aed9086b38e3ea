//! The Cargo command that builds and runs the executable again.

use std::env;
use std::path::{Path, PathBuf};

use super::rustdoc;
use super::unit::{self, Unit};

/// The words before `--`, or `None` if Cargo did not start this program or its
/// records of the build cannot be found.
pub(super) fn command(test: Option<&str>) -> Option<Vec<String>> {
    let package = env::var("CARGO_PKG_NAME").ok()?;
    let unit = if rustdoc::is_doctest() {
        rustdoc::unit()
    } else {
        unit::find(&package)?
    };

    let mut words = vec!["cargo".to_owned()];
    words.extend(toolchain().map(|name| format!("+{name}")));
    words.push(unit.subcommand.to_owned());
    words.extend(test.map(str::to_owned));
    words.extend_from_slice(&unit.selection);
    words.extend(match distant_manifest() {
        Some(path) => ["--manifest-path".to_owned(), path.display().to_string()],
        None => ["-p".to_owned(), package],
    });
    match unit.profile.as_str() {
        "debug" => {}
        "release" => words.push("--release".to_owned()),
        custom => words.extend(["--profile", custom].map(str::to_owned)),
    }
    if let Some(platform) = &unit.platform {
        words.extend(["--target", platform].map(str::to_owned));
    }
    words.extend(feature_options(&unit));
    Some(words)
}

/// The toolchain that the user chose with `cargo +NAME`.
fn toolchain() -> Option<String> {
    if env::var("RUSTUP_TOOLCHAIN_SOURCE").ok()? != "cli" {
        return None;
    }
    env::var("RUSTUP_TOOLCHAIN").ok()
}

/// The package's manifest, if the user's shell is outside its workspace, where `-p`
/// would not find it.
fn distant_manifest() -> Option<PathBuf> {
    let package = Path::new(&env::var_os("CARGO_MANIFEST_DIR")?)
        .canonicalize()
        .ok()?;
    let shell = Path::new(&env::var_os("PWD")?).canonicalize().ok()?;
    if workspace(&shell) == workspace(&package) {
        return None;
    }
    Some(package.join("Cargo.toml"))
}

fn workspace(folder: &Path) -> Option<&Path> {
    let mut folders = folder.ancestors();
    folders.find(|folder| folder.join("Cargo.lock").exists())
}

fn feature_options(unit: &Unit) -> Vec<String> {
    let has_default = |features: &[String]| features.iter().any(|name| name == "default");
    let mut options = Vec::new();
    if has_default(&unit.declared_features) && !has_default(&unit.features) {
        options.push("--no-default-features".to_owned());
    }
    let features = unit.features.iter().map(String::as_str);
    let features = Vec::from_iter(features.filter(|&name| name != "default"));
    if !features.is_empty() {
        options.extend(["--features".to_owned(), features.join(",")]);
    }
    options
}
