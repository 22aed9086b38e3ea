//! A directed graph whose node removal unlinks only one incoming edge.
//!
//! Minimum 7: three nodes, two edges into one of them, its removal, a count.

use std::collections::BTreeSet;

use crate::Arg::{Dependent, Int, State};
use crate::{Case, Command, Domain, Kind, Reply, always};

#[derive(Clone, Debug, Default)]
pub struct Graph {
    nodes: BTreeSet<i64>,
    edges: BTreeSet<(i64, i64)>,
}

fn nodes(graph: &Graph) -> Domain {
    Domain::one_of(graph.nodes.iter().copied())
}

fn other_nodes(graph: &Graph, from: &[i64]) -> Domain {
    Domain::one_of(graph.nodes.iter().copied().filter(|&to| to != from[0]))
}

impl Case for Graph {
    type State = Self;

    const NAME: &str = "graph";
    const KINDS: &[Kind<Self>] = &[
        Kind::new("add", 2, always, &[Int(0, 31)]),
        Kind::new(
            "link",
            2,
            |s| s.nodes.len() > 1,
            &[State(nodes), Dependent(other_nodes)],
        ),
        Kind::new("remove", 1, |s| !s.nodes.is_empty(), &[State(nodes)]),
        Kind::new("edges", 1, always, &[]),
    ];
    const WITNESS: &str = "add(0) add(1) add(2) link(1,0) link(2,0) remove(0) edges";

    fn next_state(state: &mut Self, command: &Command) -> Reply {
        state.apply(command, false)
    }

    fn apply(&mut self, command: &Command, buggy: bool) -> Reply {
        match command.parts() {
            ("add", &[node]) => _ = self.nodes.insert(node),
            ("link", &[from, to]) => _ = self.edges.insert((from, to)),
            ("remove", &[node]) => {
                self.nodes.remove(&node);
                let mut unlinked = false;
                self.edges.retain(|&(from, to)| {
                    from != node && (to != node || std::mem::replace(&mut unlinked, true) && buggy)
                });
            }
            _ => return Some(self.edges.len() as i64),
        }
        None
    }
}
