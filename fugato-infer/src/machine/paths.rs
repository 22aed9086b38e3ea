//! Paths of a machine.

use std::collections::VecDeque;

use rand::RngExt;

use super::automaton::Machine;
use crate::random::RandomSource;

/// A random trace heads for an end after this many events, whatever the weights say.
pub(crate) const MAX_RANDOM_LENGTH: usize = 1_000_000;

impl Machine {
    /// The edges of a shortest way to a wanted vertex.
    pub fn route(&self, from: usize, is_wanted: impl Fn(usize) -> bool) -> Option<Vec<usize>> {
        let mut entered_by = vec![None; self.endings.len()];
        let mut queue = VecDeque::from([from]);
        let mut vertex = loop {
            let vertex = queue.pop_front()?;
            if is_wanted(vertex) {
                break vertex;
            }
            for edge in self.exits(vertex) {
                let to = self.edges[edge].to;
                if to != from && entered_by[to].is_none() {
                    entered_by[to] = Some(edge);
                    queue.push_back(to);
                }
            }
        };
        let mut path = Vec::new();
        while let Some(edge) = entered_by[vertex] {
            path.push(edge);
            vertex = self.edges[edge].from;
        }
        path.reverse();
        Some(path)
    }

    /// A path from the start, continued to the nearest end.
    pub fn finished(&self, mut path: Vec<usize>) -> Vec<usize> {
        let rest = self.route(self.end_of(&path), |it| self.is_final(it));
        path.extend(rest.unwrap_or_default());
        path
    }

    /// One of some edges by their chances, or none by the chance `ending`.
    pub fn choose(
        &self,
        edges: impl Iterator<Item = usize> + Clone,
        ending: f64,
        random: &mut RandomSource,
    ) -> Option<usize> {
        let chances = edges.clone().map(|edge| self.edges[edge].chance);
        let mut remaining = random.random::<f64>() * (ending + chances.sum::<f64>());
        for edge in edges {
            remaining -= self.edges[edge].chance;
            if remaining < 0.0 {
                return Some(edge);
            }
        }
        None
    }

    pub fn random_path(&self, random: &mut RandomSource) -> Vec<usize> {
        let (mut path, mut vertex) = (Vec::new(), 0);
        while path.len() < MAX_RANDOM_LENGTH {
            let Some(edge) = self.choose(self.exits(vertex), self.endings[vertex], random) else {
                break;
            };
            path.push(edge);
            vertex = self.edges[edge].to;
        }
        self.finished(path)
    }

    /// This machine without the vertices from which no trace can end. `None` if none can.
    pub fn trimmed(&self) -> Option<Self> {
        let can_end = self.can_end();
        let next = |&vertex: &usize| {
            let edges = self.edges[self.exits(vertex)].iter();
            let edges = edges.filter(|it| can_end[it.to]);
            edges.map(|edge| (edge.symbol, edge.to)).collect()
        };
        can_end[0].then(|| Self::explore(0, next, |&it| self.is_final(it)))
    }

    /// For each vertex, the fewest edges to an end, or `usize::MAX` if there is no way.
    pub fn distances_to_end(&self) -> Vec<usize> {
        let (sources, mut distances) = (self.sources(), vec![usize::MAX; self.endings.len()]);
        let mut queue = VecDeque::from_iter((0..sources.len()).filter(|&it| self.is_final(it)));
        queue.iter().for_each(|&end| distances[end] = 0);
        while let Some(vertex) = queue.pop_front() {
            for &source in &sources[vertex] {
                if distances[source] == usize::MAX {
                    distances[source] = distances[vertex] + 1;
                    queue.push_back(source);
                }
            }
        }
        distances
    }

    /// For each vertex, whether a trace can go from it to an end.
    pub fn can_end(&self) -> Vec<bool> {
        let distances = self.distances_to_end().into_iter();
        distances.map(|distance| distance < usize::MAX).collect()
    }
}
