//! petgraph's `DiGraphMap`, against a set of nodes and a map of edges.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use fugato::{Model, System, Verdict, ensure_eq};
use petgraph_old::Direction::{Incoming, Outgoing};
use petgraph_old::graphmap::DiGraphMap;

const NODES: Range<u8> = 0..10;

#[derive(Clone, Debug, Default)]
pub struct Graph {
    nodes: BTreeSet<u8>,
    edges: BTreeMap<(u8, u8), u8>,
}

#[derive(Clone, Debug, Model)]
#[model(state = Graph)]
pub enum Command {
    #[model(next_state = |graph, &node| graph.nodes.insert(node))]
    AddNode(#[model(args = NODES)] u8),
    #[model(next_state = Graph::add_edge)]
    AddEdge {
        #[model(args = NODES)]
        from: u8,
        #[model(args = NODES)]
        to: u8,
        weight: u8,
    },
    #[model(next_state = Graph::remove_node)]
    RemoveNode(#[model(args = NODES)] u8),
    #[model(next_state = |graph, &from, &to| graph.edges.remove(&(from, to)))]
    RemoveEdge {
        #[model(args = NODES)]
        from: u8,
        #[model(args = NODES)]
        to: u8,
    },
    #[model(next_state = |graph| *graph = Graph::default())]
    Clear,
}

impl Graph {
    fn add_edge(&mut self, &from: &u8, &to: &u8, &weight: &u8) {
        self.nodes.extend([from, to]);
        self.edges.insert((from, to), weight);
    }

    fn remove_node(&mut self, node: &u8) {
        self.nodes.remove(node);
        self.edges
            .retain(|(from, to), _| from != node && to != node);
    }
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort();
    items
}

#[derive(Default)]
pub struct Real(DiGraphMap<u8, u8>);

impl System<Command> for Real {
    type Output = ();

    fn apply(&mut self, command: &Command) -> Verdict {
        match *command {
            Command::AddNode(node) => _ = self.0.add_node(node),
            Command::AddEdge { from, to, weight } => _ = self.0.add_edge(from, to, weight),
            Command::RemoveNode(node) => _ = self.0.remove_node(node),
            Command::RemoveEdge { from, to } => _ = self.0.remove_edge(from, to),
            Command::Clear => self.0.clear(),
        }
        Ok(())
    }

    fn invariant(&self, model: &Graph) -> Verdict {
        ensure_eq!(sorted(self.0.nodes()), sorted(model.nodes.iter().copied()));
        let edges = self
            .0
            .all_edges()
            .map(|(from, to, weight)| ((from, to), *weight));
        ensure_eq!(sorted(edges), Vec::from_iter(model.edges.clone()));
        for &node in &model.nodes {
            let neighbors = |way| sorted(self.0.neighbors_directed(node, way));
            let targets = model.edges.keys().filter(|e| e.0 == node).map(|e| e.1);
            ensure_eq!(neighbors(Outgoing), sorted(targets));
            let sources = model.edges.keys().filter(|e| e.1 == node).map(|e| e.0);
            ensure_eq!(neighbors(Incoming), sorted(sources));
        }
        Ok(())
    }
}
