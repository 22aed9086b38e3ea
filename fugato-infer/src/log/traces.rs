//! Traces of events, with the states between them.

use std::collections::BTreeSet;
use std::fmt::{self, Debug};
use std::sync::Arc;

use super::report::{Line, LineCounts, ReadReport};
use super::topology::Topology;
use crate::error::{Error, excerpt, nearest};
use crate::state::State;

/// The most event types. There can be an invariant for every pair.
pub(crate) const MAX_TYPES: usize = 2048;

/// The index of an event type. Symbols are the alphabet of a machine.
pub(crate) type Symbol = u32;
pub(crate) type StateId = u32;

/// What some logs say: traces of events, and any states between them.
#[derive(Clone)]
pub struct Log {
    /// Sorted, so that nothing depends on the order of the traces' lines.
    pub(crate) types: Vec<String>,
    /// Each distinct state once.
    pub(crate) states: Vec<State>,
    /// In the order of their first lines. None is empty.
    pub(crate) traces: Vec<Trace>,
    pub(crate) files: Vec<String>,
    /// If there are vector clocks. Each trace then has causes before their effects.
    pub(crate) topology: Option<Topology>,
    /// The variables whose values the user allows in models and messages.
    pub(crate) kept: BTreeSet<String>,
    pub(crate) report: Arc<ReadReport>,
}

#[derive(Clone, Default)]
pub(crate) struct Trace {
    /// The state before the first event.
    pub initial: Option<Observation>,
    pub events: Vec<LogEvent>,
    /// The vector clock of each event, if there are any, end to end.
    pub clocks: Vec<u64>,
}

impl Trace {
    pub fn clock(&self, event: usize) -> &[u64] {
        let width = self.clocks.len() / self.events.len();
        &self.clocks[event * width..][..width]
    }

    /// Whether event `a` happens before event `b`, by their vector clocks.
    pub fn precedes(&self, a: usize, b: usize) -> bool {
        let (a, b) = (self.clock(a), self.clock(b));
        a != b && a.iter().zip(b).all(|(a, b)| a <= b)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct LogEvent {
    pub symbol: Symbol,
    pub line: Line,
    /// The state after it, which is the state before the next.
    pub after: Option<Observation>,
}

/// A state, and the line that showed it.
#[derive(Clone, Copy)]
pub(crate) struct Observation {
    pub state: StateId,
    pub line: Line,
}

impl Log {
    /// The number of traces.
    #[must_use]
    pub fn trace_count(&self) -> usize {
        self.traces.len()
    }

    /// The number of events in all traces.
    #[must_use]
    pub fn event_count(&self) -> usize {
        self.traces.iter().map(|trace| trace.events.len()).sum()
    }

    /// The event types, sorted. One that several processes have is named for each, as in
    /// `timeout@1`.
    #[must_use]
    pub fn event_types(&self) -> &[String] {
        &self.types
    }

    /// Each trace's events, with the state after each if the log shows it.
    pub fn traces(&self) -> impl Iterator<Item = impl Iterator<Item = (&str, Option<&State>)>> {
        let show =
            |event: &LogEvent| (&*self.types[event.symbol as usize], self.state(event.after));
        (self.traces.iter()).map(move |trace| trace.events.iter().map(show))
    }

    /// Whether its events have vector clocks. It then makes a [`Network`](crate::Network).
    #[must_use]
    pub fn is_distributed(&self) -> bool {
        self.topology.is_some()
    }

    /// Lets the values of a variable into the models of this log, and into messages. Otherwise
    /// a text gets in only if it looks like one of a few recurring choices, and the values of a
    /// variable that is named like a secret do not.
    ///
    /// # Errors
    ///
    /// If no state has the variable.
    pub fn keep_values(&mut self, variable: &str) -> Result<(), Error> {
        if self.states.iter().any(|it| it.get(variable).is_some()) {
            self.kept.insert(variable.into());
            return Ok(());
        }
        let names = self.states.iter().flat_map(State::iter).map(|it| it.0);
        let nearest = nearest(variable, BTreeSet::from_iter(names).into_iter());
        let hint = nearest.map(|it| format!("; the nearest is {}", excerpt(it)));
        let (variable, hint) = (excerpt(variable), hint.unwrap_or_default());
        Err(self.error(format!("no state has the variable {variable}{hint}")))
    }

    pub(crate) fn kept(&self) -> impl Iterator<Item = &str> {
        self.kept.iter().map(String::as_str)
    }

    /// The type of each event of each trace.
    pub(crate) fn symbols(&self) -> Vec<Vec<Symbol>> {
        let symbols = |trace: &Trace| trace.events.iter().map(|event| event.symbol).collect();
        self.traces.iter().map(symbols).collect()
    }

    pub(crate) fn state(&self, observation: Option<Observation>) -> Option<&State> {
        observation.map(|observation| &self.states[observation.state as usize])
    }

    /// An error about the log as a whole.
    pub(crate) fn error(&self, cause: impl fmt::Display) -> Error {
        Error::Log(format!("{}: {cause}", self.files.join(", ")))
    }

    pub(crate) fn require_topology(&self) -> Result<&Topology, Error> {
        (self.topology.as_ref()).ok_or_else(|| self.error("the events have no vector clocks"))
    }

    pub(crate) fn too_varied(&self) -> Error {
        let types = self.types.len();
        self.error(format!(
            "{types} event types in so many orders would need over 1 GiB"
        ))
    }

    /// The log of one process alone. It has a trace for each of this log's, even if empty.
    pub(crate) fn projection(&self, topology: &Topology, process: usize) -> Self {
        let own = topology.owners.iter().filter(|it| it.process == process);
        let mut types = Vec::from_iter(own.map(|owner| owner.name.clone()));
        types.sort_unstable();
        let local = |event: &LogEvent| {
            let owner = &topology.owners[event.symbol as usize];
            let symbol = types.binary_search(&owner.name).ok()? as Symbol;
            (owner.process == process).then_some(LogEvent { symbol, ..*event })
        };
        let trace = |trace: &Trace| {
            // A state before any event is that of the process whose event comes next.
            let first = trace.events.iter().min_by_key(|event| event.line);
            Trace {
                initial: first.and_then(local).and(trace.initial),
                events: trace.events.iter().filter_map(local).collect(),
                clocks: Vec::new(),
            }
        };
        Self {
            traces: self.traces.iter().map(trace).collect(),
            types,
            states: self.states.clone(),
            files: self.files.clone(),
            topology: None,
            kept: self.kept.clone(),
            report: self.report.clone(),
        }
    }

    /// Such as `server.log:12`.
    pub(crate) fn location(&self, line: Line) -> String {
        format!("{}:{}", self.files[line.file as usize], line.number)
    }

    /// The number of lines that [`ignore_unmatched`](crate::Format::ignore_unmatched) skipped.
    /// Blank and hidden lines do not count.
    #[must_use]
    pub fn skipped_count(&self) -> u64 {
        self.report.skipped()
    }

    /// Where the first skipped line is, and why it was skipped.
    #[must_use]
    pub fn first_skipped(&self) -> Option<&Error> {
        self.report.first_skipped.as_ref()
    }

    /// Fails if most lines of a file were skipped, since the rest say little about it.
    pub(crate) fn require_mostly_read(&self) -> Result<(), Error> {
        for (file, LineCounts { taken, skipped }) in self.files.iter().zip(&self.report.counts) {
            if skipped > taken {
                return Err(Error::Log(format!(
                    "{file}: {skipped} of {} lines were skipped, which is too many to judge the \
                     log; correct the format, or hide or filter out the lines that do not matter",
                    skipped + taken
                )));
            }
        }
        Ok(())
    }
}

impl Debug for Log {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Log")
            .field("traces", &self.trace_count())
            .field("events", &self.event_count())
            .finish_non_exhaustive()
    }
}
