//! Checks a log against a model.

use crate::data::{Constraint, Domains, Shown};
use crate::log::{Event, Line, Sighting, Trace};
use crate::{Error, Inferred, Log};

impl Inferred {
    /// Checks that the model allows every trace of a log, and every state in them.
    ///
    /// # Errors
    ///
    /// With the first line that departs from the model, if most lines of a file were skipped,
    /// or if the model has variables and the log shows none of them. An event departs if the model always saw some variable
    /// after its type, and the log never shows it there.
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
        let with_data = with_data && shows_variables(log, std::slice::from_ref(self)).is_ok();
        let lost = with_data.then(|| self.lost_variables(log));
        let follow = |trace| (self.follow(log, trace, lost.as_deref(), Line::default())).err();
        first_departure(log, log.traces.iter().filter_map(follow).collect())
    }

    /// For each type of a log, a variable that the model always saw after it and the log
    /// never shows there.
    pub(crate) fn lost_variables(&self, log: &Log) -> Vec<Option<&str>> {
        let data = &self.0.data;
        let lost = |(event, shown): (&String, Shown<'_>)| {
            let shown = shown.variables();
            let is_due = |name: &str| match &data.gaps {
                Some(gaps) if shown.is_empty() && gaps.states.contains(event) => false,
                Some(gaps) => !(gaps.variables.get(event)).is_some_and(|it| it.contains(name)),
                // The file does not say which are optional, so it takes a sign that this one
                // is not: a new name in its place, or that every edge has it.
                None => {
                    shown.keys().any(|other| !data.domains.has(other))
                        || !shown.is_empty() && all_have(data.edges.iter(), name)
                }
            };
            let kind = self.kind(event);
            let edges = data.edges.iter().zip(&self.0.machine.edges);
            let edges = edges.filter(|it| it.1.kind == kind).map(|it| it.0);
            let names = edges
                .clone()
                .map(Constraint::variables)
                .find(|it| !it.is_empty())?;
            (names.iter().map(|name| &**name)).find(|name| {
                !shown.contains_key(name) && all_have(edges.clone(), name) && is_due(name)
            })
        };
        log.types.iter().zip(Shown::of(log)).map(lost).collect()
    }

    /// States are checked if the [`lost`](Self::lost_variables) variables are given. `end` is
    /// the line to blame if the trace is empty.
    pub(crate) fn follow(
        &self,
        log: &Log,
        trace: &Trace,
        lost: Option<&[Option<&str>]>,
        end: Line,
    ) -> Result<(), (Line, String)> {
        let name = |event: &Event| log.types[event.kind as usize].as_str();
        let kinds = trace.events.iter().map(|event| self.kind_in(log, event));
        let (run, mut before) = (self.0.machine.run(kinds, |_, _| true), trace.initial);
        let judge = |constraint: &Constraint, before, after: Option<Sighting>| {
            let state = log.state(after).filter(|_| lost.is_some())?;
            // The invariants of every state hold of variables that are new here too.
            let others = || {
                let is_new = state.names != *constraint.variables();
                is_new.then(|| self.0.data.everywhere.violation(None, state))?
            };
            let cause = constraint.violation(log.state(before), state);
            Some((after?.line, cause.or_else(others)?))
        };
        if let Some((line, cause)) = judge(&self.0.data.initial, None, before) {
            return Err((line, format!("at the start, {cause}")));
        }
        for (event, edges) in trace.events.iter().zip(run.levels()) {
            let faults = edges.map(|edge| judge(self.edge(edge).constraint(), before, event.after));
            if let Some(Some((line, cause))) = faults.min() {
                return Err((line, format!("after {:?}, {cause}", name(event))));
            }
            if let Some(variable) = lost.and_then(|it| it[event.kind as usize]) {
                let (line, name) = (event.after.map_or(event.line, |it| it.line), name(event));
                let cause = format!("the model always has `{variable}`, and the log never");
                return Err((line, format!("after {name:?}, {cause}")));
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

/// Whether a variable is at each of some places that has a state.
fn all_have<'a>(places: impl Iterator<Item = &'a Constraint>, name: &str) -> bool {
    (places.map(Constraint::variables)).all(|it| it.is_empty() || it.iter().any(|it| **it == *name))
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
        return log.require_mostly_read();
    };
    let (place, count, all) = (log.place(*line), departures.len(), log.traces.len());
    Err(Error::Departure(format!(
        "{place}: {cause}\n{count} of {all} traces depart from the model"
    )))
}
