//! `fugato requirements`

use std::io::Write;

use clap::Args;
use fugato_graph::document;

use crate::failure::Failure;
use crate::models::Files;

#[derive(Args)]
pub struct Requirements {
    #[command(flatten)]
    files: Files,
}

impl Requirements {
    pub fn run(&self, out: &mut impl Write) -> Result<(), Failure> {
        for tag in document::requirements(&self.files.read()?) {
            writeln!(out, "{tag}")?;
        }
        Ok(())
    }
}
