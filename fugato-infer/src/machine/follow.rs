//! Follows a trace through a machine, on every path at once.

use super::automaton::Machine;
use crate::log::Symbol;

/// The paths of a trace: those that end with it, or else those that go furthest.
pub(crate) struct TracePaths<'m> {
    machine: &'m Machine,
    /// Each event's index with each edge that it may take, in order.
    steps: Vec<(usize, usize)>,
    /// How many events were followed.
    pub length: usize,
    /// The vertices after those.
    pub ends: Vec<usize>,
    pub is_accepted: bool,
}

impl Machine {
    /// `allows(index, edge)` may keep an event from an edge.
    pub fn follow(
        &self,
        trace: impl IntoIterator<Item = Symbol>,
        allows: impl Fn(usize, usize) -> bool,
    ) -> TracePaths<'_> {
        let (mut steps, mut ends, mut length, mut is_whole) = (Vec::new(), vec![0], 0, true);
        for symbol in trace {
            let first = steps.len();
            let edges = ends.iter().flat_map(|&it| self.steps(it, symbol));
            let edges = edges.filter(|&edge| allows(length, edge));
            steps.extend(edges.map(|edge| (length, edge)));
            is_whole = steps.len() > first;
            if !is_whole {
                break;
            }
            ends.clear();
            ends.extend(steps[first..].iter().map(|&(_, edge)| self.edges[edge].to));
            ends.sort_unstable();
            ends.dedup();
            length += 1;
        }
        let is_accepted = is_whole && ends.iter().any(|&it| self.is_final(it));
        ends.retain(|&vertex| !is_accepted || self.is_final(vertex));

        // A backward pass drops the steps that lead to none of the ends.
        let (mut kept, mut alive) = (Vec::with_capacity(length), ends.clone());
        for level in steps.chunk_by(|(a, _), (b, _)| a == b).rev() {
            let first = kept.len();
            let is_alive = |&(_, edge): &(usize, usize)| alive.contains(&self.edges[edge].to);
            kept.extend(level.iter().copied().filter(is_alive));
            alive.clear();
            alive.extend(kept[first..].iter().map(|&(_, edge)| self.edges[edge].from));
        }
        kept.reverse();
        TracePaths {
            machine: self,
            steps: kept,
            length,
            ends,
            is_accepted,
        }
    }

    /// Sets the chances to those of some traces, which it accepts. Returns their paths.
    pub fn fit_chances(&mut self, traces: &[Vec<Symbol>]) -> Vec<Vec<u32>> {
        let path = |trace: &Vec<Symbol>| {
            let path = self.follow(trace.iter().copied(), |_, _| true).path();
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
}

impl TracePaths<'_> {
    /// For each event that was followed, its edges.
    pub fn levels(&self) -> impl Iterator<Item = impl Iterator<Item = usize>> {
        let levels = self.steps.chunk_by(|(a, _), (b, _)| a == b);
        levels.map(|level| level.iter().map(|&(_, edge)| edge))
    }

    /// One of the paths.
    pub fn path(&self) -> Vec<usize> {
        let edges = &self.machine.edges;
        let path = self.levels().scan(0, |vertex, mut level| {
            let edge = level.find(|&edge| edges[edge].from == *vertex)?;
            *vertex = edges[edge].to;
            Some(edge)
        });
        path.collect()
    }
}
