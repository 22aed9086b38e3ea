//! A small machine that accepts some traces and keeps their invariants.

pub(crate) mod drawing;
mod merge;
mod monitor;
mod run;
mod sample;
mod unfold;
mod walk;

use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
pub(crate) use sample::Sample;
pub(crate) use unfold::Memory;
pub(crate) use walk::MAX_RANDOM_LENGTH;

use crate::log::TypeId;

/// Vertex 0 is the start. As inferred, the edges into any other vertex have one type, and
/// a trace has at most one path to an end.
#[derive(Clone, Default)]
pub(crate) struct Machine {
    /// Sorted by source, then by type.
    pub edges: Vec<Edge>,
    /// For each vertex, the chance that a trace ends there.
    pub endings: Vec<f64>,
}

#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub from: usize,
    pub kind: TypeId,
    pub to: usize,
    pub chance: f64,
}

impl Machine {
    /// What `start` leads to, numbered breadth first, with every chance 1.
    pub fn explore<N: std::hash::Hash + Eq>(
        start: N,
        next: impl FnMut(&N) -> Vec<(TypeId, N)>,
        is_final: impl FnMut(&N) -> bool,
    ) -> Self {
        Self::explore_within(usize::MAX, start, next, is_final).expect("there is no limit")
    }

    /// The same, unless it has over `room` vertices, or over 16 times as many edges.
    pub fn explore_within<N: std::hash::Hash + Eq>(
        room: usize,
        start: N,
        mut next: impl FnMut(&N) -> Vec<(TypeId, N)>,
        mut is_final: impl FnMut(&N) -> bool,
    ) -> Option<Self> {
        let (mut machine, mut order) = (
            Self::default(),
            IndexSet::<_, FxBuildHasher>::from_iter([start]),
        );
        while let Some(node) = order.get_index(machine.endings.len()) {
            let (from, mut exits) = (machine.endings.len(), next(node));
            machine.endings.push(f64::from(u8::from(is_final(node))));
            exits.sort_by_key(|exit| exit.0);
            for (kind, node) in exits {
                let to = order.insert_full(node).0;
                machine.edges.push(Edge {
                    from,
                    kind,
                    to,
                    chance: 1.0,
                });
            }
            if order.len().max(machine.edges.len() / 16) > room {
                return None;
            }
        }
        Some(machine)
    }

    /// The machine of the reversed traces. Each vertex keeps its type.
    fn reversed(&self) -> Self {
        let (mut kinds, mut sources) = (vec![0; self.endings.len()], self.sources());
        (self.edges.iter()).for_each(|edge| kinds[edge.to] = edge.kind);
        sources[0].extend((1..kinds.len()).filter(|&vertex| self.is_final(vertex)));
        let next = |&vertex: &usize| {
            let sources = sources[vertex].iter().filter(|&&source| source != 0);
            sources.map(|&source| (kinds[source], source)).collect()
        };
        Self::explore(0, next, |&vertex| sources[vertex].contains(&0))
    }

    /// Sets the chances to those of some traces, which it accepts. Returns their paths.
    pub fn weigh(&mut self, traces: &[Vec<TypeId>]) -> Vec<Vec<u32>> {
        let path = |trace: &Vec<TypeId>| {
            let path = self.run(trace.iter().copied(), |_, _| true).path();
            Vec::from_iter(path.into_iter().map(|edge| edge as u32))
        };
        let paths = Vec::from_iter(traces.iter().map(path));
        let mut visits = vec![0.0; self.endings.len()];
        self.edges.iter_mut().for_each(|edge| edge.chance = 0.0);
        self.endings.fill(0.0);
        for path in &paths {
            let mut vertex = 0;
            visits[0] += 1.0;
            for &edge in path {
                self.edges[edge as usize].chance += 1.0;
                vertex = self.edges[edge as usize].to;
                visits[vertex] += 1.0;
            }
            self.endings[vertex] += 1.0;
        }
        (self.edges.iter_mut()).for_each(|edge| edge.chance /= visits[edge.from]);
        (self.endings.iter_mut().zip(visits)).for_each(|(ending, visits)| *ending /= visits);
        paths
    }

    pub fn is_final(&self, vertex: usize) -> bool {
        self.endings[vertex] > 0.0
    }

    pub fn exits(&self, vertex: usize) -> Range<usize> {
        let first = |vertex| self.edges.partition_point(|edge| edge.from < vertex);
        first(vertex)..first(vertex + 1)
    }

    /// The edges that an event can take from a vertex.
    pub fn steps(&self, vertex: usize, kind: TypeId) -> impl Iterator<Item = usize> {
        let key = |edge: &Edge| (edge.from, edge.kind);
        let first = self
            .edges
            .partition_point(|edge| key(edge) < (vertex, kind));
        (first..self.edges.len()).take_while(move |&it| key(&self.edges[it]) == (vertex, kind))
    }
}
