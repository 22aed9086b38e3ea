//! The running executable, and where it is among Cargo's folders.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// `None` under Miri, which keeps every other part of this module from files and processes.
pub(super) fn path() -> Option<&'static Path> {
    static PATH: LazyLock<Option<PathBuf>> = LazyLock::new(|| env::current_exe().ok());
    if cfg!(miri) { None } else { PATH.as_deref() }
}

pub(super) fn path_for_shell() -> String {
    let path = path().map(PathBuf::from);
    let path = path.or_else(|| env::args_os().next().map(PathBuf::from));
    path.unwrap_or_default().display().to_string()
}

/// The name of the running program, without the hash that Cargo gives tests.
pub(in crate::check) fn program() -> &'static str {
    name_and_hash().0
}

pub(super) fn name_and_hash() -> (&'static str, Option<&'static str>) {
    let stem = path().and_then(|path| path.file_stem()?.to_str());
    let stem = stem.unwrap_or("the check");
    match stem.rsplit_once('-') {
        Some((name, hash)) if is_hash(hash) => (name, Some(hash)),
        _ => (stem, None),
    }
}

fn is_hash(text: &str) -> bool {
    text.len() == 16 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The folder that holds Cargo's profile folders, if the program was built into one.
pub(in crate::check) fn target_folder() -> Option<&'static Path> {
    static TARGET: LazyLock<Option<&Path>> = LazyLock::new(|| {
        let profile = profile_folder(path()?)?;
        let target = profile.parent()?;
        let marks = [
            profile.join(".cargo-lock"),
            target.join(".rustc_info.json"),
            target.join("CACHEDIR.TAG"),
        ];
        marks.iter().any(|mark| mark.exists()).then_some(target)
    });
    *TARGET
}

/// The folder such as `target/debug` that a file was built into, if Cargo built it.
///
/// Files are in that folder itself, in its `deps` or `examples`, or, under Cargo's
/// new layout, in its `build/PACKAGE/HASH/out`.
pub(super) fn profile_folder(file: &Path) -> Option<&Path> {
    let folder = file.parent()?;
    let build = folder.ancestors().nth(3);
    match name_of(folder) {
        "deps" | "examples" => folder.parent(),
        "out" if build.map(name_of) == Some("build") => build?.parent(),
        _ => Some(folder),
    }
}

/// The last part of a path.
pub(super) fn name_of(path: &Path) -> &str {
    let name = path.file_name().and_then(|name| name.to_str());
    name.unwrap_or_default()
}
