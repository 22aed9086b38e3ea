//! Shortest paths between any two vertices, whatever the guards say.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::graph::{Layout, LinkId, VertexId};

/// Shortest paths to each vertex, found when first needed.
pub(super) struct Paths<'g> {
    layout: &'g Layout,
    entrances: Vec<Vec<LinkId>>,
    /// By target, twice over: for each vertex, the cost and the first link.
    rows: Vec<Vec<(u32, u32)>>,
}

impl<'g> Paths<'g> {
    pub fn new(layout: &'g Layout) -> Self {
        let mut entrances = vec![Vec::new(); layout.vertex_count];
        (layout.inner_links()).for_each(|link| entrances[layout.links[link].to].push(link));
        let rows = vec![Vec::new(); 2 * layout.vertex_count];
        Self {
            layout,
            entrances,
            rows,
        }
    }

    /// The cost of a shortest path, or `u32::MAX`. It has guards only if `guarded`.
    pub fn cost(&mut self, from: VertexId, to: VertexId, guarded: bool, effort: &mut usize) -> u32 {
        self.row(to, guarded, effort)[from].0
    }

    /// Adds a path whose cost has been found.
    pub fn join(&self, mut from: VertexId, to: VertexId, guarded: bool, tour: &mut Vec<LinkId>) {
        while from != to {
            let link = self.rows[2 * to + usize::from(guarded)][from].1 as usize;
            tour.push(link);
            from = self.layout.links[link].to;
        }
    }

    fn row(&mut self, to: VertexId, guarded: bool, effort: &mut usize) -> &[(u32, u32)] {
        let row = &mut self.rows[2 * to + usize::from(guarded)];
        if row.is_empty() {
            *effort += 2 * self.layout.links.len() + self.entrances.len();
            row.resize(self.entrances.len(), (u32::MAX, 0));
            row[to].0 = 0;
            let mut queue = BinaryHeap::from([Reverse((0, to))]);
            while let Some(Reverse((cost, vertex))) = queue.pop() {
                for &id in &self.entrances[vertex] {
                    let link = &self.layout.links[id];
                    let cost = u32::saturating_add(cost, link.cost() as u32);
                    if (guarded || link.guard.is_none()) && cost < row[link.from].0 {
                        row[link.from] = (cost, id as u32);
                        queue.push(Reverse((cost, link.from)));
                    }
                }
            }
        }
        row
    }
}
