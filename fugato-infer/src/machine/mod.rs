//! A small deterministic machine that accepts some traces and keeps their invariants.

mod merge;
mod monitor;
mod unfold;

use std::ops::Range;

use indexmap::IndexSet;
use merge::{Merger, Priority};
use monitor::Monitor;
use rustc_hash::FxBuildHasher;

use crate::log::TypeId;
use crate::temporal::Miner;
use crate::{Error, Log};

/// Vertex 0 is the start. The edges into any other vertex have one type.
#[derive(Clone, Default)]
pub(crate) struct Machine {
    /// Sorted by source, then by type.
    pub edges: Vec<Edge>,
    /// For each vertex, how many traces end there.
    pub endings: Vec<u64>,
}

#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub from: usize,
    pub kind: TypeId,
    pub to: usize,
    /// How often the traces take it.
    pub count: u64,
}

impl Machine {
    pub fn infer(log: &Log) -> Result<Self, Error> {
        let traces = || (log.traces.iter()).map(|trace| trace.events.iter().map(|it| it.kind));
        let monitor = Monitor::new(&Miner::of(log));
        let nodes = unfold::unfold(traces(), &monitor).ok_or_else(|| {
            let (files, types) = (log.files.join(", "), log.types.len());
            Error::Log(format!("{files}: with {types} event types in so many orders, inference would need over 1 GiB"))
        })?;
        // No order is best on every log.
        let merged = [Priority::Busiest, Priority::Nearest, Priority::Latest].map(|priority| {
            let mut merger = Merger::new(nodes.clone(), &monitor);
            merger.run(priority);
            Self::read_off(&merger)
        });
        if std::env::var("DBG").is_ok() {
            eprintln!(
                "{} -> {:?}",
                nodes.len(),
                merged
                    .iter()
                    .map(|m| m.endings.len() + 1)
                    .collect::<Vec<_>>()
            );
        }
        let smallest = merged
            .into_iter()
            .min_by_key(|it| (it.endings.len(), it.edges.len()));
        let mut machine = smallest.unwrap_or_default();
        for trace in traces() {
            let mut vertex = 0;
            for kind in trace {
                let edge = machine
                    .step(vertex, kind)
                    .expect("merging keeps every trace");
                machine.edges[edge].count += 1;
                vertex = machine.edges[edge].to;
            }
            machine.endings[vertex] += 1;
        }
        Ok(machine)
    }

    /// The merged nodes in breadth-first order, with nothing counted yet.
    fn read_off(merger: &Merger<'_>) -> Self {
        let (mut machine, mut order) = (
            Self::default(),
            IndexSet::<_, FxBuildHasher>::from_iter([0]),
        );
        while let Some(&node) = order.get_index(machine.endings.len()) {
            for &(kind, next) in &merger.nodes[node].next {
                let (from, to) = (
                    machine.endings.len(),
                    order.insert_full(merger.heir(next)).0,
                );
                machine.edges.push(Edge {
                    from,
                    kind,
                    to,
                    count: 0,
                });
            }
            machine.endings.push(0);
        }
        machine
    }

    pub fn exits(&self, vertex: usize) -> Range<usize> {
        let first = |vertex| self.edges.partition_point(|edge| edge.from < vertex);
        first(vertex)..first(vertex + 1)
    }

    /// The edge that an event takes from a vertex.
    pub fn step(&self, vertex: usize, kind: TypeId) -> Option<usize> {
        let found =
            (self.edges).binary_search_by_key(&(vertex, kind), |edge| (edge.from, edge.kind));
        found.ok()
    }

    /// For each trace that it accepts, the edge of each event.
    pub fn paths(&self, log: &Log) -> Vec<Vec<u32>> {
        let path = |trace: &crate::log::Trace| {
            let edges = trace.events.iter().scan(0, |vertex, event| {
                let edge = self.step(*vertex, event.kind)?;
                *vertex = self.edges[edge].to;
                Some(edge as u32)
            });
            edges.collect()
        };
        log.traces.iter().map(path).collect()
    }
}
