//! `fugato source`

use std::io::Write;
use std::path::PathBuf;

use clap::{ArgAction, Args};
use fugato_graph::document::{Template, read_text};

use crate::failure::Failure;
use crate::models::Blocked;

#[derive(Args)]
pub struct Source {
    /// The model file, and a template; without one, the output is a Rust test
    #[arg(short, long, value_names = ["MODEL", "TEMPLATE"], required = true)]
    #[arg(num_args = 1..=2, action = ArgAction::Set)]
    input: Vec<PathBuf>,

    #[command(flatten)]
    blocked: Blocked,
}

impl Source {
    pub fn run(&self, out: &mut impl Write) -> Result<(), Failure> {
        let model = &self.input[0];
        let document = self.blocked.read(model)?;
        let text = match self.input.get(1) {
            Some(path) => {
                Template::parse(&read_text(path)?, &path.to_string_lossy())?.expand(&document)
            }
            None => document.to_rust(&model.to_string_lossy()),
        };
        Ok(out.write_all(text.as_bytes())?)
    }
}
