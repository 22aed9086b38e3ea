//! Shortest paths between any two vertices, whatever the guards say.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::graph::{LinkId, Tables, VertexId};

/// The cost between two vertices that no path joins.
pub(super) const NO_PATH: u32 = u32::MAX;

/// A shortest path from some vertex. It is small, since there may be one for each pair.
#[derive(Clone, Copy)]
struct Path {
    cost: u32,
    first_link: u32,
}

/// Shortest paths to each vertex, found by Dijkstra's method when first needed.
pub(super) struct Paths<'g> {
    tables: &'g Tables,
    entrances: Vec<Vec<LinkId>>,
    /// For each target, the paths from all vertices: a row without guarded links, and one with.
    rows: Vec<Vec<Path>>,
}

impl<'g> Paths<'g> {
    pub fn new(tables: &'g Tables) -> Self {
        let mut entrances = vec![Vec::new(); tables.vertex_count];
        for link in tables.inner_links() {
            entrances[tables.links[link].to].push(link);
        }
        let rows = vec![Vec::new(); 2 * tables.vertex_count];
        Self {
            tables,
            entrances,
            rows,
        }
    }

    /// The cost of a shortest path, or [`NO_PATH`]. It takes guarded links only if `guarded`.
    pub fn cost(&mut self, from: VertexId, to: VertexId, guarded: bool, work: &mut usize) -> u32 {
        let row = &mut self.rows[2 * to + usize::from(guarded)];
        if row.is_empty() {
            *work += 2 * self.tables.links.len() + self.entrances.len();
            let none = Path {
                cost: NO_PATH,
                first_link: 0,
            };
            row.resize(self.entrances.len(), none);
            row[to].cost = 0;
            let mut queue = BinaryHeap::from([Reverse((0, to))]);
            while let Some(Reverse((cost, vertex))) = queue.pop() {
                for &id in &self.entrances[vertex] {
                    let link = &self.tables.links[id];
                    let cost = u32::saturating_add(cost, link.cost() as u32);
                    if (guarded || link.guard.is_none()) && cost < row[link.from].cost {
                        row[link.from] = Path {
                            cost,
                            first_link: id as u32,
                        };
                        queue.push(Reverse((cost, link.from)));
                    }
                }
            }
        }
        row[from].cost
    }

    /// Adds a path whose cost has been found.
    pub fn join(&self, mut from: VertexId, to: VertexId, guarded: bool, tour: &mut Vec<LinkId>) {
        while from != to {
            let link = self.rows[2 * to + usize::from(guarded)][from].first_link as usize;
            tour.push(link);
            from = self.tables.links[link].to;
        }
    }
}
