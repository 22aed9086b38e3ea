//! The Chinese postman problem: the shortest walk over given links, guards aside.

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashSet;

use super::flow::{Arc, cheapest_flow};
use crate::error::Error;
use crate::graph::{LinkId, VertexId};
use crate::plan::remaining::Remaining;

// Each of these costs outweighs any likely number of the one before.
const JUMP_COST: i64 = 1;
const EDGE_COST: i64 = 1 << 16;
const WALK_COST: i64 = 1 << 42;
/// The most edges and jumps in a plan.
const MAX_LENGTH: i64 = 20_000_000;

pub(super) struct Solution {
    /// The fewest walks from the start, and of those the shortest.
    pub walks: Vec<Vec<LinkId>>,
    /// Circuits that touch no walk. There are none if every link is required.
    pub circuits: Vec<LinkId>,
}

/// Covers those of the required links that `start` leads to.
pub(super) fn solve(start: VertexId, remaining: &Remaining<'_>) -> Result<Solution, Error> {
    let (tables, required) = (remaining.tables, remaining.required_links());
    let links = tables.downstream(start);
    let arc = |from, to, cost| Arc { from, to, cost };
    let mut arcs = Vec::new();
    for link in links.iter().map(|&link| &tables.links[link]) {
        let cost = link.edge.map_or(JUMP_COST, |_| EDGE_COST);
        arcs.push(arc(link.from, link.to, cost));
    }
    // Every walk ends in one more node, from which the next begins again.
    let finish = tables.vertex_count;
    let mut stops: Vec<_> = arcs.iter().map(|arc| arc.to).chain([start]).collect();
    stops.sort_unstable();
    stops.dedup();
    for from in stops {
        let cost = WALK_COST * i64::from(!remaining.may_end_at(from));
        arcs.push(arc(from, finish, cost));
    }
    arcs.push(arc(finish, start, WALK_COST));

    let is_required = |link| i64::from(required.binary_search(link).is_ok());
    let mut counts: Vec<_> = links.iter().map(is_required).collect();
    counts.resize(arcs.len(), 0);
    let mut excess = vec![0; finish + 1];
    (excess[start], excess[finish]) = (1, -1);
    for (arc, count) in arcs.iter().zip(&counts) {
        excess[arc.to] += count;
        excess[arc.from] -= count;
    }
    let repeats = cheapest_flow(&arcs, excess);
    for (count, repeats) in counts.iter_mut().zip(repeats) {
        *count += repeats;
    }
    join_by_jumps(&arcs[..links.len()], &mut counts, start, finish);
    let length: i64 = counts.iter().sum();
    if length > MAX_LENGTH {
        return Err(Error::OutOfReach(format!(
            "{}: the shortest tour has about {length} edges, and the limit is {MAX_LENGTH}",
            tables.models[0].origin
        )));
    }

    let mut unused = vec![Vec::new(); finish + 1];
    for (index, arc) in arcs.iter().enumerate().rev() {
        unused[arc.from].extend((0..counts[index]).map(|_| index));
    }
    let trail = euler(&arcs, &mut unused, start);
    let walks = trail.split(|&arc| arc == arcs.len() - 1);
    // The arcs to and from `finish` stand for no link.
    let links_of =
        |arcs: &[usize]| Vec::from_iter(arcs.iter().filter_map(|&it| links.get(it)).copied());
    let mut circuits = Vec::new();
    for vertex in 0..finish {
        circuits.extend(links_of(&euler(&arcs, &mut unused, vertex)));
    }
    Ok(Solution {
        walks: walks.map(links_of).collect(),
        circuits,
    })
}

/// Each model's edges may balance among themselves. A jump there and back joins such
/// circuits, and costs no edge.
fn join_by_jumps(arcs: &[Arc], counts: &mut [i64], start: VertexId, vertices: usize) {
    let (mut circuits, mut is_used) = (UnionFind::new(vertices), vec![false; vertices]);
    is_used[start] = true;
    for (arc, _) in arcs.iter().zip(&*counts).filter(|(_, count)| **count > 0) {
        circuits.union(arc.from, arc.to);
        (is_used[arc.from], is_used[arc.to]) = (true, true);
    }
    let mut joining = FxHashSet::default();
    for &Arc { from, to, cost } in arcs {
        if cost == JUMP_COST && is_used[from] && is_used[to] && !circuits.equiv(from, to) {
            circuits.union(from, to);
            joining.extend([(from, to), (to, from)]);
        }
    }
    for (arc, count) in arcs.iter().zip(counts) {
        if arc.cost == JUMP_COST && joining.contains(&(arc.from, arc.to)) {
            *count += 1;
        }
    }
}

/// Hierholzer's trail over the unused arcs that `start` is connected to.
fn euler(arcs: &[Arc], unused: &mut [Vec<usize>], start: usize) -> Vec<usize> {
    let (mut pending, mut trail, mut node) = (Vec::new(), Vec::new(), start);
    loop {
        if let Some(arc) = unused[node].pop() {
            pending.push(arc);
            node = arcs[arc].to;
        } else if let Some(arc) = pending.pop() {
            trail.push(arc);
            node = arcs[arc].from;
        } else {
            trail.reverse();
            return trail;
        }
    }
}
