//! `fugato tests`

use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use clap::{ArgGroup, Args};
use fugato_infer::{Error, Event, Inferred, Interleaving, Invariant, Network, State, Test};
use serde::Serialize;

use crate::failure::Failure;
use crate::inferred::Learned;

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
struct Line {
    events: Vec<Step>,
    /// A state, or one for each process.
    #[serde(skip_serializing_if = "Option::is_none")]
    initial: Option<serde_json::Value>,
}

#[derive(Serialize)]
struct Step {
    #[serde(skip_serializing_if = "Option::is_none")]
    process: Option<String>,
    event: String,
    constraints: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    values: Option<State>,
}

impl Tests {
    pub fn run(&self, out: &mut impl Write) -> Result<(), Failure> {
        let model = Learned::load(&self.model)?;
        let seed = self.seed.unwrap_or_else(|| fastrand::u64(..));
        let note = format!("seed: {seed}");
        if io::stderr().is_terminal() && (self.concrete || self.random.is_some()) {
            let _ = writeln!(io::stderr(), "{note}");
        }
        let outcome = match &model {
            Learned::One(model) => self.of_model(model, seed, out),
            Learned::Several(network) => self.of_network(network, seed, out),
        };
        outcome.map_err(|failure| failure.noting(&note))
    }

    fn of_model(&self, model: &Inferred, seed: u64, out: &mut impl Write) -> Result<(), Failure> {
        let concrete = |initial: &State, events: &[Event]| Line {
            events: events.iter().map(|event| valued(None, event)).collect(),
            initial: Some(serde_json::json!(initial)),
        };
        let line = |test: Test, seed| match self.concrete {
            true => {
                (test.concrete(seed)).map(|it| concrete(it.initial_state().values(), it.as_slice()))
            }
            false => Ok(bare(test.steps().map(|it| step(None, it.0, it.1)))),
        };
        match (self.random, self.predicted) {
            (Some(_), _) => self.print_some(model.random(seed), line, seed, out),
            (_, Some(_)) => self.print_some(model.predicted(), line, seed, out),
            _ if self.concrete => (model.concrete_tour(seed)?.iter()).try_for_each(|it| {
                print(&concrete(it.initial_state().values(), it.as_slice()), out)
            }),
            _ => self.print_some(model.tour()?.into_iter(), line, seed, out),
        }
    }

    fn of_network(
        &self,
        network: &Network,
        seed: u64,
        out: &mut impl Write,
    ) -> Result<(), Failure> {
        let line = |test: Interleaving, seed| {
            if !self.concrete {
                return Ok(bare(test.steps().map(|it| step(Some(it.0), it.1, it.2))));
            }
            let case = test.concrete(seed)?;
            let values = |(name, _)| Some((name, case.initial_state().stage(name)?.values()));
            let initial = BTreeMap::from_iter(network.processes().filter_map(values));
            Ok(Line {
                events: case
                    .iter()
                    .map(|it| valued(Some(it.process()), it.event()))
                    .collect(),
                initial: Some(serde_json::json!(initial)),
            })
        };
        match (self.random, self.predicted) {
            (Some(_), _) => self.print_some(network.random(seed)?, line, seed, out),
            (_, Some(_)) => self.print_some(network.predicted()?, line, seed, out),
            _ => self.print_some(network.tour()?.into_iter(), line, seed, out),
        }
    }

    /// Skips tests that have no values, unless they belong to a tour.
    fn print_some<T>(
        &self,
        mut tests: impl Iterator<Item = T>,
        line: impl Fn(T, u64) -> Result<Line, Error>,
        seed: u64,
        out: &mut impl Write,
    ) -> Result<(), Failure> {
        let mut seeds = fastrand::Rng::with_seed(seed);
        let (mut wanted, mut skipped) = (self.random.or(self.predicted).unwrap_or(usize::MAX), 0);
        while wanted > 0
            && let Some(test) = tests.next()
        {
            match line(test, seeds.u64(..)) {
                Ok(line) => {
                    print(&line, out)?;
                    (wanted, skipped) = (wanted - 1, 0);
                }
                Err(Error::Unsatisfiable(cause)) if !self.tour => {
                    skipped += 1;
                    if skipped == MAX_SKIPPED {
                        return Err(Failure::Model(format!(
                            "no values were found for {MAX_SKIPPED} tests in a row; the last: {cause}"
                        )));
                    }
                }
                Err(other) => return Err(other.into()),
            }
        }
        Ok(())
    }
}

fn step(process: Option<&str>, event: &str, constraints: &[Invariant]) -> Step {
    Step {
        process: process.map(str::to_owned),
        event: event.to_owned(),
        constraints: constraints.iter().map(Invariant::to_string).collect(),
        values: None,
    }
}

fn valued(process: Option<&str>, event: &Event) -> Step {
    Step {
        values: Some(event.values().clone()),
        ..step(process, event.name(), event.constraints())
    }
}

fn bare(steps: impl Iterator<Item = Step>) -> Line {
    let (events, initial) = (steps.collect(), None);
    Line { events, initial }
}

fn print(line: &Line, out: &mut impl Write) -> Result<(), Failure> {
    serde_json::to_writer(&mut *out, line).map_err(io::Error::from)?;
    writeln!(out)?;
    // The next may take a while to find.
    Ok(out.flush()?)
}
