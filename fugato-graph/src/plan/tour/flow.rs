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
        residuals: vec![Vec::new(); excess.len()],
        potentials: vec![0; excess.len()],
        excess,
    };
    for (index, arc) in arcs.iter().enumerate() {
        if arc.from != arc.to {
            network.residuals[arc.from].push(2 * index);
            network.residuals[arc.to].push(2 * index + 1);
        }
    }
    // Updating from one side alone would serve a long line one source at a time.
    let mut from_sinks = false;
    while network.excess.iter().any(|&excess| excess > 0) {
        network.update_potentials(from_sinks);
        while network.push_along_tight_arcs() {}
        from_sinks = !from_sinks;
    }
    network.flow
}

/// The residual network. Residual arc `2 * i` adds flow to arc `i`, and `2 * i + 1` takes
/// it back, so `^ 1` reverses one. One is tight if its reduced cost is 0.
struct Network<'a> {
    arcs: &'a [Arc],
    flow: Vec<i64>,
    /// For each node, the residual arcs that leave it.
    residuals: Vec<Vec<usize>>,
    /// The node potentials, which keep every reduced cost from being negative.
    potentials: Vec<i64>,
    excess: Vec<i64>,
}

impl Network<'_> {
    #[inline]
    fn head(&self, residual: usize) -> usize {
        let arc = &self.arcs[residual / 2];
        match residual.is_multiple_of(2) {
            true => arc.to,
            false => arc.from,
        }
    }

    /// `None` if the arc has no flow to take back. An arc with flow always costs 0.
    #[inline]
    fn reduced_cost(&self, residual: usize) -> Option<i64> {
        let arc = &self.arcs[residual / 2];
        match residual.is_multiple_of(2) {
            true => Some(arc.cost + self.potentials[arc.from] - self.potentials[arc.to]),
            false => (self.flow[residual / 2] > 0).then_some(0),
        }
    }

    /// Makes the shortest paths from the sources, or to the sinks, tight.
    fn update_potentials(&mut self, from_sinks: bool) {
        let sign = if from_sinks { -1 } else { 1 };
        let roots = (0..self.excess.len()).filter(|&node| sign * self.excess[node] > 0);
        let mut queue = BinaryHeap::new();
        let mut distances = vec![i64::MAX; self.excess.len()];
        for node in roots {
            distances[node] = 0;
            queue.push(Reverse((0, node)));
        }
        while let Some(Reverse((distance, node))) = queue.pop() {
            if distance > distances[node] {
                continue;
            }
            for &residual in &self.residuals[node] {
                let next = self.head(residual);
                if let Some(cost) = self.reduced_cost(residual ^ usize::from(from_sinks))
                    && distance + cost < distances[next]
                {
                    distances[next] = distance + cost;
                    queue.push(Reverse((distance + cost, next)));
                }
            }
        }
        for (potential, distance) in self.potentials.iter_mut().zip(distances) {
            if distance != i64::MAX {
                *potential += sign * distance;
            }
        }
    }

    /// For each node, the fewest tight arcs that lead from it to a sink.
    fn levels(&self) -> Vec<usize> {
        let mut levels = vec![usize::MAX; self.excess.len()];
        let sinks = (0..levels.len()).filter(|&node| self.excess[node] < 0);
        let mut queue: VecDeque<_> = sinks.collect();
        queue.iter().for_each(|&node| levels[node] = 0);
        while let Some(node) = queue.pop_front() {
            for &residual in &self.residuals[node] {
                let before = self.head(residual);
                if levels[before] == usize::MAX && self.reduced_cost(residual ^ 1) == Some(0) {
                    levels[before] = levels[node] + 1;
                    queue.push_back(before);
                }
            }
        }
        levels
    }

    /// Sends flow by depth-first search, lower levels first. Returns whether any went.
    fn push_along_tight_arcs(&mut self) -> bool {
        let levels = self.levels();
        let (mut tried, mut on_path) = (vec![0; levels.len()], vec![false; levels.len()]);
        let (mut path, mut pushed) = (Vec::new(), false);
        for source in 0..levels.len() {
            let mut node = source;
            while self.excess[source] > 0 && levels[source] != usize::MAX {
                on_path[node] = true;
                if self.excess[node] < 0 {
                    self.augment(source, node, &path);
                    for residual in path.drain(..) {
                        on_path[self.head(residual)] = false;
                    }
                    (node, pushed) = (source, true);
                    continue;
                }
                let residuals = &self.residuals[node];
                if tried[node] < 2 * residuals.len() {
                    let residual = residuals[tried[node] % residuals.len()];
                    let next = self.head(residual);
                    // A first round tries the arcs to lower levels, and a second the others.
                    // Going on past a sink that has just been filled saves whole searches.
                    let is_first_round = tried[node] < residuals.len();
                    let in_turn = (levels[next] < levels[node]) == is_first_round;
                    let is_useful = in_turn && levels[next] != usize::MAX && !on_path[next];
                    if is_useful && self.reduced_cost(residual) == Some(0) {
                        path.push(residual);
                        node = next;
                    } else {
                        tried[node] += 1;
                    }
                    continue;
                }
                on_path[node] = false;
                let Some(residual) = path.pop() else { break };
                node = self.head(residual ^ 1);
                tried[node] += 1;
            }
            on_path[source] = false;
        }
        pushed
    }

    fn augment(&mut self, source: usize, sink: usize, path: &[usize]) {
        let taken_back = path.iter().filter(|residual| !residual.is_multiple_of(2));
        let most = self.excess[source].min(-self.excess[sink]);
        let amount = taken_back.fold(most, |most, residual| most.min(self.flow[residual / 2]));
        for residual in path {
            let sign = if residual.is_multiple_of(2) { 1 } else { -1 };
            self.flow[residual / 2] += sign * amount;
        }
        self.excess[source] -= amount;
        self.excess[sink] += amount;
    }
}
