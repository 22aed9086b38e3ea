//! The shortest tour of a small errand, by A* over positions and what has been covered.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::allowance;
use super::errand::Errand;
use crate::Error;
use crate::graph::{Link, LinkId, Position, VertexId};

/// A set of open wants.
type Mask = u64;

pub(super) enum Verdict {
    Shortest(Vec<LinkId>),
    NoneShorter,
    Unknown,
}

struct Node {
    position: Position,
    met: Mask,
    edges: usize,
    jumps: usize,
    step: (usize, LinkId),
}

/// A lower bound on the edges that the required ones still take.
struct Estimate {
    /// For each required edge, its wants and the groups of its ends.
    required: Vec<(Mask, usize, usize)>,
    /// Vertices with one shared state are one group, since jumps are free.
    groups: FxHashMap<VertexId, usize>,
    balance: Vec<isize>,
}

impl Estimate {
    fn new(errand: &Errand<'_>, masks: &[Mask]) -> Self {
        let layout = errand.layout;
        let (mut groups, mut known) = (FxHashMap::default(), FxHashMap::default());
        let key = |vertex: VertexId| match layout.elements[vertex].shared_state.as_str() {
            "" => Ok(vertex),
            state => Err(state),
        };
        let mut group = |vertex| {
            let next = known.len();
            *known.entry(key(vertex)).or_insert(next)
        };
        let required = errand.required().into_iter().map(|link| {
            let Link { from, to, edge, .. } = layout.links[link];
            (edge.map_or(0, |edge| masks[edge]), group(from), group(to))
        });
        let required = required.collect();
        for vertex in 0..layout.vertex_count {
            groups.extend(known.get(&key(vertex)).map(|&group| (vertex, group)));
        }
        Self {
            required,
            groups,
            balance: vec![0; known.len()],
        }
    }

    /// Each required edge, and one more for each that must begin where no other ends.
    fn edges(&mut self, vertex: VertexId, met: Mask) -> usize {
        self.balance.fill(0);
        let mut edges = 0;
        for &(_, from, to) in self.required.iter().filter(|edge| edge.0 & !met != 0) {
            self.balance[from] += 1;
            self.balance[to] -= 1;
            edges += 1;
        }
        if let Some(&here) = self.groups.get(&vertex) {
            self.balance[here] -= 1;
        }
        let repeats = self.balance.iter().map(|&it| it.max(0).unsigned_abs());
        edges + repeats.sum::<usize>()
    }
}

/// Looks for a tour of under `limit` edges, trying at most `budget` links.
pub(super) fn shortest(
    from: &Position,
    errand: &Errand<'_>,
    limit: usize,
    budget: usize,
) -> Result<Verdict, Error> {
    let (layout, goal) = (errand.layout, &errand.goal);
    if errand.open_wants().count() > Mask::BITS as usize {
        return Ok(Verdict::Unknown);
    }
    let mut masks = vec![0; layout.elements.len()];
    let mut quotas = vec![0; goal.quotas.len()];
    for (bit, want) in errand.open_wants().enumerate() {
        let want = &goal.wants[want];
        quotas[want.quota] |= (1 as Mask) << bit;
        (want.elements.iter()).for_each(|&element| masks[element] |= (1 as Mask) << bit);
    }
    let mut missing = errand.tally.missing.clone();
    let mut is_covered = |met: Mask| {
        for ((missing, wants), before) in missing.iter_mut().zip(&quotas).zip(&errand.tally.missing)
        {
            *missing = before.saturating_sub((met & wants).count_ones() as usize);
        }
        errand.holds(&missing)
    };
    let guards = FxHashSet::from_iter(layout.links.iter().filter_map(|link| link.guard));
    let slots = FxHashSet::from_iter(guards.iter().flat_map(|&it| layout.scripts.influences(it)));
    let key = |position: &Position, met| {
        let digest = (slots.iter()).fold(0, |hash, &it| position.variables.get(it).digest(hash));
        (position.vertex, digest, met)
    };

    let (gauge, allowance) = (layout.scripts.gauge(), allowance(layout));
    let mut estimate = Estimate::new(errand, &masks);
    let mut nodes = vec![Node {
        position: from.clone(),
        met: 0,
        edges: 0,
        jumps: 0,
        step: (0, 0),
    }];
    let (mut queue, mut effort) = (BinaryHeap::from([Reverse((0, 0, 0, 0))]), 0);
    let mut fewest = FxHashMap::from_iter([(key(from, 0), 0)]);
    while let Some(Reverse((_, _, _, mut index))) = queue.pop() {
        let Node {
            met, edges, jumps, ..
        } = nodes[index];
        let here = nodes[index].position.clone();
        if is_covered(met) && errand.end.is_none_or(|end| end == here.vertex) {
            let mut links = Vec::new();
            while index > 0 {
                links.push(nodes[index].step.1);
                index = nodes[index].step.0;
            }
            links.reverse();
            return Ok(Verdict::Shortest(links));
        }
        effort += layout.exits(here.vertex).len();
        if effort > budget || gauge.work() > allowance {
            return Ok(Verdict::Unknown);
        }
        for id in layout.exits(here.vertex) {
            let link = &layout.links[id];
            let met = link.elements().fold(met, |met, it| met | masks[it]);
            let is_edge = link.edge.is_some();
            let (edges, jumps) = (edges + usize::from(is_edge), jumps + usize::from(!is_edge));
            let rest = estimate.edges(link.to, met);
            if edges + rest >= limit || !layout.is_open(id, &here.variables)? {
                continue;
            }
            let position = layout.after(&here, &[id])?;
            let known = fewest.entry(key(&position, met)).or_insert(usize::MAX);
            if edges < *known {
                *known = edges;
                queue.push(Reverse((edges + rest, rest, jumps, nodes.len())));
                nodes.push(Node {
                    position,
                    met,
                    edges,
                    jumps,
                    step: (index, id),
                });
            }
        }
    }
    Ok(Verdict::NoneShorter)
}
