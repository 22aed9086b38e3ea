//! A case, with the model's side of it worked out once for all its runs.

use std::ops::Range;

use fugato_core::runner::Interleavings;

use crate::execute::Parts;
use crate::{Commands, Model};

pub(crate) struct Plan<C: Model> {
    pub commands: Commands<C>,
    pub parallel: Range<usize>,
    /// The indexes of each branch's commands.
    pub branches: Vec<Vec<usize>>,
    pub interleavings: Interleavings<C>,
    /// The initial state, and the state after each command of the prefix.
    pub prefix: Vec<C::State>,
    /// For each node but the first, a node before it and the command between them.
    parents: Vec<Option<(usize, usize)>>,
}

impl<C: Model> Plan<C> {
    /// `None` unless every command is legal in every interleaving.
    pub fn new(commands: &Commands<C>) -> Option<Self> {
        let Parts { parallel, branches } = Parts::of(commands);
        let mut state = commands.initial_state().clone();
        let mut prefix = vec![state.clone()];
        for command in &commands.as_slice()[..parallel.start] {
            command.next_state(&mut state);
            prefix.push(state.clone());
        }
        let interleavings = commands.interleavings()?;
        let mut parents = vec![None; interleavings.nodes.len()];
        for (from, node) in interleavings.nodes.iter().enumerate() {
            for &(index, to) in &node.next {
                parents[to].get_or_insert((from, index));
            }
        }
        Some(Self {
            commands: commands.clone(),
            branches,
            interleavings,
            parallel,
            prefix,
            parents,
        })
    }

    /// The indexes of all commands up to a node, in an order that leads to it.
    pub fn order_to(&self, node: usize) -> Vec<usize> {
        let way = std::iter::successors(self.parents[node], |&(from, _)| self.parents[from]);
        let mut order = Vec::from_iter(way.map(|(_, index)| index));
        order.extend((0..self.parallel.start).rev());
        order.reverse();
        order
    }

    /// For each end state, the indexes of all commands in an order that leads to it.
    pub fn orders(&self) -> impl Iterator<Item = Vec<usize>> {
        let nodes = self.interleavings.nodes.iter().enumerate();
        let ends = nodes.filter(|(_, node)| node.next.is_empty());
        ends.map(|(end, _)| self.order_to(end))
    }

    /// The nodes that are one command short of an end, as after a lost update.
    pub fn near_ends(&self) -> Vec<usize> {
        let nodes = &self.interleavings.nodes;
        let is_end = |&(_, to): &(usize, usize)| nodes[to].next.is_empty();
        let is_near = |&node: &usize| nodes[node].next.iter().any(is_end);
        (0..nodes.len()).filter(is_near).collect()
    }
}
