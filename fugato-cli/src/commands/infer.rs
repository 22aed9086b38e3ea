//! `fugato infer`

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use clap::Args;
use fugato_infer::Inferred;

use crate::failure::Failure;
use crate::logs::Logs;
use crate::output::Output;

#[derive(Args)]
pub struct Infer {
    /// Write the model to this file instead of printing it
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Print the temporal invariants instead of the model
    #[arg(long)]
    invariants: bool,

    #[command(flatten)]
    logs: Logs,
}

impl Infer {
    pub fn run(&self, out: &mut impl Write) -> Result<(), Failure> {
        // First, since the logs may take a while.
        let target = self
            .output
            .as_deref()
            .map(|path| Output::new(path, |file| self.logs.include(file)))
            .transpose()?;
        let log = self.logs.read()?;
        let mut summary = format!(
            "traces: {}, events: {}, event types: {}",
            log.trace_count(),
            log.event_count(),
            log.event_types().len()
        );
        if target.is_some() || !self.invariants {
            let model = Inferred::new(&log)?;
            let (vertices, edges) = (model.vertex_count(), model.edge_count());
            summary += &format!(", vertices: {vertices}, edges: {edges}");
            let json = model.to_document().to_json_pretty() + "\n";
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
}
