//! Which test or program is running, and how to run it again.

mod cargo;
mod executable;
mod libtest;
mod rustdoc;
mod unit;

use std::env;
use std::ffi::OsString;
use std::io;
use std::process::Command;
use std::thread::{self, Thread};

pub(super) use executable::{program, target_folder};
pub(super) use libtest::is_test_thread;

/// The thread that started a check. Making one and asking its name are cheap.
#[derive(Clone)]
pub(super) struct Invocation(Thread);

impl Invocation {
    pub fn current() -> Self {
        Self(thread::current())
    }

    pub fn name(&self) -> &str {
        self.likely_test().unwrap_or(program())
    }

    /// The shell command that runs this test or program again. It reads files and may
    /// start a process, so it is only for reports.
    pub fn command(&self) -> String {
        // Under Miri nothing can be looked up, so this goes by the name of the thread.
        if cfg!(miri) {
            let only = |test| format!(" {} -- --exact --include-ignored", quoted(test));
            return format!(
                "cargo miri test{}",
                self.likely_test().map(only).unwrap_or_default()
            );
        }
        let test = self.test();
        let mut arguments = Vec::new();
        if test.is_some() {
            arguments.push("--exact".to_owned());
            if has_argument(["--ignored", "--include-ignored"]) {
                arguments.push("--include-ignored".to_owned());
            }
        } else {
            arguments.extend(own_arguments().map(|word| word.to_string_lossy().into_owned()));
        }

        let Some(mut words) = cargo::command(test) else {
            let mut words = vec![executable::path_for_shell()];
            words.extend(test.map(str::to_owned));
            words.extend(arguments);
            return shell_line(&words);
        };
        if !arguments.is_empty() {
            words.push("--".to_owned());
            words.extend(arguments);
        }
        // A test may exist only under a `--cfg` from these flags.
        match env::var("RUSTFLAGS") {
            Ok(flags) if flags.contains("--cfg") => {
                format!("RUSTFLAGS={} {}", quoted(&flags), shell_line(&words))
            }
            _ => shell_line(&words),
        }
    }

    /// Runs this executable again so that it reaches the same code, with its output
    /// not captured by libtest.
    pub fn child(&self) -> io::Result<Command> {
        let Some(path) = executable::path() else {
            let cause = "the path of the running program is not known";
            return Err(io::Error::new(io::ErrorKind::Unsupported, cause));
        };
        let mut command = Command::new(path);
        if let Some(test) = self.test() {
            command.args([test, "--exact", "--include-ignored", "--nocapture"]);
            return Ok(command);
        }
        // libtest refuses an option that is given twice.
        if libtest::is_harness() && !has_argument(["--nocapture", "--no-capture"]) {
            command.arg("--nocapture");
        }
        command.args(own_arguments());
        Ok(command)
    }

    /// The test whose own thread this is.
    fn test(&self) -> Option<&str> {
        self.0.name().filter(|name| is_test_thread(name))
    }

    /// A guess at the test that costs nothing. libtest names each thread after its
    /// test, while the names of a runtime's workers could not be paths.
    fn likely_test(&self) -> Option<&str> {
        let could_be_test = |name: &&str| *name != "main" && !name.contains(['-', ' ']);
        self.0.name().filter(could_be_test)
    }
}

fn own_arguments() -> impl Iterator<Item = OsString> {
    env::args_os().skip(1)
}

fn has_argument(forms: [&str; 2]) -> bool {
    own_arguments().any(|word| forms.iter().any(|form| word == *form))
}

fn shell_line(words: &[String]) -> String {
    Vec::from_iter(words.iter().map(|word| quoted(word))).join(" ")
}

fn quoted(word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "_-:./=,+".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
