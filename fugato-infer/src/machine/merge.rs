//! Merges nodes for as long as every path keeps the invariants.
//!
//! Merging two nodes merges their successors of equal type too, so the machine stays
//! deterministic. A merge only adds burdens, so it is checked by passing those on until
//! nothing changes or one is unbearable.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Machine;
use super::monitor::{Burdens, Monitor};
use super::unfold::Node;

/// The work for one run, in words of burdens read. Once it is used up, each node still
/// gets a small allowance, so that time stays linear.
const EFFORT: (usize, usize) = (400_000_000, 64);

pub(super) struct Merger<'a> {
    monitor: &'a Monitor,
    nodes: Vec<Node>,
    /// The node that each was merged into, or itself.
    heirs: Vec<usize>,
    is_settled: Vec<bool>,
    /// What the merge in progress has changed: nodes as they were, and merged ones.
    journal: (Vec<(usize, Node)>, Vec<usize>),
    is_saved: Vec<bool>,
    /// How many more sets of burdens may be read.
    credit: usize,
    /// Whether a merge went untried for lack of credit.
    pub is_exhausted: bool,
    is_stopped: bool,
}

/// Is given the means to make the machine after a merge, and says whether that may stand.
/// `None` ends the merging.
pub(crate) type Veto<'a> = dyn FnMut(&dyn Fn() -> Machine) -> Option<bool> + 'a;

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
            heirs: (0..nodes.len()).collect(),
            is_settled: vec![false; nodes.len()],
            is_saved: vec![false; nodes.len()],
            journal: Default::default(),
            credit: EFFORT.0 / (4 + monitor.debts.len() / 64),
            is_exhausted: false,
            is_stopped: false,
            nodes,
        }
    }

    /// Settled nodes always inherit, so the chains stay short without compression.
    fn heir(&self, mut node: usize) -> usize {
        while self.heirs[node] != node {
            node = self.heirs[node];
        }
        node
    }

    /// Goes out from the start. Each node is merged into a settled one, or is settled.
    pub fn run(&mut self, priority: Priority, veto: &mut Veto<'_>) {
        let mut settled = vec![Vec::new(); self.monitor.clashes.len()];
        let (mut frontier, mut clock) = (BinaryHeap::from([(0, Reverse(0))]), 0_i64);
        while let Some((_, Reverse(node))) = frontier.pop().filter(|_| !self.is_stopped) {
            if self.heirs[node] != node || self.is_settled[node] {
                continue;
            }
            let mut none = Vec::new();
            let peers = self.nodes[node]
                .kind
                .map_or(&mut none, |it| &mut settled[it as usize]);
            self.credit += EFFORT.1;
            let affordable = peers.iter().rev().take(self.credit / 4).copied();
            self.is_exhausted |= affordable.len() < peers.len();
            self.credit -= affordable.len();
            let fits = affordable.filter(|&it| self.heirs[it] == it && self.fit(it, node));
            let mut fits = Vec::from_iter(fits.rev());
            fits.sort_by_cached_key(|&peer| self.strain(peer, node));
            let changed = fits
                .into_iter()
                .find_map(|peer| self.merge(peer, node, veto));
            let changed = changed.unwrap_or_else(|| {
                self.is_settled[node] = true;
                peers.push(node);
                vec![node]
            });
            for source in changed.into_iter().filter(|&it| self.is_settled[it]) {
                for next in self.nodes[source].next.iter().map(|edge| self.heir(edge.1)) {
                    clock += 1;
                    let rank = match priority {
                        Priority::Busiest => self.nodes[next].visits.cast_signed(),
                        Priority::Latest => clock,
                    };
                    frontier.extend((!self.is_settled[next]).then_some((rank, Reverse(next))));
                }
            }
        }
    }

    /// The machine as it stands.
    pub fn machine(&self) -> Machine {
        let next = |&node: &usize| {
            let edges = self.nodes[node].next.iter();
            edges.map(|&(kind, next)| (kind, self.heir(next))).collect()
        };
        Machine::explore(self.heir(0), next, |&node| self.nodes[node].is_final)
    }

    fn fit(&self, a: usize, b: usize) -> bool {
        let (a, b) = (&self.nodes[a], &self.nodes[b]);
        a.borne.is_disjoint(&b.unbearable) && b.borne.is_disjoint(&a.unbearable)
    }

    /// How much less a settled node could take in afterwards.
    fn strain(&self, peer: usize, node: usize) -> usize {
        let (peer, node) = (&self.nodes[peer], &self.nodes[node]);
        node.borne.difference_count(&peer.borne)
            + node.unbearable.difference_count(&peer.unbearable)
    }

    /// Returns whether there was credit for reading this many sets.
    fn spend(&mut self, sets: usize) -> bool {
        self.is_exhausted |= self.credit < sets;
        self.credit = self.credit.saturating_sub(sets);
        self.credit > 0
    }

    fn save(&mut self, node: usize) {
        if !std::mem::replace(&mut self.is_saved[node], true) {
            self.journal.0.push((node, self.nodes[node].clone()));
        }
    }

    /// Returns the nodes that changed, or `None` if the merge had to be undone.
    fn merge(&mut self, a: usize, b: usize, veto: &mut Veto<'_>) -> Option<Vec<usize>> {
        let holds = self.fold(a, b) && self.spread() && {
            let verdict = veto(&|| self.machine());
            self.is_stopped = verdict.is_none();
            verdict == Some(true)
        };
        let (saved, merged) = std::mem::take(&mut self.journal);
        let changed = Vec::from_iter(saved.iter().map(|it| it.0));
        changed.iter().for_each(|&node| self.is_saved[node] = false);
        if !holds {
            (saved.into_iter()).for_each(|(index, node)| self.nodes[index] = node);
            merged.into_iter().for_each(|node| self.heirs[node] = node);
        }
        holds.then_some(changed)
    }

    fn fold(&mut self, a: usize, b: usize) -> bool {
        let mut pairs = vec![(a, b)];
        while let Some((a, b)) = pairs.pop() {
            let (a, b) = (self.heir(a), self.heir(b));
            if a == b {
                continue;
            }
            if !self.spend(8) || !self.fit(a, b) {
                return false;
            }
            let standing = |node: usize| (self.is_settled[node], self.nodes[node].visits);
            let (heir, other) = if standing(a) >= standing(b) {
                (a, b)
            } else {
                (b, a)
            };
            self.save(heir);
            self.heirs[other] = heir;
            self.journal.1.push(other);
            let Ok([heir, other]) = self.nodes.get_disjoint_mut([heir, other]) else {
                continue;
            };
            heir.borne.union_with(&other.borne);
            heir.unbearable.union_with(&other.unbearable);
            heir.is_final |= other.is_final;
            heir.visits += other.visits;
            for &edge in &other.next {
                match heir.next.binary_search_by_key(&edge.0, |own| own.0) {
                    Ok(place) => pairs.push((heir.next[place].1, edge.1)),
                    Err(place) => heir.next.insert(place, edge),
                }
            }
        }
        true
    }

    /// Passes new burdens on. Returns whether every node can bear them.
    fn spread(&mut self) -> bool {
        let mut pending = Vec::from_iter(self.journal.0.iter().map(|it| it.0));
        let mut burdens = Burdens::new();
        while let Some(node) = pending.pop() {
            if !self.spend(4 * self.nodes[node].next.len()) {
                return false;
            }
            for place in 0..self.nodes[node].next.len() {
                let (kind, next) = self.nodes[node].next[place];
                let next = self.heir(next);
                burdens.clone_from(&self.nodes[node].borne);
                self.monitor.pass(&mut burdens, kind);
                if !burdens.is_subset(&self.nodes[next].borne) {
                    if !burdens.is_disjoint(&self.nodes[next].unbearable) {
                        return false;
                    }
                    self.save(next);
                    self.nodes[next].borne.union_with(&burdens);
                    pending.push(next);
                }
            }
        }
        true
    }
}
