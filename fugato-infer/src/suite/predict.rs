//! Lists the paths of a machine from the start to an end, shortest first.

use std::ops::{Deref, Range};

use fixedbitset::FixedBitSet;

use crate::machine::Machine;

/// For each length in turn, a depth-first search that never enters a dead end.
pub(crate) struct Paths<M> {
    machine: M,
    /// For each number of steps up to the current length, the vertices from which a
    /// trace can end after exactly that many.
    can_end: Vec<FixedBitSet>,
    path: Vec<usize>,
    /// For each vertex of the path, the edges that are still to try.
    untried: Vec<Range<usize>>,
}

impl<M: Deref<Target = Machine>> Paths<M> {
    pub fn new(machine: M) -> Self {
        let finals = (0..machine.endings.len()).filter(|&vertex| machine.is_final(vertex));
        Self {
            can_end: vec![finals.collect()],
            machine,
            path: Vec::new(),
            untried: Vec::new(),
        }
    }
}

impl<M: Deref<Target = Machine>> Iterator for Paths<M> {
    type Item = Vec<usize>;

    fn next(&mut self) -> Option<Vec<usize>> {
        let edges = &self.machine.edges;
        loop {
            let length = self.can_end.len() - 1;
            let Some(untried) = self.untried.last_mut() else {
                let before = (edges.iter()).filter(|edge| self.can_end[length].contains(edge.to));
                let before = FixedBitSet::from_iter(before.map(|edge| edge.from));
                if before.is_clear() {
                    return None;
                }
                self.can_end.push(before);
                self.untried.push(self.machine.exits(0));
                continue;
            };
            let can_end = &self.can_end[length - self.path.len() - 1];
            match untried.find(|&edge| can_end.contains(edges[edge].to)) {
                Some(edge) if self.path.len() + 1 == length => {
                    return Some([self.path.as_slice(), &[edge]].concat());
                }
                Some(edge) => {
                    self.path.push(edge);
                    self.untried.push(self.machine.exits(edges[edge].to));
                }
                None => {
                    self.path.pop();
                    self.untried.pop();
                }
            }
        }
    }
}
