//! Minimum-cost flow on arcs with no capacity, by the primal-dual method.
//!
//! petgraph has none, and the crates that do are GPL or wrap C++.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

#[derive(Clone, Copy)]
pub(super) struct Arc {
    pub from: usize,
    pub to: usize,
    pub cost: i64,
}

/// The cheapest flow on each arc that takes every node's `excess` to the nodes where it
/// is negative. The nodes with arcs must be strongly connected.
pub(super) fn cheapest_flow(arcs: &[Arc], excess: Vec<i64>) -> Vec<i64> {
    let mut network = Network {
        arcs,
        flow: vec![0; arcs.len()],
        ways: vec![Vec::new(); excess.len()],
        prices: vec![0; excess.len()],
        excess,
    };
    for (index, arc) in arcs.iter().enumerate().filter(|it| it.1.from != it.1.to) {
        network.ways[arc.from].push(2 * index);
        network.ways[arc.to].push(2 * index + 1);
    }
    // Pricing from one side alone would serve a long line one source at a time.
    let mut from_sinks = false;
    while network.excess.iter().any(|&excess| excess > 0) {
        network.reprice(from_sinks);
        while network.push_along_free_ways() {}
        from_sinks = !from_sinks;
    }
    network.flow
}

/// Way `2 * i` adds flow to arc `i`, and way `2 * i + 1` takes flow back.
struct Network<'a> {
    arcs: &'a [Arc],
    flow: Vec<i64>,
    ways: Vec<Vec<usize>>,
    /// They keep every usable way's reduced cost from being negative.
    prices: Vec<i64>,
    excess: Vec<i64>,
}

impl Network<'_> {
    #[inline]
    fn head(&self, way: usize) -> usize {
        let arc = &self.arcs[way / 2];
        if way.is_multiple_of(2) {
            arc.to
        } else {
            arc.from
        }
    }

    /// `None` if the way has no flow to take back. An arc with flow always costs 0.
    #[inline]
    fn reduced_cost(&self, way: usize) -> Option<i64> {
        let arc = &self.arcs[way / 2];
        match way.is_multiple_of(2) {
            true => Some(arc.cost + self.prices[arc.from] - self.prices[arc.to]),
            false => (self.flow[way / 2] > 0).then_some(0),
        }
    }

    /// Makes the shortest paths from the sources, or to the sinks, free.
    fn reprice(&mut self, from_sinks: bool) {
        let sign = if from_sinks { -1 } else { 1 };
        let roots = (0..self.excess.len()).filter(|&node| sign * self.excess[node] > 0);
        let mut queue: BinaryHeap<_> = roots.map(|node| Reverse((0, node))).collect();
        let mut distances = vec![i64::MAX; self.excess.len()];
        queue.iter().for_each(|root| distances[root.0.1] = 0);
        while let Some(Reverse((distance, node))) = queue.pop() {
            if distance > distances[node] {
                continue;
            }
            for &way in &self.ways[node] {
                let next = self.head(way);
                if let Some(cost) = self.reduced_cost(way ^ usize::from(from_sinks))
                    && distance + cost < distances[next]
                {
                    distances[next] = distance + cost;
                    queue.push(Reverse((distance + cost, next)));
                }
            }
        }
        for (price, distance) in self.prices.iter_mut().zip(distances) {
            *price += if distance == i64::MAX {
                0
            } else {
                sign * distance
            };
        }
    }

    /// For each node, the fewest free ways that lead from it to a sink.
    fn levels(&self) -> Vec<usize> {
        let mut levels = vec![usize::MAX; self.excess.len()];
        let sinks = (0..levels.len()).filter(|&node| self.excess[node] < 0);
        let mut queue: VecDeque<_> = sinks.collect();
        queue.iter().for_each(|&node| levels[node] = 0);
        while let Some(node) = queue.pop_front() {
            for &way in &self.ways[node] {
                let before = self.head(way);
                if levels[before] == usize::MAX && self.reduced_cost(way ^ 1) == Some(0) {
                    levels[before] = levels[node] + 1;
                    queue.push_back(before);
                }
            }
        }
        levels
    }

    /// Sends flow by depth-first search, lower levels first. Returns whether any went.
    fn push_along_free_ways(&mut self) -> bool {
        let levels = self.levels();
        let (mut tried, mut on_path) = (vec![0; levels.len()], vec![false; levels.len()]);
        let (mut path, mut pushed) = (Vec::new(), false);
        for source in 0..levels.len() {
            let mut node = source;
            while self.excess[source] > 0 && levels[source] != usize::MAX {
                on_path[node] = true;
                if self.excess[node] < 0 {
                    self.augment(source, node, &path);
                    (path.drain(..)).for_each(|way| on_path[self.head(way)] = false);
                    (node, pushed) = (source, true);
                    continue;
                }
                let ways = &self.ways[node];
                if tried[node] < 2 * ways.len() {
                    let way = ways[tried[node] % ways.len()];
                    let next = self.head(way);
                    // Going on past a sink that has just been filled saves whole rounds.
                    let in_turn = (levels[next] < levels[node]) == (tried[node] < ways.len());
                    let is_useful = in_turn && levels[next] != usize::MAX && !on_path[next];
                    if is_useful && self.reduced_cost(way) == Some(0) {
                        path.push(way);
                        node = next;
                    } else {
                        tried[node] += 1;
                    }
                    continue;
                }
                on_path[node] = false;
                let Some(way) = path.pop() else { break };
                node = self.head(way ^ 1);
                tried[node] += 1;
            }
            on_path[source] = false;
        }
        pushed
    }

    fn augment(&mut self, source: usize, sink: usize, path: &[usize]) {
        let taken_back = path.iter().filter(|way| !way.is_multiple_of(2));
        let most = self.excess[source].min(-self.excess[sink]);
        let amount = taken_back.fold(most, |most, way| most.min(self.flow[way / 2]));
        for way in path {
            self.flow[way / 2] += if way.is_multiple_of(2) {
                amount
            } else {
                -amount
            };
        }
        self.excess[source] -= amount;
        self.excess[sink] += amount;
    }
}
