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

/// What a node knows of the past besides its own type and its burdens.
#[derive(Clone, Copy, Default)]
pub(crate) struct Memory {
    /// The number of events before its own.
    pub events: usize,
    /// The number of distinct types, by how lately they occurred. This sees past any
    /// number of repeats.
    pub types: usize,
}

/// The latest events, and the latest distinct types.
type Past = [Vec<TypeId>; 2];

impl Memory {
    fn after(self, [events, types]: &Past, kind: TypeId) -> Past {
        let others = types.iter().copied().filter(|&other| other != kind);
        [
            [kind]
                .into_iter()
                .chain(events.iter().copied().take(self.events))
                .collect(),
            [kind].into_iter().chain(others).take(self.types).collect(),
        ]
    }
}

/// A node for each past and set of burdens that the traces show. `None` if too large.
pub(super) fn unfold(traces: &[&[TypeId]], monitor: &Monitor, memory: Memory) -> Option<Vec<Node>> {
    let mut keys =
        IndexSet::<_, FxBuildHasher>::from_iter([(Past::default(), monitor.at_start.clone())]);
    let mut nodes = vec![Node::default()];
    for trace in traces {
        let mut here = 0;
        nodes[0].visits += 1;
        for &kind in *trace {
            let place = nodes[here].next.binary_search_by_key(&kind, |edge| edge.0);
            here = match place {
                Ok(place) => nodes[here].next[place].1,
                Err(place) => {
                    let mut burdens = keys[here].1.clone();
                    monitor.pass(&mut burdens, kind);
                    let past = memory.after(&keys[here].0, kind);
                    let bytes = burdens.len() / 4 + 4 * (past[0].len() + past[1].len());
                    (nodes.len() * bytes <= MAX_BYTES).then_some(())?;
                    let there = keys.insert_full((past, burdens)).0;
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
        (node.kind, node.borne) = (key.0[0].first().copied(), key.1);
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
