//! `fugato view`

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args, value_parser};
use fugato_graph::{Document, Graph};
use same_file::is_same_file;

use crate::failure::Failure;
use crate::models::{self, Blocked};
use crate::output::Output;
use crate::saved_walk::SavedWalk;
use crate::view::{self, ShownWalk};

/// How every page of ours begins, by which `-o` tells it from other HTML.
const PAGE_START: &str = "<!DOCTYPE html><html lang=\"en\"><head><meta charset=\"utf-8\">\
    <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; \
    style-src 'unsafe-inline'; script-src 'sha256-";

#[derive(Args)]
#[command(group = ArgGroup::new("walked").args(["walk", "generator"]))]
pub struct View {
    /// The model files
    #[arg(value_name = "MODEL", required = true)]
    models: Vec<PathBuf>,

    /// Write the page to this file instead of printing it
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Lay the models out even if their vertices have coordinates
    #[arg(long)]
    layout: bool,

    /// Show the steps that `offline --verbose` printed
    #[arg(long, value_name = "FILE")]
    walk: Option<PathBuf>,

    /// Show a walk by this generator, such as 'postman(edge_coverage(100))'
    #[arg(long)]
    generator: Option<String>,

    /// Repeat a walk; 0 leaves the choice to the file, or else to chance
    #[arg(short = 'd', long, default_value_t = 0, allow_negative_numbers = true)]
    #[arg(requires = "walked")]
    seed: i64,

    /// Cut the walk off after this many steps, at most 100000
    #[arg(long, value_name = "N", default_value_t = 10_000, requires = "walked")]
    #[arg(value_parser = value_parser!(u32).range(1..=100_000))]
    steps: u32,

    /// Start the walk at the vertex or edge of this name
    #[arg(short = 'e', long, value_name = "NAME", requires = "walked")]
    start_element: Option<String>,

    #[command(flatten)]
    blocked: Blocked,
}

impl View {
    pub fn run(&self, out: &mut impl Write) -> Result<(), Failure> {
        let target = self.output.as_deref().map(|path| self.target(path));
        let target = target.transpose()?;
        let documents = self.models.iter().map(|path| self.read(path));
        let mut documents = documents.collect::<Result<Vec<_>, _>>()?;
        view::number(&mut documents)?;
        let is_walked = self.walk.is_some() || self.generator.is_some();
        let shown = is_walked.then(|| self.shown_walk(&documents)).transpose()?;
        let page = view::page(&documents, shown.as_ref(), self.layout)?;
        match target {
            Some(target) => target.write(&page),
            None => Ok(out.write_all(page.as_bytes())?),
        }
    }

    /// `-o *.json` names a model that is no input, so only a page is replaced.
    fn target(&self, path: &Path) -> Result<Output, Failure> {
        let is_input = |file: &Path| {
            // Opening a named pipe would consume its data.
            let mut inputs = self.models.iter().chain(&self.walk);
            inputs.any(|input| input.is_file() && is_same_file(input, file).unwrap_or(false))
        };
        let target = Output::new(path, is_input)?;
        let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
        let cause = if target.is_vacant() {
            return Ok(target);
        } else if ending != "html" && ending != "htm" {
            "it exists and is not named .html; remove it, or give another name"
        } else if !target.starts_with(PAGE_START) {
            "it holds something other than a page of `view`; remove it, or give another name"
        } else {
            return Ok(target);
        };
        Err(Failure::Usage(format!("-o {}: {cause}", path.display())))
    }

    fn read(&self, path: &Path) -> Result<Document, Failure> {
        let document = models::read(path)?;
        Ok(match &self.generator {
            Some(generator) => document.with_generator(generator),
            None => document,
        })
    }

    /// The only part of a picture that runs scripts.
    fn shown_walk(&self, documents: &[Document]) -> Result<ShownWalk, Failure> {
        let options = self.blocked.starting_at(self.start_element.as_deref());
        let graph = Graph::new(documents, &options)?;
        let seed = models::seed(self.seed, Some(&graph)).unwrap_or_else(models::random_seed);
        let mut shown = ShownWalk::new(&graph, self.steps as usize);
        let note = format!("seed: {}", seed.cast_signed());
        let outcome = match &self.walk {
            Some(path) => {
                shown.origin = view::file_name(&path.to_string_lossy());
                replay(&graph, seed, path, &mut shown)
            }
            None => {
                shown.origin = format!("{}, {note}", self.generator.as_deref().unwrap_or(""));
                generate(&graph, seed, &mut shown)
            }
        };
        outcome.map_err(|failure| failure.noting(&note))?;
        Ok(shown)
    }
}

fn generate(graph: &Graph, seed: u64, shown: &mut ShownWalk) -> Result<(), Failure> {
    let mut walker = graph.walker(seed)?;
    while let Some(element) = walker.peek()? {
        if shown.cut_if_full() {
            break;
        }
        walker.step()?;
        shown.push(&walker, element, None);
    }
    Ok(())
}

fn replay(graph: &Graph, seed: u64, path: &Path, shown: &mut ShownWalk) -> Result<(), Failure> {
    let saved = SavedWalk::read(path)?;
    let mut replayer = saved.replayer(graph, seed)?;
    for step in saved.steps(graph) {
        if shown.cut_if_full() {
            break;
        }
        let step = step?;
        replayer.replay(&step, |walker, element| {
            walker.take_step(element)?;
            shown.push(walker, element, step.walk);
            Ok(())
        })?;
    }
    Ok(())
}
