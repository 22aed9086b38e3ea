//! `fugato check`

use std::io::Write;

use clap::{ArgGroup, Args};

use crate::failure::Failure;
use crate::models::{Blocked, Models};

#[derive(Args)]
#[command(group = ArgGroup::new("input").arg(Models::ID).required(true))]
pub struct Check {
    #[command(flatten)]
    models: Models,

    #[command(flatten)]
    blocked: Blocked,
}

impl Check {
    pub fn run(&self, out: &mut impl Write) -> Result<(), Failure> {
        let findings = fugato_graph::check(&self.models.read()?, &self.blocked.options());
        if findings.is_empty() {
            return Ok(writeln!(out, "No issues found with the model(s).")?);
        }
        // The status is the verdict, whether or not anyone reads to the end.
        let _ = writeln!(out, "{}", findings.join("\n"));
        Err(Failure::Findings)
    }
}
