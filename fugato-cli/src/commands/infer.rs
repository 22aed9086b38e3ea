//! `fugato infer`

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use fugato_graph::Document;
use fugato_graph::document::Format;
use fugato_infer::{Inferred, Log, Network, NetworkOptions};

use crate::failure::Failure;
use crate::logs::Logs;
use crate::output::Output;

/// The most unestablished invariants to print.
const LISTED: usize = 50;

#[derive(Args)]
pub struct Infer {
    /// Write the model to this .json file instead of printing it
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Print the temporal invariants instead of the model
    #[arg(long)]
    invariants: bool,

    /// Let this variable's values into the model and its messages, though they may be secret
    #[arg(long, value_name = "VARIABLE")]
    keep_values: Vec<String>,

    /// With vector clocks: the most messages in a channel [default: what the traces need]
    #[arg(long, value_name = "N")]
    depth: Option<usize>,

    /// With vector clocks: keep apart vertices that differ in this many earlier events
    #[arg(long, value_name = "N")]
    history: Option<usize>,

    #[command(flatten)]
    logs: Logs,
}

impl Infer {
    pub fn run(&self, out: &mut impl Write) -> Result<(), Failure> {
        // The output is checked first, since reading the logs may take a while.
        let target = self.output.as_deref().map(|path| self.target(path));
        let target = target.transpose()?;
        let mut log = self.logs.read()?;
        for variable in &self.keep_values {
            log.keep_values(variable)?;
        }
        let mut summary = format!(
            "traces: {}, events: {}, event types: {}",
            log.trace_count(),
            log.event_count(),
            log.event_types().len()
        );
        if target.is_some() || !self.invariants {
            let (document, remark) = self.infer(&log)?;
            let vertices: usize = document.models.iter().map(|it| it.vertices.len()).sum();
            summary += &format!(", vertices: {vertices}{remark}");
            let json = document.to_json_pretty() + "\n";
            match &target {
                Some(target) => target.write(&json)?,
                None => out.write_all(json.as_bytes())?,
            }
        }
        if self.invariants {
            (log.invariants().iter()).try_for_each(|invariant| writeln!(out, "{invariant}"))?;
        }
        if io::stderr().is_terminal() {
            out.flush()?;
            let _ = writeln!(io::stderr(), "{summary}");
        }
        Ok(())
    }

    /// Only an inferred model is replaced. After `-o *.log`, the first log is the output and
    /// not an input, so a check of the inputs alone would let it be overwritten.
    fn target(&self, path: &Path) -> Result<Output, Failure> {
        let target = Output::new(path, |file| self.logs.include(file))?;
        let is_model = || Document::read(path).is_ok_and(|it| Inferred::is_in(&it));
        let cause = if !matches!(Format::of(path), Ok(Format::Json)) {
            "the name of a model ends in .json; leave out -o to print it instead"
        } else if !target.is_vacant() && !is_model() {
            "it holds something other than an inferred model; remove it, or give another name"
        } else {
            return Ok(target);
        };
        Err(Failure::Usage(format!("-o {}: {cause}", path.display())))
    }

    /// The model, and more for the summary.
    fn infer(&self, log: &Log) -> Result<(Document, String), Failure> {
        if !log.is_distributed() {
            if self.depth.or(self.history).is_some() {
                let cause = "--depth and --history need vector clocks";
                return Err(Failure::Usage(cause.into()));
            }
            let model = Inferred::new(log)?;
            let remark = format!(", edges: {}", model.edge_count());
            return Ok((model.to_document(), remark));
        }
        let mut options = NetworkOptions::default();
        (options.depth, options.history) = (self.depth, self.history);
        let network = Network::with(log, options)?;
        let unestablished = network.unestablished();
        // This is printed even without a terminal, since the model promises less than usual.
        for invariant in unestablished.iter().take(LISTED) {
            let _ = writeln!(io::stderr(), "not established: {invariant}");
        }
        if let Some(more @ 1..) = unestablished.len().checked_sub(LISTED) {
            let _ = writeln!(io::stderr(), "and {more} more, which the model lists");
        }
        let (processes, depth) = (network.processes().len(), network.depth());
        let remark = format!(", processes: {processes}, channel depth: {depth}");
        Ok((network.to_document(), remark))
    }
}
