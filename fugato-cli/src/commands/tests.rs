//! `fugato tests`

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use clap::{ArgGroup, Args};
use fugato_infer::{Error, Event, Inferred, Invariant, State, Test};
use serde::Serialize;

use crate::failure::Failure;

/// How many tests in a row may have no values before the search ends.
const MAX_SKIPPED: usize = 1000;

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

#[derive(Serialize)]
struct Line<'a> {
    events: Vec<Step<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    initial: Option<&'a State>,
}

#[derive(Serialize)]
struct Step<'a> {
    event: &'a str,
    constraints: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    values: Option<&'a State>,
}

impl Tests {
    pub fn run(&self, out: &mut impl Write) -> Result<(), Failure> {
        let model = Inferred::load(&self.model)?;
        let seed = self.seed.unwrap_or_else(|| fastrand::u64(..));
        let note = format!("seed: {seed}");
        if io::stderr().is_terminal() && (self.concrete || self.random.is_some()) {
            let _ = writeln!(io::stderr(), "{note}");
        }
        (self.generate(&model, seed, out)).map_err(|failure| failure.noting(&note))
    }

    fn generate(&self, model: &Inferred, seed: u64, out: &mut impl Write) -> Result<(), Failure> {
        match (self.random, self.predicted) {
            (Some(count), _) => self.print_some(model.random(seed), count, seed, out),
            (_, Some(count)) => self.print_some(model.predicted(), count, seed, out),
            _ if self.concrete => (model.concrete_tour(seed)?.iter())
                .try_for_each(|it| print_concrete(it.initial_state().values(), it.as_slice(), out)),
            _ => (model.tour()?.iter()).try_for_each(|test| print_abstract(test, out)),
        }
    }

    fn print_some(
        &self,
        mut tests: impl Iterator<Item = Test>,
        count: usize,
        seed: u64,
        out: &mut impl Write,
    ) -> Result<(), Failure> {
        if !self.concrete {
            return tests
                .take(count)
                .try_for_each(|test| print_abstract(&test, out));
        }
        let mut seeds = fastrand::Rng::with_seed(seed);
        let (mut printed, mut skipped) = (0, 0);
        while printed < count
            && let Some(test) = tests.next()
        {
            match test.concrete(seeds.u64(..)) {
                Ok(test) => {
                    print_concrete(test.initial_state().values(), test.as_slice(), out)?;
                    (printed, skipped) = (printed + 1, 0);
                }
                Err(Error::Unsatisfiable(_)) if skipped + 1 < MAX_SKIPPED => skipped += 1,
                Err(Error::Unsatisfiable(cause)) => {
                    return Err(Failure::Model(format!(
                        "no values were found for {MAX_SKIPPED} tests in a row; the last: {cause}"
                    )));
                }
                Err(other) => return Err(other.into()),
            }
        }
        Ok(())
    }
}

fn step<'a>(event: &'a str, constraints: &[Invariant], values: Option<&'a State>) -> Step<'a> {
    Step {
        event,
        constraints: constraints.iter().map(Invariant::to_string).collect(),
        values,
    }
}

fn print_abstract(test: &Test, out: &mut impl Write) -> Result<(), Failure> {
    let steps = test
        .steps()
        .map(|(event, constraints)| step(event, constraints, None));
    print(None, steps.collect(), out)
}

fn print_concrete(initial: &State, events: &[Event], out: &mut impl Write) -> Result<(), Failure> {
    let steps = events
        .iter()
        .map(|it| step(it.name(), it.constraints(), Some(it.values())));
    print(Some(initial), steps.collect(), out)
}

fn print(initial: Option<&State>, events: Vec<Step>, out: &mut impl Write) -> Result<(), Failure> {
    serde_json::to_writer(&mut *out, &Line { events, initial }).map_err(io::Error::from)?;
    writeln!(out)?;
    // The next may take a while to find.
    Ok(out.flush()?)
}
