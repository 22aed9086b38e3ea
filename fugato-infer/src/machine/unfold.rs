//! A first machine, which keeps the invariants by construction.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::monitor::{Burdens, Monitor};
use crate::log::TypeId;

/// The most bytes of burdens in a first machine.
const MAX_BYTES: usize = 1 << 30;

#[derive(Clone, Default)]
pub(super) struct Node {
    /// The type of the events that lead here. The start, node 0, has none.
    pub kind: Option<TypeId>,
    /// Sorted by type.
    pub next: Vec<(TypeId, usize)>,
    pub is_final: bool,
    pub visits: u64,
    /// What some path to this node bears.
    pub borne: Burdens,
    /// Burdens that some path from this node cannot bear.
    pub unbearable: Burdens,
}

/// A node for each type and set of burdens that the traces show. `None` if too large.
pub(super) fn unfold(traces: &[Vec<TypeId>], monitor: &Monitor) -> Option<Vec<Node>> {
    let mut keys = IndexSet::<_, FxBuildHasher>::from_iter([(None, monitor.at_start.clone())]);
    let mut nodes = vec![Node::default()];
    for trace in traces {
        let mut here = 0;
        nodes[0].visits += 1;
        for &kind in trace {
            let place = nodes[here].next.binary_search_by_key(&kind, |edge| edge.0);
            here = match place {
                Ok(place) => nodes[here].next[place].1,
                Err(place) => {
                    let mut burdens = keys[here].1.clone();
                    monitor.pass(&mut burdens, kind);
                    (nodes.len() * burdens.len() / 4 <= MAX_BYTES).then_some(())?;
                    let there = keys.insert_full((Some(kind), burdens)).0;
                    nodes.resize_with(keys.len(), Node::default);
                    nodes[here].next.insert(place, (kind, there));
                    there
                }
            };
            nodes[here].visits += 1;
        }
        nodes[here].is_final = true;
    }
    for (node, key) in nodes.iter_mut().zip(keys) {
        node.unbearable = Burdens::with_capacity(key.1.len());
        (node.kind, node.borne) = key;
    }
    find_unbearable(&mut nodes, monitor);
    Some(nodes)
}

fn find_unbearable(nodes: &mut [Node], monitor: &Monitor) {
    let mut sources = vec![Vec::new(); nodes.len()];
    for (index, node) in nodes.iter_mut().enumerate() {
        node.next
            .iter()
            .for_each(|edge| sources[edge.1].push(index));
        if node.is_final {
            node.unbearable.union_with(&monitor.debts);
        }
    }
    let (mut pending, mut before) = (Vec::from_iter(1..nodes.len()), Burdens::new());
    while let Some(index) = pending.pop() {
        let Some(kind) = nodes[index].kind else {
            continue;
        };
        before.clone_from(&nodes[index].unbearable);
        before.difference_with(&monitor.lifts[kind as usize]);
        before.union_with(&monitor.clashes[kind as usize]);
        for &source in &sources[index] {
            if !before.is_subset(&nodes[source].unbearable) {
                nodes[source].unbearable.union_with(&before);
                pending.push(source);
            }
        }
    }
}
