//! `fugato tests`

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use clap::{ArgGroup, Args};
use fugato_infer::{AnyModel, ListedTest, Selection};

use crate::failure::Failure;
use crate::models;

#[derive(Args)]
#[command(group = ArgGroup::new("kind").args(["random", "tour", "predicted"]).required(true))]
pub struct Tests {
    /// A model that `infer` wrote
    #[arg(long, value_name = "FILE")]
    model: PathBuf,

    /// Print this many random walks
    #[arg(long, value_name = "N")]
    random: Option<usize>,

    /// Print tests that together take every edge
    #[arg(long)]
    tour: bool,

    /// Print up to this many paths that the logs never took, shortest first
    #[arg(long, value_name = "N")]
    predicted: Option<usize>,

    /// Add values that meet the constraints
    #[arg(long)]
    concrete: bool,

    /// The seed of walks and values [default: a random one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

impl Tests {
    pub fn run(&self, out: &mut impl Write) -> Result<(), Failure> {
        let model = AnyModel::from_document(&models::read(&self.model)?)?;
        let seed = self.seed.unwrap_or_else(models::random_seed);
        let note = format!("seed: {seed}");
        if io::stderr().is_terminal() && (self.concrete || self.random.is_some()) {
            let _ = writeln!(io::stderr(), "{note}");
        }
        (self.print(&model, seed, out)).map_err(|failure| failure.noting(&note))
    }

    fn print(&self, model: &AnyModel, seed: u64, out: &mut impl Write) -> Result<(), Failure> {
        let (selection, count) = match (self.random, self.predicted) {
            (Some(count), _) => (Selection::Random, count),
            (_, Some(count)) => (Selection::Predicted, count),
            _ => (Selection::Tour, usize::MAX),
        };
        let mut write = |test: ListedTest| -> Result<(), Failure> {
            serde_json::to_writer(&mut *out, &test).map_err(io::Error::from)?;
            writeln!(out)?;
            // The next may take a while to find.
            Ok(out.flush()?)
        };
        match self.concrete {
            true => {
                (model.concrete_tests(selection, seed)?.take(count)).try_for_each(|it| write(it?))
            }
            false => model
                .tests(selection, seed)?
                .take(count)
                .try_for_each(write),
        }
    }
}
