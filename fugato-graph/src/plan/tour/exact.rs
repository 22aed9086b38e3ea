//! The shortest tour for a small goal, by A* over positions and what has been covered.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::Error;
use crate::graph::{Link, LinkId, Position, VertexId};
use crate::plan::budget::Budget;
use crate::plan::remaining::Remaining;
use crate::plan::tree::SearchTree;

/// A set of pending items.
type Mask = u64;

pub(super) enum Outcome {
    Shortest(Vec<LinkId>),
    NoneShorter,
    Unknown,
}

struct Node {
    position: Position,
    met: Mask,
    edges: usize,
    jumps: usize,
}

/// A lower bound on the edges that the required ones still take.
struct Estimate {
    /// For each required edge, its items and the groups of its ends.
    required: Vec<(Mask, usize, usize)>,
    /// For each vertex, its group, if a required edge touches that. Vertices with one
    /// shared state are one group, since jumps are free.
    groups: Vec<Option<usize>>,
    /// Scratch space: for each group, the required edges out of it less those into it.
    balance: Vec<isize>,
}

impl Estimate {
    fn new(remaining: &Remaining<'_>, masks: &[Mask]) -> Self {
        let tables = remaining.tables;
        let mut first_with_state = FxHashMap::default();
        let mut groups = Vec::new();
        for vertex in 0..tables.vertex_count {
            groups.push(match tables.elements[vertex].shared_state.as_str() {
                "" => vertex,
                state => *first_with_state.entry(state).or_insert(vertex),
            });
        }
        let (mut indices, mut required) = (FxHashMap::default(), Vec::new());
        for link in remaining.required_links() {
            let Link { from, to, edge, .. } = tables.links[link];
            let [from, to] = [from, to].map(|vertex| {
                let next = indices.len();
                *indices.entry(groups[vertex]).or_insert(next)
            });
            required.push((edge.map_or(0, |edge| masks[edge]), from, to));
        }
        Self {
            required,
            groups: groups.iter().map(|it| indices.get(it).copied()).collect(),
            balance: vec![0; indices.len()],
        }
    }

    /// Each required edge, and one more for each that must begin where no other ends.
    fn edges(&mut self, vertex: VertexId, met: Mask) -> usize {
        self.balance.fill(0);
        let mut edges = 0;
        for &(_, from, to) in self.required.iter().filter(|(items, ..)| items & !met != 0) {
            self.balance[from] += 1;
            self.balance[to] -= 1;
            edges += 1;
        }
        if let Some(here) = self.groups[vertex] {
            self.balance[here] -= 1;
        }
        let repeats = self.balance.iter().map(|&it| it.max(0).unsigned_abs());
        edges + repeats.sum::<usize>()
    }
}

/// Looks for a tour of under `limit` edges, trying at most `max_links` links.
pub(super) fn shortest(
    from: &Position,
    remaining: &Remaining<'_>,
    limit: usize,
    max_links: usize,
) -> Result<Outcome, Error> {
    let (tables, goal) = (remaining.tables, &remaining.goal);
    if remaining.pending_items().count() > Mask::BITS as usize {
        return Ok(Outcome::Unknown);
    }
    let mut masks = vec![0; tables.elements.len()];
    let mut quotas = vec![0; goal.quotas.len()];
    for (bit, item) in remaining.pending_items().enumerate() {
        let item = &goal.items[item];
        quotas[item.quota] |= (1 as Mask) << bit;
        for &element in &item.elements {
            masks[element] |= (1 as Mask) << bit;
        }
    }
    let mut missing = remaining.tally.missing.clone();
    let mut is_covered = |met: Mask| {
        for (quota, items) in quotas.iter().enumerate() {
            let covered = (met & items).count_ones() as usize;
            missing[quota] = remaining.tally.missing[quota].saturating_sub(covered);
        }
        remaining.holds(&missing)
    };
    let guards = FxHashSet::from_iter(tables.links.iter().filter_map(|link| link.guard));
    let slots = FxHashSet::from_iter(guards.iter().flat_map(|&it| tables.scripts.influences(it)));
    let state_of = |position: &Position, met| {
        let digest = (slots.iter()).fold(0, |hash, &it| position.variables.get(it).digest(hash));
        (position.vertex, digest, met)
    };

    let budget = Budget::for_phase(tables);
    let mut estimate = Estimate::new(remaining, &masks);
    let mut tree = SearchTree::new(Node {
        position: from.clone(),
        met: 0,
        edges: 0,
        jumps: 0,
    });
    let (mut queue, mut links_tried) = (BinaryHeap::from([Reverse((0, 0, 0, 0))]), 0);
    let mut fewest = FxHashMap::from_iter([(state_of(from, 0), 0)]);
    while let Some(Reverse((_, _, _, index))) = queue.pop() {
        let Node {
            met, edges, jumps, ..
        } = tree.nodes[index];
        let here = tree.nodes[index].position.clone();
        if is_covered(met) && remaining.may_end_at(here.vertex) {
            return Ok(Outcome::Shortest(tree.path_to(index)));
        }
        links_tried += tables.exits(here.vertex).len();
        if links_tried > max_links || budget.is_spent() {
            return Ok(Outcome::Unknown);
        }
        for id in tables.exits(here.vertex) {
            let link = &tables.links[id];
            let met = link.elements().fold(met, |met, it| met | masks[it]);
            let is_edge = link.edge.is_some();
            let (edges, jumps) = (edges + usize::from(is_edge), jumps + usize::from(!is_edge));
            let rest = estimate.edges(link.to, met);
            if edges + rest >= limit || !tables.is_open(id, &here.variables)? {
                continue;
            }
            let position = tables.after(&here, &[id])?;
            let known = fewest.entry(state_of(&position, met)).or_insert(usize::MAX);
            if edges < *known {
                *known = edges;
                let node = Node {
                    position,
                    met,
                    edges,
                    jumps,
                };
                let child = tree.add(index, id, node);
                queue.push(Reverse((edges + rest, rest, jumps, child)));
            }
        }
    }
    Ok(Outcome::NoneShorter)
}
