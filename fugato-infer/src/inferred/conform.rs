//! Checks a log against a model.

use std::cell::OnceCell;

use super::model::Inferred;
use super::store::MARK;
use crate::credentials::mask;
use crate::data::{Constraint, Domains, Required};
use crate::error::Error;
use crate::log::{Line, Log, LogEvent, Observation, Trace};
use crate::secrets::Secrets;

/// What it takes to check the states of one log.
pub(crate) struct StateCheck<'a> {
    model: &'a Inferred,
    log: &'a Log,
    at_start: Required<'a>,
    /// For each type of the log.
    after: Vec<Required<'a>>,
    /// Only a message needs them.
    secrets: OnceCell<Secrets<'a>>,
}

impl<'a> StateCheck<'a> {
    pub fn new(model: &'a Inferred, log: &'a Log) -> Self {
        Self {
            model,
            log,
            at_start: Required::at_start(&model.0.data),
            after: log.types.iter().map(|it| model.required(it)).collect(),
            secrets: OnceCell::new(),
        }
    }

    fn secrets(&self) -> &Secrets<'a> {
        (self.secrets).get_or_init(|| self.model.0.data.domains.secrets_of(self.log))
    }

    fn start_fault(&self, start: Option<Observation>) -> Option<String> {
        let cause = self.fault(&self.at_start, &self.model.0.data.initial, None, start)?;
        Some(format!("at the start, {cause}"))
    }

    /// The departure of a trace that lacks an initial state. It is looked for last, since any
    /// other departure is more informative.
    pub fn missing_start(&self, trace: &Trace) -> Option<(Line, String)> {
        let first = trace.events.first().filter(|_| trace.initial.is_none())?;
        Some((first.line, self.start_fault(None)?))
    }

    /// What is wrong with the state `after`, or with its absence.
    fn fault(
        &self,
        required: &Required<'_>,
        constraint: &Constraint,
        before: Option<Observation>,
        after: Option<Observation>,
    ) -> Option<String> {
        let (before, after) = (self.log.state(before), self.log.state(after));
        // An edit may have left one edge of a type without variables.
        if !constraint.variables().is_empty()
            && let Some(cause) = required.fault(after, || self.secrets())
        {
            return Some(cause);
        }
        let after = after?;
        let mut broken = constraint.broken(before, after);
        // The invariants of every state hold of variables that are new here too.
        if broken.is_none() && after.names != *constraint.variables() {
            broken = self.model.0.data.everywhere.broken(None, after);
        }
        Some(broken?.violation(before, after, self.secrets()))
    }
}

impl Inferred {
    /// Checks that the model allows every trace of a log, and every state in them.
    ///
    /// # Errors
    ///
    /// With the first line that departs from the model, if most lines of a file were skipped,
    /// or if the model has variables and the log shows none of them. An event departs if the
    /// model always saw some variable after its type, and its state lacks that variable or
    /// holds it as another type.
    pub fn check(&self, log: &Log) -> Result<(), Error> {
        self.conform(log, true)?;
        require_variables(log, std::slice::from_ref(self))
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
        let with_data = with_data && require_variables(log, std::slice::from_ref(self)).is_ok();
        let model = self.masked()?;
        let states = with_data.then(|| StateCheck::new(&model, log));
        let follow = |trace| {
            let found = model.check_trace(log, trace, states.as_ref(), Line::default());
            (found.err()).or_else(|| states.as_ref()?.missing_start(trace))
        };
        first_departure(log, log.traces.iter().filter_map(follow).collect())
    }

    /// This model with its events named as a log names them. Those of an edited file, or one
    /// of version 2, may have credentials in them.
    pub(crate) fn masked(&self) -> Result<Self, Error> {
        if self.0.types.iter().all(|event| mask(event) == **event) {
            return Ok(self.clone());
        }
        let mut model = self.to_model("Inferred");
        for edge in &mut model.edges {
            if let Some(event) = edge.label.properties.get_mut("event") {
                *event = mask(event.as_str().unwrap_or_default()).into();
            }
        }
        model.properties[MARK]["gaps"] = serde_json::json!(self.0.data.gaps.masked());
        Self::from_model(&model, "the model")
    }

    /// What the state after an event must have.
    fn required(&self, event: &str) -> Required<'_> {
        let data = &self.0.data;
        let optional = data.gaps.variables.get(event);
        let symbol = self.symbol(event);
        let edges = data.edges.iter().zip(&self.0.machine.edges);
        let edges = edges.filter_map(|(own, edge)| (edge.symbol == symbol).then_some(own));
        let mut lists = edges.map(Constraint::variables).filter(|it| !it.is_empty());
        let names = lists.next().into_iter().flat_map(|names| names.iter());
        let names = names.filter(|name| lists.clone().all(|other| other.contains(name)));
        let names = names.map(|name| &**name);
        let names = names.filter(|&name| optional.is_none_or(|it| !it.contains(name)));
        Required::after(event, names.collect(), data)
    }

    /// Without `states` it checks the order alone. `end` is the line to blame if the trace is
    /// empty.
    pub(crate) fn check_trace(
        &self,
        log: &Log,
        trace: &Trace,
        states: Option<&StateCheck<'_>>,
        end: Line,
    ) -> Result<(), (Line, String)> {
        let name = |event: &LogEvent| log.types[event.symbol as usize].as_str();
        let symbols = trace.events.iter().map(|event| self.symbol_in(log, event));
        let (run, mut before) = (self.0.machine.follow(symbols, |_, _| true), trace.initial);
        if let Some(states) = states {
            if let Some(start) = trace.initial
                && let Some(cause) = states.start_fault(Some(start))
            {
                return Err((start.line, cause));
            }
            for (event, edges) in trace.events.iter().zip(run.levels()) {
                let required = &states.after[event.symbol as usize];
                let fault = |edge| {
                    states.fault(required, self.edge(edge).constraint(), before, event.after)
                };
                // `None` sorts first, so one edge that allows the state is enough.
                if let Some(Some(cause)) = edges.map(fault).min() {
                    let line = event.after.map_or(event.line, |it| it.line);
                    return Err((line, format!("after {:?}, {cause}", name(event))));
                }
                before = event.after;
            }
        }
        if run.is_accepted {
            return Ok(());
        }
        let (last, expected) = (trace.events[..run.length].last(), self.expected(&run.ends));
        let previous = last.map_or("the start".into(), |event| format!("{:?}", name(event)));
        let Some(next) = trace.events.get(run.length) else {
            let cause = format!("the trace ends after {previous}; expected {expected}");
            return Err((last.map_or(end, |it| it.line), cause));
        };
        let event = name(next);
        let cause = format!("{event:?} cannot follow {previous} here; expected {expected}");
        Err((next.line, cause))
    }
}

/// Fails if a log has none of the variables, since it would then pass every data invariant.
pub(crate) fn require_variables(log: &Log, models: &[Inferred]) -> Result<(), Error> {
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
    let (location, count, all) = (log.location(*line), departures.len(), log.traces.len());
    Err(Error::Departure(format!(
        "{location}: {cause}\n{count} of {all} traces depart from the model"
    )))
}
