//! Traces of events, with the states between them.

use std::fmt::{self, Debug};

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use crate::clocks::Topology;
use crate::{Error, State};

/// The most event types. There can be an invariant for every pair.
pub(crate) const MAX_TYPES: usize = 2048;

pub(crate) type TypeId = u32;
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
}

#[derive(Clone, Default)]
pub(crate) struct Trace {
    /// The state before the first event.
    pub initial: Option<Sighting>,
    pub events: Vec<Event>,
    /// The vector clock of each event, if there are any, end to end.
    pub clocks: Vec<u64>,
}

#[derive(Clone, Copy)]
pub(crate) struct Event {
    pub kind: TypeId,
    pub line: Line,
    /// The state after it, which is the state before the next.
    pub after: Option<Sighting>,
}

#[derive(Clone, Copy)]
pub(crate) struct Sighting {
    pub state: StateId,
    pub line: Line,
}

/// A file's index, and a line's number in it from 1.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Line {
    pub file: u32,
    pub number: u32,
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
        let show = |event: &Event| (&*self.types[event.kind as usize], self.state(event.after));
        (self.traces.iter()).map(move |trace| trace.events.iter().map(show))
    }

    /// The type of each event of each trace.
    pub(crate) fn kinds(&self) -> Vec<Vec<TypeId>> {
        let kinds = |trace: &Trace| trace.events.iter().map(|event| event.kind).collect();
        self.traces.iter().map(kinds).collect()
    }

    pub(crate) fn state(&self, sighting: Option<Sighting>) -> Option<&State> {
        sighting.map(|sighting| &self.states[sighting.state as usize])
    }

    /// About the whole of it.
    pub(crate) fn error(&self, cause: impl fmt::Display) -> Error {
        Error::Log(format!("{}: {cause}", self.files.join(", ")))
    }

    pub(crate) fn too_varied(&self) -> Error {
        let types = self.types.len();
        self.error(format!(
            "{types} event types in so many orders would need over 1 GiB"
        ))
    }

    /// Such as `server.log:12`.
    pub(crate) fn place(&self, line: Line) -> String {
        format!("{}:{}", self.files[line.file as usize], line.number)
    }
}

impl Debug for Log {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Log");
        fields.field("traces", &self.trace_count());
        fields
            .field("events", &self.event_count())
            .finish_non_exhaustive()
    }
}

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

    /// Adds an event to the end of a trace.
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
        let file = self.files.get(self.line.file as usize);
        Error::Log(format!(
            "{}:{}: {cause}",
            file.map_or(CALLS, |it| it),
            self.line.number
        ))
    }

    fn trace(&mut self, name: &str) -> usize {
        let known = self.traces.get_index_of(name);
        known.unwrap_or_else(|| self.traces.insert_full(name.into(), Trace::default()).0)
    }

    /// Returns the index of the trace.
    pub(crate) fn add_event(&mut self, trace: &str, event: &str) -> Result<usize, Error> {
        let known = self.types.get_index_of(event);
        let kind = known.unwrap_or_else(|| self.types.insert_full(event.into()).0);
        if kind >= MAX_TYPES {
            return Err(self.error(format_args!(
                "{event:?} makes over {MAX_TYPES} event types; do they hold an id or a time?"
            )));
        }
        let trace = self.trace(trace);
        self.traces[trace].events.push(Event {
            kind: kind as TypeId,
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
        let Trace {
            initial, events, ..
        } = &mut self.traces[trace];
        let place = events.last_mut().map_or(initial, |event| &mut event.after);
        if let Some(first) = *place {
            let first = first.line.number;
            return Err(self.error(format_args!(
                "two states in a row in one trace; the first is on line {first}"
            )));
        }
        *place = Some(Sighting { state, line });
        Ok(())
    }

    /// The log.
    ///
    /// # Errors
    ///
    /// If there are no events.
    pub fn finish(mut self) -> Result<Log, Error> {
        if self.files.is_empty() {
            self.files.push(CALLS.into());
        }
        if self.types.is_empty() {
            return Err(Error::Log(format!(
                "{}: there are no events",
                self.files.join(", ")
            )));
        }
        let mut types = Vec::from_iter(self.types.iter().cloned());
        types.sort_unstable();
        let rank = |name| types.partition_point(|other| other < name) as TypeId;
        let ranks = Vec::from_iter(self.types.iter().map(rank));
        let traces = self.traces.into_values().filter(|it| !it.events.is_empty());
        let traces = traces.map(|mut trace| {
            (trace.events.iter_mut()).for_each(|event| event.kind = ranks[event.kind as usize]);
            trace
        });
        Ok(Log {
            traces: traces.collect(),
            states: self.states.into_iter().collect(),
            files: self.files,
            topology: None,
            types,
        })
    }
}

/// What messages call a log that came from no file.
const CALLS: &str = "log";

impl Debug for LogBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LogBuilder").finish_non_exhaustive()
    }
}
