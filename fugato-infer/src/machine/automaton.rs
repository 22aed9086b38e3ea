//! A probabilistic automaton over event types.

use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::log::Symbol;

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
    /// An event type, or in a joint machine the index of a move.
    pub symbol: Symbol,
    pub to: usize,
    pub chance: f64,
}

impl Machine {
    /// The machine of the nodes that `start` leads to, numbered breadth first, with every chance 1.
    pub fn explore<N: std::hash::Hash + Eq>(
        start: N,
        next: impl FnMut(&N) -> Vec<(Symbol, N)>,
        is_final: impl FnMut(&N) -> bool,
    ) -> Self {
        Self::explore_within(usize::MAX, start, next, is_final).expect("there is no limit")
    }

    /// Like `explore`, but `None` past `max_vertices` vertices, or 16 times as many edges.
    pub fn explore_within<N: std::hash::Hash + Eq>(
        max_vertices: usize,
        start: N,
        mut next: impl FnMut(&N) -> Vec<(Symbol, N)>,
        mut is_final: impl FnMut(&N) -> bool,
    ) -> Option<Self> {
        let mut machine = Self::default();
        let mut order = IndexSet::<_, FxBuildHasher>::from_iter([start]);
        while let Some(node) = order.get_index(machine.endings.len()) {
            let (from, mut exits) = (machine.endings.len(), next(node));
            machine.endings.push(f64::from(u8::from(is_final(node))));
            exits.sort_by_key(|exit| exit.0);
            for (symbol, node) in exits {
                let to = order.insert_full(node).0;
                machine.edges.push(Edge {
                    from,
                    symbol,
                    to,
                    chance: 1.0,
                });
            }
            if order.len().max(machine.edges.len() / 16) > max_vertices {
                return None;
            }
        }
        Some(machine)
    }

    /// The machine of the reversed traces. Each vertex keeps its type.
    pub fn reversed(&self) -> Self {
        let (mut symbols, mut sources) = (vec![0; self.endings.len()], self.sources());
        (self.edges.iter()).for_each(|edge| symbols[edge.to] = edge.symbol);
        // No edge enters the start, so its list is free to hold the final vertices.
        sources[0].extend((1..symbols.len()).filter(|&vertex| self.is_final(vertex)));
        let next = |&vertex: &usize| {
            let sources = sources[vertex].iter().filter(|&&source| source != 0);
            sources.map(|&source| (symbols[source], source)).collect()
        };
        Self::explore(0, next, |&vertex| sources[vertex].contains(&0))
    }

    /// For each vertex, the source of each edge into it.
    pub fn sources(&self) -> Vec<Vec<usize>> {
        let mut sources = vec![Vec::new(); self.endings.len()];
        (self.edges.iter()).for_each(|edge| sources[edge.to].push(edge.from));
        sources
    }

    /// The vertex at which a path from the start ends.
    pub fn end_of(&self, path: &[usize]) -> usize {
        path.last().map_or(0, |&edge| self.edges[edge].to)
    }

    pub fn is_final(&self, vertex: usize) -> bool {
        self.endings[vertex] > 0.0
    }

    /// The edges that leave a vertex.
    pub fn exits(&self, vertex: usize) -> Range<usize> {
        let first = |vertex| self.edges.partition_point(|edge| edge.from < vertex);
        first(vertex)..first(vertex + 1)
    }

    /// The edges that an event can take from a vertex.
    pub fn steps(&self, vertex: usize, symbol: Symbol) -> impl Iterator<Item = usize> {
        let key = |edge: &Edge| (edge.from, edge.symbol);
        let first = (self.edges).partition_point(|edge| key(edge) < (vertex, symbol));
        (first..self.edges.len()).take_while(move |&it| key(&self.edges[it]) == (vertex, symbol))
    }
}
