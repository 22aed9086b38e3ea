//! An inferred model: a machine, with constraints on its edges.

use std::collections::BTreeSet;
use std::fmt::{self, Debug};
use std::sync::Arc;

use crate::data::{Constraint, DataModel, Invariant, infer_data};
use crate::digest::{TraceDigests, digest_of};
use crate::error::Error;
use crate::log::{Log, LogEvent, Symbol};
use crate::machine::{Learner, Machine};
use crate::read::clean_name;

/// A model inferred from logs. It accepts every trace that it was made from, and keeps
/// their [temporal invariants](Log::invariants) on every path. Cloning is cheap.
///
/// A whole trace has one path, though a vertex may have two edges for one event.
#[derive(Clone)]
pub struct Inferred(pub(crate) Arc<Parts>);

pub(crate) struct Parts {
    /// Sorted.
    pub types: Vec<String>,
    pub machine: Machine,
    pub data: DataModel,
    pub seen: TraceDigests,
}

impl Inferred {
    /// Infers a model. The same traces always give the same one.
    ///
    /// # Errors
    ///
    /// If the log has vector clocks, or shows so many orders of so many types that it would
    /// need over 1 GiB.
    pub fn new(log: &Log) -> Result<Self, Error> {
        if log.is_distributed() {
            return Err(log.error("a log with vector clocks makes a `Network`"));
        }
        let machine = (Learner::of(log).smallest()).ok_or_else(|| log.too_varied())?;
        let seen = log.traces().map(|trace| digest_of(trace.map(|(it, _)| it)));
        Ok(Self::fitted(log, machine, seen.collect()))
    }

    /// A machine that accepts a log, with the log's chances and data invariants.
    pub(crate) fn fitted(log: &Log, mut machine: Machine, seen: TraceDigests) -> Self {
        let paths = machine.fit_chances(&log.symbols());
        Self(Arc::new(Parts {
            types: log.types.clone(),
            data: infer_data(log, &machine, &paths),
            machine,
            seen,
        }))
    }

    /// The number of vertices, with the start.
    #[must_use]
    pub fn vertex_count(&self) -> usize {
        self.0.machine.endings.len()
    }

    /// The number of edges that have an event.
    #[must_use]
    pub fn edge_count(&self) -> usize {
        self.0.machine.edges.len()
    }

    /// The data invariants of every state.
    #[must_use]
    pub fn invariants(&self) -> &[Invariant] {
        self.0.data.everywhere.invariants()
    }

    /// The edges that have an event.
    pub fn edges(&self) -> impl ExactSizeIterator<Item = Transition<'_>> {
        (0..self.edge_count()).map(|index| self.edge(index))
    }

    /// The edges that some events take from the start, as far as the model allows them.
    pub fn path<'a>(&self, events: impl IntoIterator<Item = &'a str>) -> Vec<Transition<'_>> {
        let symbols = events.into_iter().map(|event| self.symbol(event));
        let path = self.0.machine.follow(symbols, |_, _| true).path();
        path.into_iter().map(|index| self.edge(index)).collect()
    }

    pub(crate) fn edge(&self, index: usize) -> Transition<'_> {
        let parts = &self.0;
        Transition { parts, index }
    }

    /// The type of an event. One that the model does not have gets a type with no edge.
    pub(crate) fn symbol(&self, event: &str) -> Symbol {
        // A stored model may have names that were not cleaned.
        let types = &self.0.types;
        let is_spelling = |name: &String| clean_name(name) == event;
        let found = (self.exact_symbol(event)).or_else(|| types.iter().position(is_spelling));
        found.unwrap_or(types.len()) as Symbol
    }

    /// The type of an event of a log. A stored model may tell its spellings apart.
    pub(crate) fn symbol_in(&self, log: &Log, event: &LogEvent) -> Symbol {
        let spelling = log.report.spelling(event.line);
        match spelling.and_then(|name| self.exact_symbol(name)) {
            Some(symbol) => symbol as Symbol,
            None => self.symbol(&log.types[event.symbol as usize]),
        }
    }

    fn exact_symbol(&self, event: &str) -> Option<usize> {
        let types = &self.0.types;
        types.binary_search_by(|it| it.as_str().cmp(event)).ok()
    }

    /// Such as `"ack" or "retry"`, for what may happen at some vertices.
    pub(crate) fn expected(&self, vertices: &[usize]) -> String {
        let machine = &self.0.machine;
        let exits = vertices.iter().flat_map(|&vertex| machine.exits(vertex));
        let events = BTreeSet::from_iter(exits.map(|it| format!("{:?}", self.edge(it).event())));
        let can_end = vertices.iter().any(|&it| machine.is_final(it));
        let end = can_end.then(|| "the end".to_owned());
        Vec::from_iter(events.into_iter().chain(end)).join(" or ")
    }
}

impl Debug for Inferred {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Inferred")
            .field("vertices", &self.vertex_count())
            .field("edges", &self.edge_count())
            .finish_non_exhaustive()
    }
}

/// An edge of an [`Inferred`] model.
#[derive(Clone, Copy)]
pub struct Transition<'m> {
    parts: &'m Parts,
    index: usize,
}

impl<'m> Transition<'m> {
    /// Its index among the model's [edges](Inferred::edges).
    #[must_use]
    pub fn index(self) -> usize {
        self.index
    }

    /// The event type.
    #[must_use]
    pub fn event(self) -> &'m str {
        &self.parts.types[self.parts.machine.edges[self.index].symbol as usize]
    }

    /// The vertex that it leaves. The start is 0.
    #[must_use]
    pub fn source(self) -> usize {
        self.parts.machine.edges[self.index].from
    }

    /// The vertex that it enters.
    #[must_use]
    pub fn target(self) -> usize {
        self.parts.machine.edges[self.index].to
    }

    /// The share of the visits to its source that went on by it.
    #[must_use]
    pub fn probability(self) -> f64 {
        self.parts.machine.edges[self.index].chance
    }

    /// The data invariants of the state after it, and of that before.
    #[must_use]
    pub fn constraints(self) -> &'m [Invariant] {
        self.constraint().invariants()
    }

    pub(crate) fn constraint(self) -> &'m Constraint {
        &self.parts.data.edges[self.index]
    }
}

impl Debug for Transition<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} (e{})", self.event(), self.index)
    }
}
