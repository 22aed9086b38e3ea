//! `fugato conform`

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use fugato_infer::{AnyModel, Error};

use crate::failure::Failure;
use crate::logs::Logs;
use crate::models;

#[derive(Args)]
pub struct Conform {
    /// A model that `infer` wrote
    #[arg(long, value_name = "FILE")]
    model: PathBuf,

    /// Check the order of events, and not the states
    #[arg(long)]
    no_data: bool,

    #[command(flatten)]
    logs: Logs,
}

impl Conform {
    pub fn run(&self, out: &mut impl Write) -> Result<(), Failure> {
        let model = AnyModel::from_document(&models::read(&self.model)?)?;
        let log = self.logs.read()?;
        let verdict = match self.no_data {
            true => model.check_order(&log),
            false => model.check(&log),
        };
        if let Err(Error::Departure(departure)) = &verdict {
            // A closed pipe must not change the exit status, which is the verdict.
            let _ = writeln!(out, "{departure}");
            return Err(Failure::Findings);
        }
        verdict?;
        Ok(writeln!(out, "Every trace conforms to the model.")?)
    }
}
