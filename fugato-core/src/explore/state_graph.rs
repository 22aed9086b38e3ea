//! The one search of a model's states: best first, with equal states joined.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::choice::Record;
use crate::hash::StableMap;
use crate::model::{Model, Reading, identify};
use crate::text::Fingerprint;
use crate::unwind::guard;

/// The longest `Debug` text of a state that is worth comparing.
const STATE_TEXT: usize = 4096;

/// `None` if the state is too large to compare, or reading it panics.
pub(super) fn fingerprint<C: Model>(state: &C::State) -> Option<Fingerprint> {
    guard(|| identify::<C>(state, Reading::ForSketch(STATE_TEXT))).ok()?
}

/// The states that a search has reached. The first are those that it began with.
#[derive(Default)]
pub(super) struct StateGraph {
    pub nodes: Vec<Node>,
    /// Whether the budget lasted.
    pub is_complete: bool,
}

pub(super) struct Node {
    pub fingerprint: Option<Fingerprint>,
    /// The number of commands from the initial state.
    pub cost: usize,
    /// The node that it was reached from, and by which of that node's edges.
    parent: Option<(usize, usize)>,
    pub edges: Vec<Edge>,
}

pub(super) struct Edge {
    pub record: Record,
    pub to: usize,
}

/// What makes one search differ from another.
pub(super) trait Strategy<C: Model> {
    /// Commands to try in a state, which was reached from the start `root` by the records `way`.
    /// It takes what they cost from `budget`.
    fn moves(
        &mut self,
        state: &C::State,
        root: usize,
        way: &[&Record],
        budget: &mut usize,
    ) -> Vec<(C, Record)>;

    /// How soon to go on from a new node, lowest first, or `None` for never. It is called once
    /// for each node, in order.
    fn priority(&mut self, state: &C::State, node: &Node) -> Option<(usize, usize)>;
}

impl StateGraph {
    /// Searches from `roots`, of which the one at index `n` comes after `n` commands.
    pub fn search<C: Model>(
        roots: Vec<C::State>,
        mut budget: usize,
        strategy: &mut dyn Strategy<C>,
    ) -> Self {
        let mut search = Search {
            graph: Self::default(),
            known: StableMap::default(),
            queue: BinaryHeap::new(),
            waiting: StableMap::default(),
            strategy,
        };
        for (cost, state) in roots.into_iter().enumerate() {
            search.add(fingerprint::<C>(&state), state, cost, None);
        }
        while budget > 0
            && let Some(Reverse((_, node))) = search.queue.pop()
        {
            search.expand(node, &mut budget);
        }
        search.graph.is_complete = budget > 0;
        search.graph
    }

    /// The root that a node was reached from, and the records on the way.
    pub fn way_to(&self, mut node: usize) -> (usize, Vec<&Record>) {
        let mut records = Vec::new();
        while let Some((parent, edge)) = self.nodes[node].parent {
            records.push(&self.nodes[parent].edges[edge].record);
            node = parent;
        }
        records.reverse();
        (node, records)
    }
}

struct Search<'a, C: Model> {
    graph: StateGraph,
    /// The cheapest node for each state, by its hash.
    known: StableMap<u64, usize>,
    queue: BinaryHeap<Reverse<((usize, usize), usize)>>,
    /// The states of the nodes in the queue.
    waiting: StableMap<usize, C::State>,
    strategy: &'a mut dyn Strategy<C>,
}

impl<C: Model> Search<'_, C> {
    fn expand(&mut self, from: usize, budget: &mut usize) {
        let Some(state) = self.waiting.remove(&from) else {
            return;
        };
        let (root, way) = self.graph.way_to(from);
        let cost = self.graph.nodes[from].cost + 1;
        for (command, record) in self.strategy.moves(&state, root, &way, budget) {
            let mut next = state.clone();
            // A model that panics only loses this move.
            if guard(|| command.next_state(&mut next)).is_err() {
                continue;
            }
            let fingerprint = fingerprint::<C>(&next);
            let edge = self.graph.nodes[from].edges.len();
            let to = match self.as_cheap(fingerprint, cost) {
                Some(known) => known,
                None => self.add(fingerprint, next, cost, Some((from, edge))),
            };
            self.graph.nodes[from].edges.push(Edge { record, to });
        }
    }

    /// A node for the same state that costs no more.
    fn as_cheap(&self, fingerprint: Option<Fingerprint>, cost: usize) -> Option<usize> {
        let &node = self.known.get(&fingerprint?.hash)?;
        (self.graph.nodes[node].cost <= cost).then_some(node)
    }

    fn add(
        &mut self,
        fingerprint: Option<Fingerprint>,
        state: C::State,
        cost: usize,
        parent: Option<(usize, usize)>,
    ) -> usize {
        let index = self.graph.nodes.len();
        if self.as_cheap(fingerprint, cost).is_none() {
            self.known.extend(fingerprint.map(|it| (it.hash, index)));
        }
        let node = Node {
            fingerprint,
            cost,
            parent,
            edges: Vec::new(),
        };
        if let Some(priority) = self.strategy.priority(&state, &node) {
            self.queue.push(Reverse((priority, index)));
            self.waiting.insert(index, state);
        }
        self.graph.nodes.push(node);
        index
    }
}
