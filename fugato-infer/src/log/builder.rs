//! Puts a log together, event by event.

use std::fmt::{self, Debug};

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use super::report::Line;
use super::traces::{Log, LogEvent, MAX_TYPES, Observation, StateId, Symbol, Trace};
use crate::credentials::mask;
use crate::error::Error;
use crate::state::State;

/// Makes a [`Log`] from calls, for a program that watches a system itself.
#[derive(Default)]
pub struct LogBuilder {
    types: IndexSet<String, FxBuildHasher>,
    states: IndexSet<State, FxBuildHasher>,
    pub(crate) traces: IndexMap<String, Trace, FxBuildHasher>,
    pub(crate) files: Vec<String>,
    /// Where the next event or state is from. Calls count as lines.
    pub(crate) line: Line,
}

impl LogBuilder {
    /// An empty log.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an event to the end of a trace. Credentials in its name become `***`.
    ///
    /// # Errors
    ///
    /// If it makes more than 2,048 event types.
    pub fn event(&mut self, trace: &str, event: &str) -> Result<(), Error> {
        self.line.number += 1;
        self.add_event(trace, event).map(drop)
    }

    /// Adds the state after a trace's latest event, or before its first.
    ///
    /// # Errors
    ///
    /// If there is one already.
    pub fn state(&mut self, trace: &str, state: State) -> Result<(), Error> {
        self.line.number += 1;
        let state = self.intern(state);
        self.add_state(trace, state)
    }

    pub(crate) fn error(&self, cause: impl fmt::Display) -> Error {
        let Line { file, number } = self.line;
        let file = self.files.get(file as usize).map_or(NO_FILE, |it| it);
        Error::Log(format!("{file}:{number}: {cause}"))
    }

    fn trace(&mut self, name: &str) -> usize {
        let known = self.traces.get_index_of(name);
        known.unwrap_or_else(|| self.traces.insert_full(name.into(), Trace::default()).0)
    }

    /// Returns the index of the trace.
    pub(crate) fn add_event(&mut self, trace: &str, event: &str) -> Result<usize, Error> {
        let known = self.types.get_index_of(event);
        let symbol = known.unwrap_or_else(|| self.types.insert_full(mask(event).into()).0);
        if symbol >= MAX_TYPES {
            return Err(self.error(format_args!(
                "{:?} makes over {MAX_TYPES} event types; do they hold an id or a time?",
                mask(event)
            )));
        }
        let trace = self.trace(trace);
        self.traces[trace].events.push(LogEvent {
            symbol: symbol as Symbol,
            line: self.line,
            after: None,
        });
        Ok(trace)
    }

    pub(crate) fn intern(&mut self, state: State) -> StateId {
        self.states.insert_full(state).0 as StateId
    }

    pub(crate) fn add_state(&mut self, trace: &str, state: StateId) -> Result<(), Error> {
        let (trace, line) = (self.trace(trace), self.line);
        let trace = &mut self.traces[trace];
        let slot = (trace.events.last_mut()).map_or(&mut trace.initial, |it| &mut it.after);
        if let Some(first) = *slot {
            let first = first.line.number;
            return Err(self.error(format_args!(
                "two states in a row in one trace; the first is on line {first}"
            )));
        }
        *slot = Some(Observation { state, line });
        Ok(())
    }

    /// The log.
    ///
    /// # Errors
    ///
    /// If there are no events.
    pub fn finish(mut self) -> Result<Log, Error> {
        if self.files.is_empty() {
            self.files.push(NO_FILE.into());
        }
        if self.types.is_empty() {
            let files = self.files.join(", ");
            return Err(Error::Log(format!("{files}: there are no events")));
        }
        let mut types = Vec::from_iter(self.types.iter().cloned());
        types.sort_unstable();
        let rank = |name| types.partition_point(|other| other < name) as Symbol;
        let ranks = Vec::from_iter(self.types.iter().map(rank));
        let mut traces = Vec::from_iter(self.traces.into_values());
        traces.retain(|trace| !trace.events.is_empty());
        for event in traces.iter_mut().flat_map(|trace| &mut trace.events) {
            event.symbol = ranks[event.symbol as usize];
        }
        Ok(Log {
            traces,
            states: self.states.into_iter().collect(),
            files: self.files,
            topology: None,
            kept: Default::default(),
            report: Default::default(),
            types,
        })
    }
}

/// What messages call a log that came from no file.
const NO_FILE: &str = "log";

impl Debug for LogBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LogBuilder").finish_non_exhaustive()
    }
}
