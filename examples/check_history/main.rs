//! Checks recorded histories of a register or a key-value store.
//!
//! ```text
//! cargo run --release --example check_history -- [--budget STEPS] FILE...
//! ```
//!
//! Prints each file's name, a tab, and `true`, `false` or `unknown`. Exits with 2
//! after bad input, or else with 1 after an `unknown`. See `docs/histories.md`.

mod parse;
mod specifications;

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use fugato::history::{Checker, Linearizability, Specification};

use parse::History;
use specifications::{Register, Store};

const USAGE: &str = "usage: check_history [--budget STEPS] FILE...";

fn main() -> ExitCode {
    ExitCode::from(run().unwrap_or_else(|error| {
        eprintln!("{error}");
        2
    }))
}

fn run() -> Result<u8, String> {
    let mut budget = None;
    let mut files = Vec::new();
    let mut arguments = std::env::args_os().skip(1);
    while let Some(argument) = arguments.next() {
        match argument.to_str() {
            Some("--budget") => {
                let steps = arguments.next().and_then(|n| n.to_str()?.parse().ok());
                budget = Some(steps.ok_or("`--budget` needs a whole number of steps")?);
            }
            Some(option) if option.starts_with('-') => return Err(USAGE.into()),
            _ => files.push(argument),
        }
    }
    if files.is_empty() {
        return Err(USAGE.into());
    }

    let mut status = 0;
    for file in files.iter().map(Path::new) {
        let verdict = match parse::read(file) {
            Ok(History::Register(calls)) => checker(Register, budget).check(&calls),
            Ok(History::Store(calls)) => checker(Store, budget).check_by_key(&calls, |op| &op.key),
            Err(error) => {
                eprintln!("{error}");
                status = 2;
                continue;
            }
        };
        let word = match verdict {
            Linearizability::Yes { .. } => "true",
            Linearizability::No { .. } => "false",
            Linearizability::Unknown => {
                status = status.max(1);
                "unknown"
            }
        };
        writeln!(std::io::stdout(), "{}\t{word}", file.display())
            .map_err(|error| format!("cannot write the verdict: {error}"))?;
    }
    Ok(status)
}

fn checker<S: Specification>(specification: S, budget: Option<u64>) -> Checker<S> {
    match budget {
        Some(steps) => Checker::new(specification).budget(steps),
        None => Checker::new(specification),
    }
}
