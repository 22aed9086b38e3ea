//! `fugato offline`

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};
use fugato_graph::{Element, Error, Graph, Walker};

use crate::failure::Failure;
use crate::models::{self, Blocked, Models};
use crate::saved_walk::SavedWalk;
use crate::steps::{Detail, StepFormat, forward_printed};

#[derive(Args)]
#[command(group = ArgGroup::new("input").args([Models::ID, "gw"]).required(true))]
pub struct Offline {
    #[command(flatten)]
    models: Models,

    /// A model file to walk by its own generators; lines show the state after each step
    #[arg(short, long, alias = "gw3", value_name = "FILE")]
    gw: Option<PathBuf>,

    /// Repeat a walk; 0 leaves the choice to the file, or else to chance
    #[arg(short = 'd', long, default_value_t = 0, allow_negative_numbers = true)]
    seed: i64,

    /// Start at the vertex or edge of this name
    #[arg(short = 'e', long, value_name = "NAME")]
    start_element: Option<String>,

    /// Meet the stop conditions with as many walks from the start as it takes
    #[arg(long)]
    suite: bool,

    /// Take again the steps that `offline --verbose` printed
    #[arg(long, value_name = "FILE", conflicts_with = "suite")]
    replay: Option<PathBuf>,

    #[command(flatten)]
    detail: Detail,

    #[command(flatten)]
    blocked: Blocked,
}

impl Offline {
    pub fn run(&self, out: &mut impl Write) -> Result<(), Failure> {
        let documents = match &self.gw {
            Some(path) => vec![models::read(path)?],
            None => self.models.read()?,
        };
        let graph = Graph::new(
            &documents,
            &self.blocked.starting_at(self.start_element.as_deref()),
        )?;

        let seed = models::seed(self.seed, Some(&graph)).unwrap_or_else(models::random_seed);
        let note = format!("seed: {}", seed.cast_signed());

        let mut printer = Printer {
            format: StepFormat::new(&graph, self.detail),
            after: self.gw.is_some(),
            line: String::new(),
            out,
        };
        // The seed comes first, since an endless walk is ended by a signal.
        if io::stderr().is_terminal() {
            let _ = writeln!(io::stderr(), "{note}");
        }
        let outcome = match &self.replay {
            Some(path) => replay(&graph, seed, path, &mut printer),
            None if self.suite => suite(&graph, seed, &mut printer),
            None => single(&graph, seed, &mut printer),
        };
        outcome.map_err(|failure| failure.noting(&note))
    }
}

fn single(graph: &Graph, seed: u64, printer: &mut Printer<impl Write>) -> Result<(), Failure> {
    let explain = |error| match error {
        Error::OutOfReach { .. } => Failure::from(error)
            .noting("`offline --suite` may take several walks, each from the start"),
        _ => error.into(),
    };
    printer.walk(graph.walker(seed).map_err(explain)?, None, explain)
}

fn suite(graph: &Graph, seed: u64, printer: &mut Printer<impl Write>) -> Result<(), Failure> {
    for (number, route) in (1..).zip(graph.suite_for_generators(seed)?) {
        printer.walk(route.walker()?, Some(number), Failure::from)?;
    }
    Ok(())
}

fn replay(
    graph: &Graph,
    seed: u64,
    path: &Path,
    printer: &mut Printer<impl Write>,
) -> Result<(), Failure> {
    let saved = SavedWalk::read(path)?;
    let mut replayer = saved.replayer(graph, seed)?;
    for step in saved.steps(graph) {
        let step = step?;
        replayer.replay(&step, |walker, element| {
            printer.take_step(walker, element, step.walk)
        })?;
        printer.print()?;
    }
    Ok(())
}

struct Printer<W> {
    format: StepFormat,
    /// Whether a line shows the state after its step, rather than before.
    after: bool,
    line: String,
    out: W,
}

impl<W: Write> Printer<W> {
    fn walk(
        &mut self,
        mut walker: Walker<'_>,
        number: Option<u64>,
        explain: impl Fn(Error) -> Failure,
    ) -> Result<(), Failure> {
        forward_printed(&walker);
        if self.after {
            while let Some(element) = walker.next().transpose().map_err(&explain)? {
                forward_printed(&walker);
                self.compose(&walker, element, number);
                self.print()?;
            }
        } else {
            while let Some(element) = walker.peek().map_err(&explain)? {
                self.compose(&walker, element, number);
                self.print()?;
                walker.next().transpose().map_err(&explain)?;
                forward_printed(&walker);
            }
        }
        Ok(())
    }

    /// Takes a step if it is legal, and composes its line.
    fn take_step<'g>(
        &mut self,
        walker: &mut Walker<'g>,
        element: Element<'g>,
        number: Option<u64>,
    ) -> Result<(), Error> {
        if !self.after {
            self.compose(walker, element, number);
        }
        // The first step that is taken brings with it what the models' own actions printed.
        let set_up = walker
            .current()
            .is_none()
            .then(|| walker.printed().to_owned());
        walker.take_step(element)?;
        if let Some(set_up) = set_up {
            let _ = io::stderr().write_all(set_up.as_bytes());
        }
        forward_printed(walker);
        if self.after {
            self.compose(walker, element, number);
        }
        Ok(())
    }

    fn compose(&mut self, walker: &Walker<'_>, element: Element<'_>, walk: Option<u64>) {
        self.line.clear();
        self.line.push('{');
        self.format.members(walker, element, &mut self.line);
        if let Some(number) = walk {
            self.line += &format!(",\"walk\":{number}");
        }
        self.line += "}\n";
    }

    fn print(&mut self) -> io::Result<()> {
        self.out.write_all(self.line.as_bytes())
    }
}
