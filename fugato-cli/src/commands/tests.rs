//! `fugato tests`

use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use clap::{ArgGroup, Args};
use fugato_infer::{
    Action, Commands, Error, Event, Inferred, Interleaving, Invariant, Network, State, Test,
};
use serde::Serialize;

use crate::failure::Failure;
use crate::inferred::Learned;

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
        let bare = |test: Test| Ok(bare(test.steps().map(|it| step(None, it.0, it.1))));
        let concrete = |case: Result<Commands<Event>, Error>| {
            case.map(|case| Line {
                events: case.iter().map(|event| valued(None, event)).collect(),
                initial: Some(serde_json::json!(case.initial_state().values())),
            })
        };
        match (self.random, self.predicted, self.concrete) {
            (Some(_), _, false) => self.print(model.random(seed).map(bare), out),
            (Some(_), _, true) => self.print(model.concrete_random(seed).map(concrete), out),
            (_, Some(_), false) => self.print(model.predicted().map(bare), out),
            (_, Some(_), true) => self.print(model.concrete_predicted(seed).map(concrete), out),
            (.., false) => self.print(model.tour()?.into_iter().map(bare), out),
            (.., true) => self.print(
                model.concrete_tour(seed)?.into_iter().map(Ok).map(concrete),
                out,
            ),
        }
    }

    fn of_network(
        &self,
        network: &Network,
        seed: u64,
        out: &mut impl Write,
    ) -> Result<(), Failure> {
        let bare =
            |test: Interleaving| Ok(bare(test.steps().map(|it| step(Some(it.0), it.1, it.2))));
        let concrete = |case: Result<Commands<Action>, Error>| {
            let case = case?;
            let values = |(name, _)| Some((name, case.initial_state().stage(name)?.values()));
            let initial = BTreeMap::from_iter(network.processes().filter_map(values));
            let events = case.iter().map(|it| valued(Some(it.process()), it.event()));
            Ok(Line {
                events: events.collect(),
                initial: Some(serde_json::json!(initial)),
            })
        };
        match (self.random, self.predicted, self.concrete) {
            (Some(_), _, false) => self.print(network.random(seed)?.map(bare), out),
            (Some(_), _, true) => self.print(network.concrete_random(seed)?.map(concrete), out),
            (_, Some(_), false) => self.print(network.predicted()?.map(bare), out),
            (_, Some(_), true) => self.print(network.concrete_predicted(seed)?.map(concrete), out),
            (.., false) => self.print(network.tour()?.into_iter().map(bare), out),
            (.., true) => self.print(
                network
                    .concrete_tour(seed)?
                    .into_iter()
                    .map(Ok)
                    .map(concrete),
                out,
            ),
        }
    }

    fn print(
        &self,
        lines: impl Iterator<Item = Result<Line, Error>>,
        out: &mut impl Write,
    ) -> Result<(), Failure> {
        for line in lines.take(self.random.or(self.predicted).unwrap_or(usize::MAX)) {
            serde_json::to_writer(&mut *out, &line?).map_err(io::Error::from)?;
            writeln!(out)?;
            // The next may take a while to find.
            out.flush()?;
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
