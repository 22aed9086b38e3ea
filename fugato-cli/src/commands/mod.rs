//! The commands, one to a module.

mod check;
mod convert;
mod methods;
mod offline;
mod replay;
mod requirements;
mod source;

use std::io::Write;

use clap::Subcommand;

use crate::failure::Failure;

#[derive(Subcommand)]
pub enum Command {
    /// Print a walk, one JSON object to a line
    Offline(offline::Offline),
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
}

impl Command {
    pub fn run(&self, out: &mut impl Write) -> Result<(), Failure> {
        match self {
            Self::Offline(command) => command.run(out),
            Self::Check(command) => command.run(out),
            Self::Methods(command) => command.run(out),
            Self::Requirements(command) => command.run(out),
            Self::Convert(command) => command.run(out),
            Self::Source(command) => command.run(out),
        }
    }
}
