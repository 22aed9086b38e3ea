//! Where both syntaxes put what they find: it shares states and sorts traces.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Refusal;
use super::clean::clean_name;
use super::time::Time;
use crate::clocks::{self, Stamps};
use crate::log::{Line, Reading, StateId, Tally};
use crate::state::{Gatherer, parse};
use crate::{Error, Log, LogBuilder, State};

/// About how many bytes go to remembering the texts of states.
const CACHE_BYTES: usize = 8 << 20;

#[derive(Default)]
pub(super) struct Sink {
    pub log: LogBuilder,
    pub stamps: Stamps,
    reading: Reading,
    /// The last line that gave an event, a state or a separator.
    last_taken: Option<Line>,
    sorts: bool,
    /// For each trace, the time of each event.
    times: Vec<Vec<Time>>,
    files: FxHashSet<String>,
    gatherer: Gatherer,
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
        self.reading.tallies.push(Tally::default());
        Ok(())
    }

    /// Counts the current line as skipped.
    pub fn skip(&mut self, cause: String) {
        self.reading.tallies[self.log.line.file as usize].skipped += 1;
        (self.reading.first_skipped).get_or_insert_with(|| self.log.error(cause));
    }

    /// Counts the current line as taken, once even if it has an event and a state.
    pub fn take(&mut self) {
        let line = self.log.line;
        if self.last_taken.replace(line) != Some(line) {
            self.reading.tallies[line.file as usize].taken += 1;
        }
    }

    /// Notes the name that the current line's event has if nothing is cleaned.
    pub fn spelled(&mut self, name: &str) {
        self.reading.add_spelling(self.log.line, name);
    }

    /// Returns the index of the trace.
    fn add_event(&mut self, trace: &str, event: &str) -> Result<usize, Refusal> {
        self.take();
        (self.log.add_event(&clean_name(trace), &clean_name(event))).map_err(Refusal::Placed)
    }

    /// Either every event has a time or none has.
    pub fn event(&mut self, trace: &str, event: &str, time: Option<Time>) -> Result<(), Refusal> {
        let trace = self.add_event(trace, event)?;
        if let Some(time) = time.filter(|_| self.sorts) {
            self.times.resize_with(self.log.traces.len(), Vec::new);
            self.times[trace].push(time);
        }
        Ok(())
    }

    /// An event with a vector clock. Either every event has one or none has.
    pub fn stamped_event(
        &mut self,
        trace: &str,
        event: &str,
        clock: &str,
        process: Option<&str>,
    ) -> Result<(), Refusal> {
        let trace = self.add_event(trace, event)?;
        (self.stamps.add(&mut self.log.traces[trace], clock, process)).map_err(Refusal::Invalid)
    }

    pub fn state(&mut self, trace: &str, state: StateId) -> Result<(), Error> {
        self.take();
        self.log.add_state(&clean_name(trace), state)
    }

    /// The state of the variables that `fill` adds.
    pub fn gather(
        &mut self,
        fill: impl FnOnce(&mut Gatherer) -> Result<(), String>,
    ) -> Result<State, Refusal> {
        self.gatherer.gather(fill).map_err(Refusal::Invalid)
    }

    /// Reads a state line.
    pub fn parse(&mut self, text: &str) -> Result<StateId, Refusal> {
        if let Some(&state) = self.parsed.get(text) {
            return Ok(state);
        }
        let state = self.gather(|state| parse::variables(text, state))?;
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
        let skipped = (self.reading.skipped(), &self.reading.first_skipped);
        let mut log = self.log.finish().map_err(|error| match skipped {
            (1, Some(only)) => Error::Log(format!("{error}; 1 line was skipped:\n{only}")),
            (count, Some(first)) => Error::Log(format!(
                "{error}; {count} lines were skipped, and the first was\n{first}"
            )),
            (_, None) => error,
        })?;
        log.reading = self.reading.into();
        match (
            log.traces[0].clocks.is_empty(),
            self.stamps.channels.is_empty(),
        ) {
            (false, _) => clocks::resolve(log, self.stamps),
            (true, true) => Ok(log),
            (true, false) => Err(Error::Format(
                "channels are declared, but the events have no vector clocks".into(),
            )),
        }
    }
}
