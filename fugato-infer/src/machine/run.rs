//! Follows a trace through a machine, on every path at once.

use super::Machine;
use crate::log::TypeId;

/// The paths of a trace: those that end with it, or else those that go furthest.
pub(crate) struct Run<'m> {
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
    pub fn run(
        &self,
        trace: impl IntoIterator<Item = TypeId>,
        allows: impl Fn(usize, usize) -> bool,
    ) -> Run<'_> {
        let (mut steps, mut ends, mut length, mut is_whole) = (Vec::new(), vec![0], 0, true);
        for kind in trace {
            let (first, edges) = (
                steps.len(),
                ends.iter().flat_map(|&it| self.steps(it, kind)),
            );
            steps.extend(
                edges
                    .filter(|&it| allows(length, it))
                    .map(|it| (length, it)),
            );
            is_whole = steps.len() > first;
            if !is_whole {
                break;
            }
            ends.clear();
            ends.extend(steps[first..].iter().map(|step| self.edges[step.1].to));
            ends.sort_unstable();
            ends.dedup();
            length += 1;
        }
        let is_accepted = is_whole && ends.iter().any(|&it| self.is_final(it));
        ends.retain(|&vertex| !is_accepted || self.is_final(vertex));

        let (mut kept, mut alive) = (Vec::with_capacity(length), ends.clone());
        for level in steps.chunk_by(|a, b| a.0 == b.0).rev() {
            let first = kept.len();
            kept.extend(
                level
                    .iter()
                    .filter(|step| alive.contains(&self.edges[step.1].to)),
            );
            alive.clear();
            alive.extend(
                kept[first..]
                    .iter()
                    .map(|step: &(_, usize)| self.edges[step.1].from),
            );
        }
        kept.reverse();
        Run {
            machine: self,
            steps: kept,
            length,
            ends,
            is_accepted,
        }
    }
}

impl Run<'_> {
    /// For each event that was followed, its edges.
    pub fn levels(&self) -> impl Iterator<Item = impl Iterator<Item = usize>> {
        let levels = self.steps.chunk_by(|a, b| a.0 == b.0);
        levels.map(|level| level.iter().map(|step| step.1))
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
