//! Breadth-first searches, cheap enough to make before every move or for every candidate.

use std::collections::VecDeque;

use super::router::Router;
use crate::Error;
use crate::graph::{Layout, LinkId, Position, VertexId};

struct Node {
    position: Position,
    edges: usize,
    /// The node before, and the link from there.
    step: (usize, LinkId),
}

impl Router<'_> {
    /// A way to take the wanted link that has `rank` nearer ones, or any if there are not
    /// so many. It does not go out of the way for a guard.
    pub fn nearby(
        &mut self,
        from: &Position,
        rank: usize,
        is_wanted: impl Fn(LinkId) -> bool,
        is_barred: impl Fn(LinkId) -> bool,
    ) -> Result<Option<Vec<LinkId>>, Error> {
        let (layout, mut depths) = (self.layout, std::mem::take(&mut self.depths));
        depths.resize(layout.origin() + 1, usize::MAX);
        depths[from.vertex] = 0;
        let mut nodes = vec![Node {
            position: from.clone(),
            edges: 0,
            step: (0, 0),
        }];
        let (mut queue, mut found) = (VecDeque::from([0]), Vec::new());
        'search: while let Some(index) = queue.pop_front() {
            let (vertex, edges) = (nodes[index].position.vertex, nodes[index].edges);
            if depths[vertex] < edges {
                continue;
            }
            let [own, back] = match index {
                0 => [layout.exits(vertex), 0..0],
                _ => layout.exits_after(nodes[index].step.1),
            };
            // So that the order of the file does not decide among equally near links.
            let first = self.random.usize(own.start..=own.end);
            for link in [first..own.end, own.start..first, back]
                .into_iter()
                .flatten()
            {
                let (to, is_edge) = (layout.links[link].to, layout.links[link].edge.is_some());
                let edges = edges + usize::from(is_edge);
                let (is_goal, is_closer) = (is_wanted(link), edges < depths[to]);
                if !(is_goal || is_closer) || self.closed.contains_key(&link) || is_barred(link) {
                    continue;
                }
                let Some(position) = self.attempt(link, &nodes[index].position)? else {
                    continue;
                };
                let step = (index, link);
                if is_goal {
                    found.push(step);
                    if found.len() > rank {
                        break 'search;
                    }
                }
                if is_closer {
                    depths[to] = edges;
                    match is_edge {
                        true => queue.push_back(nodes.len()),
                        false => queue.push_front(nodes.len()),
                    }
                    nodes.push(Node {
                        position,
                        edges,
                        step,
                    });
                }
            }
        }
        (nodes.iter()).for_each(|node| depths[node.position.vertex] = usize::MAX);
        self.depths = depths;
        let last = found.get(rank).or_else(|| self.random.choice(&found));
        let before = |&(index, _): &(usize, LinkId)| (index > 0).then(|| nodes[index].step);
        let mut links = Vec::from_iter(std::iter::successors(last.copied(), before).map(|it| it.1));
        links.reverse();
        Ok(last.map(|_| links))
    }
}

/// The cheapest way between two vertices, whatever the guards say.
pub(super) fn unguarded(layout: &Layout, from: VertexId, to: VertexId) -> Option<Vec<LinkId>> {
    // Costs begin at 1, so that 0 can mean unseen and a large graph's tables stay untouched.
    let (mut costs, mut arrivals) = (vec![0; layout.origin() + 1], vec![0; layout.origin() + 1]);
    let (links, costs, arrivals) = (&*layout.links, &mut *costs, &mut *arrivals);
    costs[from] = 1;
    let mut queue = VecDeque::from([from]);
    while let Some(vertex) = queue.pop_front() {
        if costs[to] != 0 && costs[vertex] >= costs[to] {
            continue;
        }
        let exits = match vertex == from {
            true => [layout.exits(vertex), 0..0],
            false => layout.exits_after(arrivals[vertex]),
        };
        for range in &exits {
            for id in range.clone() {
                let link = &links[id];
                let cost = costs[vertex] + link.cost();
                if costs[link.to] == 0 || cost < costs[link.to] {
                    (costs[link.to], arrivals[link.to]) = (cost, id);
                    match link.edge {
                        Some(_) => queue.push_back(link.to),
                        None => queue.push_front(link.to),
                    }
                }
            }
        }
    }
    let (mut way, mut vertex) = (Vec::new(), to);
    (costs[to] != 0).then_some(())?;
    while vertex != from {
        way.push(arrivals[vertex]);
        vertex = links[arrivals[vertex]].from;
    }
    way.reverse();
    Some(way)
}
