//! The Chinese postman problem: the shortest walk over given links, guards aside.

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashSet;

use super::flow::{Arc, cheapest_flow};
use crate::Error;
use crate::graph::{Layout, LinkId, VertexId};

/// The costs of a jump, an edge and a new walk. Each outweighs any likely number of the
/// one before.
const COSTS: [i64; 3] = [1, 1 << 16, 1 << 42];
/// The most edges and jumps in a plan.
const MAX_LENGTH: i64 = 20_000_000;

pub(super) struct Trails {
    /// The fewest walks from the start, and of those the shortest.
    pub walks: Vec<Vec<LinkId>>,
    /// Circuits that touch no walk. There are none if every link is required.
    pub strays: Vec<LinkId>,
}

/// Covers those of the `required` links that `start` leads to.
pub(super) fn trails(
    layout: &Layout,
    start: VertexId,
    end: Option<VertexId>,
    required: &[LinkId],
) -> Result<Trails, Error> {
    let links = layout.downstream(start);
    let arc = |&link: &LinkId| {
        let link = &layout.links[link];
        let (from, to) = (link.from, link.to);
        let cost = COSTS[usize::from(link.edge.is_some())];
        Arc { from, to, cost }
    };
    let mut arcs: Vec<_> = links.iter().map(arc).collect();
    // Every walk ends in one more node, from which the next begins again.
    let finish = layout.vertex_count;
    let mut stops: Vec<_> = arcs.iter().map(|arc| arc.to).chain([start]).collect();
    stops.sort_unstable();
    stops.dedup();
    arcs.extend(stops.into_iter().map(|from| Arc {
        from,
        to: finish,
        cost: COSTS[2] * i64::from(end.is_some_and(|end| end != from)),
    }));
    arcs.push(Arc {
        from: finish,
        to: start,
        cost: COSTS[2],
    });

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
    (counts.iter_mut().zip(repeats)).for_each(|(count, repeats)| *count += repeats);
    join_by_jumps(&arcs[..links.len()], &mut counts, start, finish);
    let length: i64 = counts.iter().sum();
    if length > MAX_LENGTH {
        return Err(Error::OutOfReach(format!(
            "{}: the shortest tour has about {length} edges, and the limit is {MAX_LENGTH}",
            layout.models[0].origin
        )));
    }

    let mut unused = vec![Vec::new(); finish + 1];
    for (index, arc) in arcs.iter().enumerate().rev() {
        unused[arc.from].extend((0..counts[index]).map(|_| index));
    }
    let trail = euler(&arcs, &mut unused, start);
    let walks = trail.split(|&arc| arc == arcs.len() - 1);
    let real =
        |trail: &[usize]| Vec::from_iter(trail.iter().filter_map(|&it| links.get(it)).copied());
    Ok(Trails {
        walks: walks.map(real).collect(),
        strays: Vec::from_iter((0..finish).flat_map(|it| real(&euler(&arcs, &mut unused, it)))),
    })
}

/// Each model's edges may balance among themselves. A jump there and back joins such
/// circuits, and costs no edge.
fn join_by_jumps(arcs: &[Arc], counts: &mut [i64], start: VertexId, vertices: usize) {
    let (mut circuits, mut is_used) = (UnionFind::new(vertices), vec![false; vertices]);
    is_used[start] = true;
    for (arc, _) in arcs.iter().zip(&*counts).filter(|it| *it.1 > 0) {
        circuits.union(arc.from, arc.to);
        (is_used[arc.from], is_used[arc.to]) = (true, true);
    }
    let jumps = || {
        arcs.iter()
            .zip(0_usize..)
            .filter(|it| it.0.cost == COSTS[0])
    };
    let joining = jumps()
        .filter(|(it, _)| is_used[it.from] && is_used[it.to] && circuits.union(it.from, it.to));
    let joining =
        FxHashSet::from_iter(joining.flat_map(|(it, _)| [(it.from, it.to), (it.to, it.from)]));
    for (arc, index) in jumps() {
        counts[index] += i64::from(joining.contains(&(arc.from, arc.to)));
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
