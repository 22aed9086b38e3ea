//! The nodes that a search has reached, and how it reached them.

use std::ops::Range;

use crate::graph::{LinkId, Tables, VertexId};

pub(super) struct SearchTree<N> {
    /// The search begins at the first.
    pub nodes: Vec<N>,
    /// For each node, its parent and the link from there.
    parents: Vec<Option<(usize, LinkId)>>,
}

impl<N> SearchTree<N> {
    pub fn new(first: N) -> Self {
        Self {
            nodes: vec![first],
            parents: vec![None],
        }
    }

    /// Returns the index of the new node.
    pub fn add(&mut self, parent: usize, link: LinkId, node: N) -> usize {
        self.nodes.push(node);
        self.parents.push(Some((parent, link)));
        self.nodes.len() - 1
    }

    /// The links that are worth trying from a node, which stands at `vertex`.
    pub fn exits(&self, tables: &Tables, node: usize, vertex: VertexId) -> [Range<LinkId>; 2] {
        match self.parents[node] {
            Some((_, link)) => tables.exits_after(link),
            None => [tables.exits(vertex), 0..0],
        }
    }

    pub fn path_to(&self, mut node: usize) -> Vec<LinkId> {
        let mut links = Vec::new();
        while let Some((parent, link)) = self.parents[node] {
            links.push(link);
            node = parent;
        }
        links.reverse();
        links
    }
}
