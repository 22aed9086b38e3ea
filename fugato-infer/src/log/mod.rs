//! Traces of events, with the states between them.

mod builder;
mod reading;

use std::collections::BTreeSet;
use std::fmt::{self, Debug};
use std::sync::Arc;

pub use builder::LogBuilder;
pub(crate) use reading::{Reading, Tally};

use crate::clocks::Topology;
use crate::error::{excerpt, nearest};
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
    /// The variables whose values the user allows in models and messages.
    pub(crate) kept: BTreeSet<String>,
    pub(crate) reading: Arc<Reading>,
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
