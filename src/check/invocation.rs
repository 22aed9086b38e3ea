//! Which test or program is running, and the command that runs it again.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| env::current_exe().unwrap_or_default());

#[derive(Clone)]
pub(super) struct Invocation {
    /// The test harness names each thread after its test.
    test: Option<Arc<str>>,
}

impl Invocation {
    pub fn current() -> Self {
        let thread = std::thread::current();
        // A runtime's workers have names too, but not ones that could be a path.
        let is_test = |name: &&str| *name != "main" && !name.contains(['-', ' ']);
        Self {
            test: thread.name().filter(is_test).map(Arc::from),
        }
    }

    pub fn name(&self) -> &str {
        self.test.as_deref().unwrap_or(program())
    }

    /// The shell command that runs this test or program again.
    pub fn command(&self) -> String {
        let package = env::var("CARGO_PKG_NAME").ok();
        let mut words = match (self.test.as_deref(), folder(&PROGRAM)) {
            (_, "examples") if package.is_some() => vec!["cargo", "run", "--example", program()],
            (Some(test), _) => vec!["cargo", "test", test],
            (None, "deps") => vec!["cargo", "test"],
            _ => {
                let arguments = env::args_os().map(|word| quoted(&word.to_string_lossy()));
                return arguments.collect::<Vec<_>>().join(" ");
            }
        };
        let is_test = words[1] == "test";
        words.extend(package.iter().flat_map(|package| ["-p", package]));
        if PROGRAM.parent().map(folder) == Some("release") {
            words.push("--release");
        }
        if is_test && self.test.is_some() {
            words.extend(["--", "--exact"]);
            if env::args_os().any(|word| word == "--ignored" || word == "--include-ignored") {
                words.push("--include-ignored");
            }
        }
        words.into_iter().map(quoted).collect::<Vec<_>>().join(" ")
    }
}

/// The name of the running program, without the hash that cargo gives tests.
pub(super) fn program() -> &'static str {
    let stem = PROGRAM
        .file_stem()
        .and_then(|stem| stem.to_str())
        .unwrap_or("the check");
    let unhashed = stem.rsplit_once('-').filter(|_| folder(&PROGRAM) == "deps");
    unhashed.map_or(stem, |(name, _)| name)
}

/// Cargo's target folder, if the program was built into one.
pub(super) fn target_folder() -> Option<&'static Path> {
    static TARGET: LazyLock<Option<&Path>> = LazyLock::new(|| {
        let marked = |path: &&Path| {
            [".rustc_info.json", "CACHEDIR.TAG"]
                .iter()
                .any(|mark| path.join(mark).exists())
        };
        PROGRAM.ancestors().skip(2).take(3).find(marked)
    });
    *TARGET
}

/// The name of the folder that holds `path`.
fn folder(path: &Path) -> &str {
    let name = path.parent().and_then(Path::file_name);
    name.and_then(|name| name.to_str()).unwrap_or("")
}

fn quoted(word: &str) -> String {
    if !word.is_empty()
        && word
            .chars()
            .all(|c| c.is_alphanumeric() || "_-:./=".contains(c))
    {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
