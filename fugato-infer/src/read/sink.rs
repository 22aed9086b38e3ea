//! Collects the events and states that either syntax finds, and sorts each trace by time.

use rustc_hash::{FxHashMap, FxHashSet};

use super::clean::clean_name;
use super::clocks::{ClockReader, resolve_clocks};
use super::error::LineError;
use super::time::Time;
use crate::error::Error;
use crate::log::{Line, LineCounts, Log, LogBuilder, ReadReport, StateId};
use crate::state::{State, StateBuilder, parse_variables};

/// About how many bytes go to remembering the texts of states.
const CACHE_BYTES: usize = 8 << 20;

#[derive(Default)]
pub(super) struct Sink {
    pub log: LogBuilder,
    pub clocks: ClockReader,
    report: ReadReport,
    /// The last line that gave an event, a state or a separator.
    last_taken: Option<Line>,
    sorts: bool,
    /// For each trace, the time of each event.
    times: Vec<Vec<Time>>,
    files: FxHashSet<String>,
    builder: StateBuilder,
    parsed: FxHashMap<Box<str>, StateId>,
    parsed_bytes: usize,
}

impl Sink {
    pub fn new(sorts: bool) -> Self {
        Self {
            sorts,
            ..Self::default()
        }
    }

    /// Starts the next file.
    pub fn open(&mut self, name: &str) -> Result<(), Error> {
        // It would double the events of its traces.
        if !self.files.insert(name.into()) {
            return Err(Error::Log(format!("{name}: the log is named twice")));
        }
        self.log.line.file = self.log.files.len() as u32;
        self.log.files.push(name.into());
        self.report.counts.push(LineCounts::default());
        Ok(())
    }

    /// Counts the current line as skipped.
    pub fn skip(&mut self, cause: String) {
        self.report.counts[self.log.line.file as usize].skipped += 1;
        (self.report.first_skipped).get_or_insert_with(|| self.log.error(cause));
    }

    /// Counts the current line as taken, once even if it has an event and a state.
    pub fn take(&mut self) {
        let line = self.log.line;
        if self.last_taken.replace(line) != Some(line) {
            self.report.counts[line.file as usize].taken += 1;
        }
    }

    /// Notes the name that the current line's event has if nothing is cleaned.
    pub fn note_spelling(&mut self, name: &str) {
        self.report.add_spelling(self.log.line, name);
    }

    /// Returns the index of the trace.
    fn add_event(&mut self, trace: &str, event: &str) -> Result<usize, LineError> {
        self.take();
        (self.log.add_event(&clean_name(trace), &clean_name(event))).map_err(LineError::Located)
    }

    /// Either every event has a time or none has.
    pub fn event(&mut self, trace: &str, event: &str, time: Option<Time>) -> Result<(), LineError> {
        let trace = self.add_event(trace, event)?;
        if let Some(time) = time.filter(|_| self.sorts) {
            self.times.resize_with(self.log.traces.len(), Vec::new);
            self.times[trace].push(time);
        }
        Ok(())
    }

    /// An event with a vector clock. Either every event has one or none has.
    pub fn clocked_event(
        &mut self,
        trace: &str,
        event: &str,
        clock: &str,
        process: Option<&str>,
    ) -> Result<(), LineError> {
        let trace = self.add_event(trace, event)?;
        (self.clocks.add(&mut self.log.traces[trace], clock, process)).map_err(LineError::Invalid)
    }

    pub fn state(&mut self, trace: &str, state: StateId) -> Result<(), Error> {
        self.take();
        self.log.add_state(&clean_name(trace), state)
    }

    /// The state of the variables that `fill` adds.
    pub fn build(
        &mut self,
        fill: impl FnOnce(&mut StateBuilder) -> Result<(), String>,
    ) -> Result<State, LineError> {
        self.builder.build(fill).map_err(LineError::Invalid)
    }

    /// Reads a state line.
    pub fn parse(&mut self, text: &str) -> Result<StateId, LineError> {
        if let Some(&state) = self.parsed.get(text) {
            return Ok(state);
        }
        let state = self.build(|state| parse_variables(text, state))?;
        let state = self.log.intern(state);
        if self.parsed_bytes > CACHE_BYTES {
            self.parsed.clear();
            self.parsed_bytes = 0;
        }
        self.parsed_bytes += text.len() + 64;
        self.parsed.insert(text.into(), state);
        Ok(state)
    }

    pub fn finish(mut self) -> Result<Log, Error> {
        for (trace, times) in self.log.traces.values_mut().zip(self.times) {
            if !times.is_sorted() {
                let mut order = Vec::from_iter(0..times.len());
                order.sort_by_key(|&index| times[index]);
                trace.events = order.iter().map(|&index| trace.events[index]).collect();
            }
        }
        let skipped = (self.report.skipped(), &self.report.first_skipped);
        let mut log = self.log.finish().map_err(|error| match skipped {
            (1, Some(only)) => Error::Log(format!("{error}; 1 line was skipped:\n{only}")),
            (count, Some(first)) => Error::Log(format!(
                "{error}; {count} lines were skipped, and the first was\n{first}"
            )),
            (_, None) => error,
        })?;
        log.report = self.report.into();
        if !log.traces[0].clocks.is_empty() {
            return resolve_clocks(log, self.clocks);
        }
        if !self.clocks.channels.is_empty() {
            let cause = "channels are declared, but the events have no vector clocks";
            return Err(Error::Format(cause.into()));
        }
        Ok(log)
    }
}
