//! petgraph's `StableGraph`, against maps of nodes and edges.

use std::collections::BTreeMap;

use fugato::{Draw, Model, System, Var, Vars, Verdict, ensure_eq};
use petgraph::Direction::{Incoming, Outgoing};
use petgraph::stable_graph::{EdgeIndex, NodeIndex, StableGraph};

#[derive(Clone, Debug, Default)]
pub struct Graph {
    nodes: BTreeMap<Var, u8>,
    edges: BTreeMap<Var, Edge>,
}

#[derive(Clone, Debug)]
struct Edge {
    from: Var,
    to: Var,
    weight: u8,
}

#[derive(Clone, Debug, Model)]
#[model(state = Graph)]
pub enum Command {
    #[model(next_state = |graph, &node, &weight| graph.nodes.insert(node, weight))]
    AddNode(Var, u8),
    #[model(next_state = |graph, &edge, &from, &to, &weight| {
        graph.edges.insert(edge, Edge { from, to, weight })
    })]
    AddEdge {
        edge: Var,
        #[model(args = node)]
        from: Var,
        #[model(args = node)]
        to: Var,
        weight: u8,
    },
    #[model(next_state = |graph, gone| graph.retain_nodes(|node, _| node != gone))]
    RemoveNode(#[model(args = node)] Var),
    #[model(next_state = |graph, edge| graph.edges.remove(edge))]
    RemoveEdge(#[model(args = edge)] Var),
    #[model(next_state = |graph, least| graph.retain_nodes(|_, weight| weight >= least))]
    RetainNodes { least: u8 },
    #[model(next_state = |graph, &least| graph.edges.retain(|_, edge| edge.weight >= least))]
    RetainEdges { least: u8 },
    #[model(next_state = Graph::reverse)]
    Reverse,
    #[model(next_state = |graph| graph.edges.clear())]
    ClearEdges,
    #[model(next_state = |graph| *graph = Graph::default())]
    Clear,
}

fn node(graph: &Graph, draw: &mut Draw) -> Var {
    *draw.pick(graph.nodes.keys())
}

fn edge(graph: &Graph, draw: &mut Draw) -> Var {
    *draw.pick(graph.edges.keys())
}

impl Graph {
    fn retain_nodes(&mut self, keep: impl Fn(&Var, &u8) -> bool) {
        let Self { nodes, edges } = self;
        nodes.retain(|node, weight| keep(node, weight));
        edges.retain(|_, edge| nodes.contains_key(&edge.from) && nodes.contains_key(&edge.to));
    }

    fn reverse(&mut self) {
        for edge in self.edges.values_mut() {
            (edge.from, edge.to) = (edge.to, edge.from);
        }
    }
}

#[derive(Default)]
pub struct Real {
    graph: StableGraph<u8, u8>,
    nodes: Vars<NodeIndex>,
    edges: Vars<EdgeIndex>,
}

impl System<Command> for Real {
    type Output = ();

    fn apply(&mut self, command: &Command) -> Verdict {
        let graph = &mut self.graph;
        match *command {
            Command::AddNode(node, weight) => self.nodes.insert(node, graph.add_node(weight)),
            Command::AddEdge {
                edge,
                from,
                to,
                weight,
            } => {
                let index = graph.add_edge(self.nodes[from], self.nodes[to], weight);
                self.edges.insert(edge, index);
            }
            Command::RemoveNode(node) => _ = graph.remove_node(self.nodes[node]),
            Command::RemoveEdge(edge) => _ = graph.remove_edge(self.edges[edge]),
            Command::RetainNodes { least } => graph.retain_nodes(|all, node| all[node] >= least),
            Command::RetainEdges { least } => graph.retain_edges(|all, edge| all[edge] >= least),
            Command::Reverse => graph.reverse(),
            Command::ClearEdges => graph.clear_edges(),
            Command::Clear => graph.clear(),
        }
        Ok(())
    }

    fn invariant(&self, model: &Graph) -> Verdict {
        let graph = &self.graph;
        ensure_eq!(graph.node_count(), model.nodes.len());
        ensure_eq!(graph.edge_count(), model.edges.len());
        for (node, weight) in &model.nodes {
            ensure_eq!(graph.node_weight(self.nodes[node]), Some(weight));
            let degree = |way| graph.edges_directed(self.nodes[node], way).count();
            let edges = || model.edges.values();
            ensure_eq!(
                degree(Outgoing),
                edges().filter(|e| e.from == *node).count()
            );
            ensure_eq!(degree(Incoming), edges().filter(|e| e.to == *node).count());
        }
        for (edge, Edge { from, to, weight }) in &model.edges {
            let ends = (self.nodes[from], self.nodes[to]);
            ensure_eq!(graph.edge_endpoints(self.edges[edge]), Some(ends));
            ensure_eq!(graph.edge_weight(self.edges[edge]), Some(weight));
        }
        Ok(())
    }
}
