//! A first machine, which keeps the invariants by construction.

use std::iter::once;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::monitor::{Monitor, Obligations};
use crate::log::Symbol;

/// The most bytes of obligations in a first machine.
const MAX_BYTES: usize = 1 << 30;

#[derive(Clone, Default)]
pub(super) struct Node {
    /// The type of the events that lead here. The start, node 0, has none.
    pub symbol: Option<Symbol>,
    /// Sorted by type.
    pub next: Vec<(Symbol, usize)>,
    pub is_final: bool,
    pub visits: u64,
    /// The obligations that some path to this node carries.
    pub carried: Obligations,
    /// The obligations that some path from this node would violate.
    pub violated: Obligations,
}

/// What a node knows of the past besides its own type and its obligations.
#[derive(Clone, Copy, Default)]
pub(crate) struct Lookback {
    /// The number of events before its own.
    pub events: usize,
    /// The number of distinct types, by how lately they occurred. This sees past any
    /// number of repeats.
    pub types: usize,
}

/// The latest events and the latest distinct types, newest first.
#[derive(Default, PartialEq, Eq, Hash)]
struct Past {
    events: Vec<Symbol>,
    types: Vec<Symbol>,
}

impl Past {
    fn after(&self, symbol: Symbol, lookback: Lookback) -> Self {
        let events = self.events.iter().copied().take(lookback.events);
        let types = self.types.iter().copied().filter(|&other| other != symbol);
        Self {
            events: once(symbol).chain(events).collect(),
            types: once(symbol).chain(types).take(lookback.types).collect(),
        }
    }
}

/// A node for each past and set of obligations that the traces show. `None` if too large.
pub(super) fn unfold(
    traces: &[&[Symbol]],
    monitor: &Monitor,
    lookback: Lookback,
) -> Option<Vec<Node>> {
    let mut keys =
        IndexSet::<_, FxBuildHasher>::from_iter([(Past::default(), monitor.at_start.clone())]);
    let mut nodes = vec![Node::default()];
    for trace in traces {
        let mut here = 0;
        nodes[0].visits += 1;
        for &symbol in *trace {
            let index = (nodes[here].next).binary_search_by_key(&symbol, |&(own, _)| own);
            here = match index {
                Ok(index) => nodes[here].next[index].1,
                Err(index) => {
                    let (past, obligations) = &keys[here];
                    let (past, mut obligations) =
                        (past.after(symbol, lookback), obligations.clone());
                    monitor.advance(&mut obligations, symbol);
                    let bytes = obligations.len() / 4 + 4 * (past.events.len() + past.types.len());
                    if nodes.len() * bytes > MAX_BYTES {
                        return None;
                    }
                    let there = keys.insert_full((past, obligations)).0;
                    nodes.resize_with(keys.len(), Node::default);
                    nodes[here].next.insert(index, (symbol, there));
                    there
                }
            };
            nodes[here].visits += 1;
        }
        nodes[here].is_final = true;
    }
    for (node, (past, obligations)) in nodes.iter_mut().zip(keys) {
        node.violated = Obligations::with_capacity(obligations.len());
        (node.symbol, node.carried) = (past.events.first().copied(), obligations);
    }
    find_violated(&mut nodes, monitor);
    Some(nodes)
}

/// Propagates backward what each path would violate, until nothing changes.
fn find_violated(nodes: &mut [Node], monitor: &Monitor) {
    let mut sources = vec![Vec::new(); nodes.len()];
    for (index, node) in nodes.iter_mut().enumerate() {
        (node.next.iter()).for_each(|&(_, next)| sources[next].push(index));
        if node.is_final {
            node.violated.union_with(&monitor.violated_by_end);
        }
    }
    let (mut pending, mut before) = (Vec::from_iter(1..nodes.len()), Obligations::new());
    while let Some(index) = pending.pop() {
        let Some(symbol) = nodes[index].symbol else {
            continue;
        };
        before.clone_from(&nodes[index].violated);
        before.difference_with(&monitor.discharges[symbol as usize]);
        before.union_with(&monitor.violates[symbol as usize]);
        for &source in &sources[index] {
            if !before.is_subset(&nodes[source].violated) {
                nodes[source].violated.union_with(&before);
                pending.push(source);
            }
        }
    }
}
