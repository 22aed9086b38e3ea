//! Checks a log against a model.

use crate::data::{Constraint, Domains};
use crate::log::{Event, Line, Sighting, Trace};
use crate::{Error, Inferred, Log};

impl Inferred {
    /// Checks that the model allows every trace of a log, and every state in them.
    ///
    /// # Errors
    ///
    /// With the first line that departs from the model, or if the model has variables and
    /// the log shows none of them.
    pub fn check(&self, log: &Log) -> Result<(), Error> {
        self.conform(log, true)?;
        shows_variables(log, std::slice::from_ref(self))
    }

    /// Like [`check`](Self::check), for the order of events alone.
    ///
    /// # Errors
    ///
    /// With the first line that departs from the model.
    pub fn check_order(&self, log: &Log) -> Result<(), Error> {
        self.conform(log, false)
    }

    fn conform(&self, log: &Log, with_data: bool) -> Result<(), Error> {
        if log.is_distributed() {
            return Err(log.error("the log has vector clocks, and the model does not"));
        }
        let follow = |trace| self.follow(log, trace, with_data, Line::default()).err();
        first_departure(log, log.traces.iter().filter_map(follow).collect())
    }

    /// `end` is the line to blame if the trace is empty.
    pub(crate) fn follow(
        &self,
        log: &Log,
        trace: &Trace,
        with_data: bool,
        end: Line,
    ) -> Result<(), (Line, String)> {
        let name = |event: &Event| log.types[event.kind as usize].as_str();
        let kinds = trace.events.iter().map(|event| self.kind(name(event)));
        let (run, mut before) = (self.0.machine.run(kinds, |_, _| true), trace.initial);
        let judge = |constraint: &Constraint, before, after: Option<Sighting>| {
            let state = log.state(after).filter(|_| with_data)?;
            Some((after?.line, constraint.violation(log.state(before), state)?))
        };
        if let Some((line, cause)) = judge(&self.0.data.initial, None, before) {
            return Err((line, format!("at the start, {cause}")));
        }
        for (event, edges) in trace.events.iter().zip(run.levels()) {
            let faults = edges.map(|edge| judge(self.edge(edge).constraint(), before, event.after));
            if let Some(Some((line, cause))) = faults.min() {
                return Err((line, format!("after {:?}, {cause}", name(event))));
            }
            before = event.after;
        }
        if run.is_accepted {
            return Ok(());
        }
        let (last, expected) = (trace.events[..run.length].last(), self.expected(&run.ends));
        let previous = last.map_or("the start".into(), |event| format!("{:?}", name(event)));
        Err(match trace.events.get(run.length) {
            Some(event) => (
                event.line,
                format!(
                    "{:?} cannot follow {previous} here; expected {expected}",
                    name(event)
                ),
            ),
            None => (
                last.map_or(end, |it| it.line),
                format!("the trace ends after {previous}; expected {expected}"),
            ),
        })
    }
}

/// A log that was read without its states would pass every data invariant.
pub(crate) fn shows_variables(log: &Log, models: &[Inferred]) -> Result<(), Error> {
    let mut domains = models.iter().map(|model| &model.0.data.domains);
    if domains.clone().all(Domains::is_empty)
        || domains.any(|it| log.states.iter().any(|state| it.overlap(state)))
    {
        return Ok(());
    }
    Err(log.error("the log shows none of the model's variables; read its states, or check the order alone (--no-data)"))
}

/// The verdict on a log, given where each of its traces that departs does so.
pub(crate) fn first_departure(log: &Log, departures: Vec<(Line, String)>) -> Result<(), Error> {
    let Some((line, cause)) = departures.iter().min() else {
        return Ok(());
    };
    let (place, count, all) = (log.place(*line), departures.len(), log.traces.len());
    Err(Error::Departure(format!(
        "{place}: {cause}\n{count} of {all} traces depart from the model"
    )))
}
