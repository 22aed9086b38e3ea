//! What Cargo built the executable from, according to its fingerprint files.
//!
//! Cargo does not promise their format, so anything unexpected gives `None`.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};

use super::executable::{self, name_of};

/// One build of one of a package's targets.
pub(super) struct Unit {
    /// `test` or `run`.
    pub subcommand: &'static str,
    /// The options that select the target, such as `--test queue`.
    pub selection: Vec<String>,
    /// The name of the profile's folder.
    pub profile: String,
    /// What was given to `--target`.
    pub platform: Option<String>,
    pub features: Vec<String>,
    pub declared_features: Vec<String>,
}

/// How the name of a fingerprint file starts, with the subcommand and option that it means.
const TARGET_TYPES: [(&str, &str, &str); 7] = [
    ("test-integration-test-", "test", "--test"),
    ("test-lib-", "test", "--lib"),
    ("test-bin-", "test", "--bin"),
    ("test-example-", "test", "--example"),
    ("test-bench-", "test", "--bench"),
    ("bin-", "run", "--bin"),
    ("example-", "run", "--example"),
];

/// The unit of `package` that made the running executable.
pub(super) fn find(package: &str) -> Option<Unit> {
    let executable = executable::path()?;
    let profile = executable::profile_folder(executable)?;
    let (name, own_hash) = executable::name_and_hash();
    let name = name.replace('-', "_");

    // A program without a hash in its name is a link to, or a copy of, one of these.
    let made_executable = |hash: &str| {
        let hashed = format!("{name}-{hash}{EXE_SUFFIX}");
        let originals = [
            profile.join("deps").join(&hashed),
            profile.join("examples").join(&hashed),
            profile.join(format!("build/{package}/{hash}/out/{name}{EXE_SUFFIX}")),
        ];
        originals.iter().any(|file| is_copy(file, executable))
    };
    let (_, folder) = fingerprint_folders(profile, package).find(|(hash, _)| match own_hash {
        Some(own_hash) => own_hash == hash,
        None => made_executable(hash),
    })?;
    entries(&folder).find_map(|file| read(&file, profile))
}

/// The hash and the fingerprint folder of each unit of a package, in both of Cargo's layouts.
fn fingerprint_folders(profile: &Path, package: &str) -> impl Iterator<Item = (String, PathBuf)> {
    let old = entries(&profile.join(".fingerprint")).filter_map(move |folder| {
        let (owner, hash) = name_of(&folder).rsplit_once('-')?;
        (owner == package).then(|| (hash.to_owned(), folder.clone()))
    });
    let new = entries(&profile.join("build").join(package))
        .map(|folder| (name_of(&folder).to_owned(), folder.join("fingerprint")));
    old.chain(new)
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten();
    entries.flatten().map(|entry| entry.path())
}

fn is_copy(file: &Path, other: &Path) -> bool {
    let stamp = |path: &Path| {
        let metadata = path.metadata().ok()?;
        Some((metadata.len(), metadata.modified().ok()?))
    };
    stamp(file).is_some_and(|first| Some(first) == stamp(other))
}

fn read(file: &Path, profile: &Path) -> Option<Unit> {
    let stem = name_of(file).strip_suffix(".json")?;
    let (prefix, subcommand, option) = TARGET_TYPES
        .into_iter()
        .find(|(prefix, ..)| stem.starts_with(prefix))?;
    let mut selection = vec![option.to_owned()];
    if option != "--lib" {
        selection.push(stem[prefix.len()..].to_owned());
    }
    let json = fs::read_to_string(file).ok()?;
    let (_, compile_kind) = json.split_once(r#""compile_kind":"#)?;
    let platform = if compile_kind.starts_with('0') {
        None
    } else {
        Some(name_of(profile.parent()?).to_owned())
    };
    Some(Unit {
        subcommand,
        selection,
        profile: name_of(profile).to_owned(),
        platform,
        features: names(&json, "features")?,
        declared_features: names(&json, "declared_features")?,
    })
}

/// Reads a list that Cargo writes inside a string, as in `"features":"[\"a\", \"b\"]"`.
fn names(json: &str, key: &str) -> Option<Vec<String>> {
    let (_, rest) = json.split_once(&format!(r#""{key}":"["#))?;
    let (list, _) = rest.split_once(']')?;
    let names = list.split(['\\', '"', ',', ' ']);
    let names = names.filter(|name| !name.is_empty());
    Some(names.map(str::to_owned).collect())
}
