//! Where both syntaxes put what they find: it shares states and sorts traces.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Refusal;
use super::time::Time;
use crate::clocks::{self, Stamps};
use crate::log::StateId;
use crate::state::parse;
use crate::{Error, Log, LogBuilder, State, Value};

/// About how many bytes go to remembering the texts of states.
const CACHE_BYTES: usize = 8 << 20;

#[derive(Default)]
pub(super) struct Sink {
    pub log: LogBuilder,
    pub stamps: Stamps,
    sorts: bool,
    /// For each trace, the time of each event.
    times: Vec<Vec<Time>>,
    files: FxHashSet<String>,
    names: FxHashSet<Arc<str>>,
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
        Ok(())
    }

    /// Either every event has a time or none has.
    pub fn event(&mut self, trace: &str, event: &str, time: Option<Time>) -> Result<(), Refusal> {
        let trace = self.log.add_event(trace, event).map_err(Refusal::Placed)?;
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
        let trace = self.log.add_event(trace, event).map_err(Refusal::Placed)?;
        (self.stamps.add(&mut self.log.traces[trace], clock, process)).map_err(Refusal::Invalid)
    }

    pub fn state(&mut self, trace: &str, state: StateId) -> Result<(), Refusal> {
        self.log.add_state(trace, state).map_err(Refusal::Placed)
    }

    /// The one copy of a variable's name.
    pub fn share(&mut self, name: &str) -> Arc<str> {
        self.names.get(name).cloned().unwrap_or_else(|| {
            let name = Arc::<str>::from(name);
            self.names.insert(name.clone());
            name
        })
    }

    pub fn intern(&mut self, variables: Vec<(Arc<str>, Value)>) -> Result<StateId, Refusal> {
        let state = State::of_distinct(variables).map_err(Refusal::Invalid)?;
        Ok(self.log.intern(state))
    }

    /// Reads a state line.
    pub fn parse(&mut self, text: &str) -> Result<StateId, Refusal> {
        if let Some(&state) = self.parsed.get(text) {
            return Ok(state);
        }
        let variables = parse::pairs(text, |name| self.share(name)).map_err(Refusal::Invalid)?;
        let state = self.intern(variables)?;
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
        let log = self.log.finish()?;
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
