//! Merges nodes for as long as every path keeps the invariants.
//!
//! This is red-blue state merging, in which the red nodes are called *settled*. Merging two
//! nodes merges their successors of equal type too, so the machine stays deterministic. A
//! merge only adds obligations, so it is checked by propagating those until nothing changes
//! or one is violated.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem::take;

use super::automaton::Machine;
use super::monitor::{Monitor, Obligations};
use super::unfold::Node;

/// The budget of one run, in words of obligations read.
const BUDGET: usize = 400_000_000;
/// The sets of obligations that each node adds to it, so that time stays linear past it.
const BUDGET_PER_NODE: usize = 64;

pub(super) struct Merger<'a> {
    monitor: &'a Monitor,
    nodes: Vec<Node>,
    /// The node that each was merged into, or itself.
    parents: Vec<usize>,
    is_settled: Vec<bool>,
    /// To undo the merge in progress: the nodes as they were, and those that were merged.
    saved: Vec<(usize, Node)>,
    merged: Vec<usize>,
    is_saved: Vec<bool>,
    /// How many more sets of obligations may be read.
    budget: usize,
    /// Whether a merge went untried for lack of budget.
    pub is_exhausted: bool,
    is_stopped: bool,
}

/// What the caller makes of a merge that keeps the invariants.
#[derive(PartialEq, Eq)]
pub(crate) enum Decision {
    Keep,
    Undo,
    /// Undoes it, and tries no more.
    Stop,
}

/// Decides on a merge. Its argument builds the merged machine, which takes time.
pub(crate) type Decide<'a> = dyn FnMut(&dyn Fn() -> Machine) -> Decision + 'a;

/// Which node to settle next.
#[derive(Clone, Copy)]
pub(super) enum Priority {
    Busiest,
    Latest,
}

impl<'a> Merger<'a> {
    pub fn new(nodes: Vec<Node>, monitor: &'a Monitor) -> Self {
        Self {
            monitor,
            parents: (0..nodes.len()).collect(),
            is_settled: vec![false; nodes.len()],
            is_saved: vec![false; nodes.len()],
            saved: Vec::new(),
            merged: Vec::new(),
            budget: BUDGET / (4 + monitor.violated_by_end.len() / 64),
            is_exhausted: false,
            is_stopped: false,
            nodes,
        }
    }

    /// The root in the union-find forest. Settled nodes stay roots, which keeps chains short.
    fn root(&self, mut node: usize) -> usize {
        while self.parents[node] != node {
            node = self.parents[node];
        }
        node
    }

    /// Goes out from the start. Each node is merged into a settled one, or is settled.
    pub fn run(&mut self, priority: Priority, decide: &mut Decide<'_>) {
        let mut settled = vec![Vec::new(); self.monitor.violates.len()];
        let (mut frontier, mut order) = (BinaryHeap::from([(0, Reverse(0))]), 0_i64);
        while !self.is_stopped
            && let Some((_, Reverse(node))) = frontier.pop()
        {
            if self.parents[node] != node || self.is_settled[node] {
                continue;
            }
            let mut none = Vec::new();
            let peers = (self.nodes[node].symbol).map_or(&mut none, |it| &mut settled[it as usize]);
            self.budget += BUDGET_PER_NODE;
            let affordable = peers.iter().rev().take(self.budget / 4).copied();
            self.is_exhausted |= affordable.len() < peers.len();
            self.budget -= affordable.len();
            let candidates =
                affordable.filter(|&it| self.parents[it] == it && self.are_compatible(it, node));
            let mut candidates = Vec::from_iter(candidates.rev());
            candidates.sort_by_cached_key(|&peer| self.added_bits(peer, node));
            let changed = (candidates.into_iter()).find_map(|peer| self.merge(peer, node, decide));
            let changed = changed.unwrap_or_else(|| {
                self.is_settled[node] = true;
                peers.push(node);
                vec![node]
            });
            for source in changed.into_iter().filter(|&it| self.is_settled[it]) {
                for &(_, next) in &self.nodes[source].next {
                    let next = self.root(next);
                    order += 1;
                    let rank = match priority {
                        Priority::Busiest => self.nodes[next].visits.cast_signed(),
                        Priority::Latest => order,
                    };
                    if !self.is_settled[next] {
                        frontier.push((rank, Reverse(next)));
                    }
                }
            }
        }
    }

    /// The machine as it stands.
    pub fn machine(&self) -> Machine {
        let next = |&node: &usize| {
            let edges = self.nodes[node].next.iter();
            Vec::from_iter(edges.map(|&(symbol, next)| (symbol, self.root(next))))
        };
        Machine::explore(self.root(0), next, |&node| self.nodes[node].is_final)
    }

    /// Whether no obligation of either node is violated after the other.
    fn are_compatible(&self, a: usize, b: usize) -> bool {
        let (a, b) = (&self.nodes[a], &self.nodes[b]);
        a.carried.is_disjoint(&b.violated) && b.carried.is_disjoint(&a.violated)
    }

    /// How many bits a merge adds to a settled node. Each may rule out later merges.
    fn added_bits(&self, peer: usize, node: usize) -> usize {
        let (peer, node) = (&self.nodes[peer], &self.nodes[node]);
        node.carried.difference_count(&peer.carried)
            + node.violated.difference_count(&peer.violated)
    }

    /// Returns whether there was budget for reading this many sets.
    fn spend(&mut self, sets: usize) -> bool {
        self.is_exhausted |= self.budget < sets;
        self.budget = self.budget.saturating_sub(sets);
        self.budget > 0
    }

    fn save(&mut self, node: usize) {
        if !self.is_saved[node] {
            self.is_saved[node] = true;
            self.saved.push((node, self.nodes[node].clone()));
        }
    }

    /// Returns the nodes that changed, or `None` if the merge had to be undone.
    fn merge(&mut self, a: usize, b: usize, decide: &mut Decide<'_>) -> Option<Vec<usize>> {
        let decision = match self.fold(a, b) && self.propagate() {
            true => decide(&|| self.machine()),
            false => Decision::Undo,
        };
        self.is_stopped |= decision == Decision::Stop;
        let holds = decision == Decision::Keep;
        let (saved, merged) = (take(&mut self.saved), take(&mut self.merged));
        let changed = Vec::from_iter(saved.iter().map(|&(node, _)| node));
        changed.iter().for_each(|&node| self.is_saved[node] = false);
        if !holds {
            (saved.into_iter()).for_each(|(index, node)| self.nodes[index] = node);
            merged.iter().for_each(|&node| self.parents[node] = node);
        }
        holds.then_some(changed)
    }

    /// Joins two nodes and their successors of equal type. Returns whether all pairs fitted.
    fn fold(&mut self, a: usize, b: usize) -> bool {
        let mut pairs = vec![(a, b)];
        while let Some((a, b)) = pairs.pop() {
            let (a, b) = (self.root(a), self.root(b));
            if a == b {
                continue;
            }
            if !self.spend(8) || !self.are_compatible(a, b) {
                return false;
            }
            let rank = |node: usize| (self.is_settled[node], self.nodes[node].visits);
            let (root, other) = if rank(a) >= rank(b) { (a, b) } else { (b, a) };
            self.save(root);
            self.parents[other] = root;
            self.merged.push(other);
            let Ok([root, other]) = self.nodes.get_disjoint_mut([root, other]) else {
                continue;
            };
            root.carried.union_with(&other.carried);
            root.violated.union_with(&other.violated);
            root.is_final |= other.is_final;
            root.visits += other.visits;
            for &(symbol, next) in &other.next {
                match root.next.binary_search_by_key(&symbol, |&(own, _)| own) {
                    Ok(index) => pairs.push((root.next[index].1, next)),
                    Err(index) => root.next.insert(index, (symbol, next)),
                }
            }
        }
        true
    }

    /// Propagates new obligations forward. Returns whether none is violated.
    fn propagate(&mut self) -> bool {
        let mut pending = Vec::from_iter(self.saved.iter().map(|&(node, _)| node));
        let mut obligations = Obligations::new();
        while let Some(node) = pending.pop() {
            if !self.spend(4 * self.nodes[node].next.len()) {
                return false;
            }
            for index in 0..self.nodes[node].next.len() {
                let (symbol, next) = self.nodes[node].next[index];
                let next = self.root(next);
                obligations.clone_from(&self.nodes[node].carried);
                self.monitor.advance(&mut obligations, symbol);
                if !obligations.is_subset(&self.nodes[next].carried) {
                    if !obligations.is_disjoint(&self.nodes[next].violated) {
                        return false;
                    }
                    self.save(next);
                    self.nodes[next].carried.union_with(&obligations);
                    pending.push(next);
                }
            }
        }
        true
    }
}
