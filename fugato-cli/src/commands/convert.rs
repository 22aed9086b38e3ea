//! `fugato convert`

use std::io::Write;
use std::path::PathBuf;

use clap::{Args, ValueEnum};

use crate::failure::Failure;
use crate::models::Blocked;

#[derive(Args)]
pub struct Convert {
    /// The model file
    #[arg(short, long, value_name = "FILE")]
    input: PathBuf,

    /// What to print
    #[arg(short, long, ignore_case = true, default_value = "json")]
    format: Format,

    #[command(flatten)]
    blocked: Blocked,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Json,
    Dot,
    Mermaid,
}

impl Convert {
    pub fn run(&self, out: &mut impl Write) -> Result<(), Failure> {
        let document = self.blocked.read(&self.input)?;
        let text = match self.format {
            Format::Json => document.to_json() + "\n",
            Format::Dot => document.to_dot(),
            Format::Mermaid => document.to_mermaid(),
        };
        Ok(out.write_all(text.as_bytes())?)
    }
}
