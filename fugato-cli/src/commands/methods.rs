//! `fugato methods`

use std::io::Write;

use clap::Args;
use fugato_graph::document;

use crate::failure::Failure;
use crate::models::Files;

#[derive(Args)]
pub struct Methods {
    #[command(flatten)]
    files: Files,
}

impl Methods {
    pub fn run(&self, out: &mut impl Write) -> Result<(), Failure> {
        for name in document::methods(&self.files.read()?) {
            writeln!(out, "{name}")?;
        }
        Ok(())
    }
}
