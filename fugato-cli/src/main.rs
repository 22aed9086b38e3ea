//! The `fugato` program: GraphWalker's command line over `fugato-graph`, and inference.

mod commands;
mod failure;
mod lines;
mod logs;
mod models;
mod output;
mod saved_walk;
mod service;
mod steps;
mod view;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{ArgAction, Parser};

use commands::Command;
use failure::Failure;
use lines::Lines;

/// Scripts look for GraphWalker's first line.
const VERSION: &str = concat!(
    "version: 4.3.3-fugato\nfugato version: ",
    env!("CARGO_PKG_VERSION")
);

/// Walks, checks and converts GraphWalker models, and infers them from logs
#[derive(Parser)]
#[command(name = "fugato", display_name = "org.graphwalker", version = VERSION)]
#[command(disable_version_flag = true)]
struct Arguments {
    /// Accepted for GraphWalker's sake; nothing is logged
    #[arg(short, long, value_name = "LEVEL", ignore_case = true)]
    #[arg(value_parser = ["OFF", "ERROR", "WARN", "INFO", "DEBUG", "TRACE", "ALL"])]
    debug: Option<String>,

    /// Print version
    #[arg(short, long, action = ArgAction::Version)]
    version: (),

    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(version) if version.kind() == ErrorKind::DisplayVersion => {
            let _ = write!(Lines::native(io::stdout()), "{version}");
            return ExitCode::SUCCESS;
        }
        // Help comes this way too.
        Err(message) => {
            let _ = message.print();
            return ExitCode::from(u8::from(message.use_stderr()));
        }
    };
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let outcome = arguments.command.run(&mut out);
    // The steps that led to an error come before it.
    let flushed = out.flush().map_err(Failure::Output);
    outcome
        .and(flushed)
        .map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}
