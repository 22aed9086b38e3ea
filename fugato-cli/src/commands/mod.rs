//! The commands, one to a module.

mod check;
mod conform;
mod convert;
mod infer;
mod methods;
mod offline;
mod online;

mod requirements;
mod source;
mod tests;
mod view;

use std::io::Write;

use clap::Subcommand;

use crate::failure::Failure;
use crate::lines::Lines;

#[derive(Subcommand)]
pub enum Command {
    /// Print a walk, one JSON object to a line
    Offline(offline::Offline),
    /// Serve a walk over HTTP, one step for each request
    Online(online::Online),
    /// Look for mistakes in models
    Check(check::Check),
    /// List the names of vertices and edges
    Methods(methods::Methods),
    /// List the requirements of vertices and edges
    Requirements(requirements::Requirements),
    /// Print a model file in another format
    Convert(convert::Convert),
    /// Print source code with a method for each name
    Source(source::Source),
    /// Draw models and a walk as one HTML page
    View(view::View),
    /// Infer a model from logs
    Infer(infer::Infer),
    /// Check logs against an inferred model
    Conform(conform::Conform),
    /// Print tests from an inferred model, one JSON object to a line
    Tests(tests::Tests),
}

impl Command {
    pub fn run(&self, out: &mut impl Write) -> Result<(), Failure> {
        let lines = &mut Lines::native(&mut *out);
        match self {
            Self::Offline(command) => command.run(lines),
            Self::Online(command) => command.run(lines),
            Self::Check(command) => command.run(lines),
            Self::Methods(command) => command.run(lines),
            Self::Requirements(command) => command.run(lines),
            Self::Infer(command) => command.run(lines),
            Self::Conform(command) => command.run(lines),
            Self::Tests(command) => command.run(lines),
            // These print a file, which is the same on every platform.
            Self::Convert(command) => command.run(out),
            Self::Source(command) => command.run(out),
            Self::View(command) => command.run(out),
        }
    }
}
