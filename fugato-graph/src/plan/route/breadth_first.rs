//! Breadth-first searches, cheap enough to make before every move or for every candidate.

use std::collections::VecDeque;

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::search::{RouteResult, Searcher};
use crate::graph::{LinkId, Position, Tables, VertexId};
use crate::plan::tree::SearchTree;

/// Finds routes that make no detour to open a guard.
#[derive(Default)]
pub(crate) struct Nearby {
    /// The fewest edges to each vertex. It is reused, since a search touches little of it.
    depths: Vec<usize>,
}

impl Nearby {
    /// A route to the wanted link that has `rank` nearer ones, or to a random one if there
    /// are not so many.
    pub fn route(
        &mut self,
        searcher: &mut Searcher<'_>,
        from: &Position,
        rank: usize,
        is_wanted: impl Fn(LinkId) -> bool,
        is_barred: impl Fn(LinkId) -> bool,
    ) -> RouteResult {
        // After an error, the half-filled table is dropped.
        let (tables, mut depths) = (searcher.tables, std::mem::take(&mut self.depths));
        depths.resize(tables.root() + 1, usize::MAX);
        depths[from.vertex] = 0;
        // Each node is a position, and the number of edges to it.
        let mut tree = SearchTree::new((from.clone(), 0));
        let (mut queue, mut found) = (VecDeque::from([0]), Vec::new());
        'search: while let Some(index) = queue.pop_front() {
            let (Position { vertex, .. }, edges) = tree.nodes[index];
            if depths[vertex] < edges {
                continue;
            }
            let [exits, more] = tree.exits(tables, index, vertex);
            // The order of the file must not decide among equally near links.
            let first = searcher.random.random_range(exits.start..=exits.end);
            for link in (first..exits.end).chain(exits.start..first).chain(more) {
                let (to, is_edge) = (tables.links[link].to, tables.links[link].edge.is_some());
                let edges = edges + usize::from(is_edge);
                let (is_goal, is_closer) = (is_wanted(link), edges < depths[to]);
                if !(is_goal || is_closer) || searcher.closed.contains_key(&link) || is_barred(link)
                {
                    continue;
                }
                let Some(position) = searcher.try_link(link, &tree.nodes[index].0)? else {
                    continue;
                };
                if is_goal {
                    found.push((index, link));
                    if found.len() > rank {
                        break 'search;
                    }
                }
                if is_closer {
                    depths[to] = edges;
                    let child = tree.add(index, link, (position, edges));
                    match is_edge {
                        true => queue.push_back(child),
                        false => queue.push_front(child),
                    }
                }
            }
        }
        for (position, _) in &tree.nodes {
            depths[position.vertex] = usize::MAX;
        }
        self.depths = depths;
        let chosen = found
            .get(rank)
            .or_else(|| found.choose(&mut searcher.random));
        Ok(chosen.map(|&(node, link)| [tree.path_to(node), vec![link]].concat()))
    }
}

/// The cheapest path between two vertices, whatever the guards say.
pub(super) fn ignoring_guards(
    tables: &Tables,
    from: VertexId,
    to: VertexId,
) -> Option<Vec<LinkId>> {
    // Costs begin at 1, so that 0 can mean unseen and a large graph's tables stay untouched.
    let (mut costs, mut arrivals) = (vec![0; tables.root() + 1], vec![0; tables.root() + 1]);
    let (links, costs, arrivals) = (&*tables.links, &mut *costs, &mut *arrivals);
    costs[from] = 1;
    let mut queue = VecDeque::from([from]);
    while let Some(vertex) = queue.pop_front() {
        if costs[to] != 0 && costs[vertex] >= costs[to] {
            continue;
        }
        let exits = match vertex == from {
            true => [tables.exits(vertex), 0..0],
            false => tables.exits_after(arrivals[vertex]),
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
    if costs[to] == 0 {
        return None;
    }
    let (mut path, mut vertex) = (Vec::new(), to);
    while vertex != from {
        path.push(arrivals[vertex]);
        vertex = links[arrivals[vertex]].from;
    }
    path.reverse();
    Some(path)
}
