//! How a command ends badly: what it prints, and its exit status.

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

pub enum Failure {
    /// The command line is wrong in a way that clap cannot see.
    Usage(String),
    /// `check` or `conform` has printed findings.
    Findings,
    /// A file cannot be read or written, a model cannot be walked, or a port is taken.
    Model(String),
    /// Standard output cannot be written.
    Output(io::Error),
}

impl Failure {
    /// Adds a line to the message about a model.
    pub fn noting(self, note: &str) -> Self {
        match self {
            Self::Model(reason) => Self::Model(format!("{reason}\n{note}")),
            other => other,
        }
    }

    pub fn report(self) -> ExitCode {
        let (status, reason) = match self {
            Self::Usage(reason) => (1, reason),
            Self::Findings => return ExitCode::from(1),
            Self::Model(reason) => (2, reason),
            // The reader has all that it wanted.
            Self::Output(error) if error.kind() == ErrorKind::BrokenPipe => {
                return ExitCode::SUCCESS;
            }
            Self::Output(error) => (2, format!("cannot write the output: {error}")),
        };
        let arguments: Vec<_> = std::env::args_os().skip(1).collect();
        let _ = writeln!(
            io::stderr(),
            "An error occurred when running command: '{}'.\n{reason}",
            arguments.join(" ".as_ref()).display()
        );
        ExitCode::from(status)
    }
}

impl From<fugato_graph::Error> for Failure {
    fn from(error: fugato_graph::Error) -> Self {
        Self::Model(error.to_string())
    }
}

impl From<fugato_infer::Error> for Failure {
    fn from(error: fugato_infer::Error) -> Self {
        Self::Model(error.to_string())
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}
