//! `fugato conform`

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use fugato_infer::Error;

use crate::failure::Failure;
use crate::inferred::Learned;
use crate::logs::Logs;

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
        let model = Learned::load(&self.model)?;
        let log = self.logs.read()?;
        let verdict = match (model, self.no_data) {
            (Learned::One(model), true) => model.check_order(&log),
            (Learned::One(model), false) => model.check(&log),
            (Learned::Several(network), true) => network.check_order(&log),
            (Learned::Several(network), false) => network.check(&log),
        };
        if let Err(Error::Departure(departure)) = &verdict {
            // The status is the verdict, whether or not anyone reads it.
            let _ = writeln!(out, "{departure}");
            return Err(Failure::Findings);
        }
        verdict?;
        Ok(writeln!(out, "Every trace conforms to the model.")?)
    }
}
