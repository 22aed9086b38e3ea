//! Mines the temporal invariants of a log, over happens-before if it has vector clocks.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;

use super::miner::Miner;
use super::relations::{Order, Relation, Temporal};
use crate::log::{Log, Topology, Trace};

impl Log {
    /// The invariants that every trace keeps, sorted as their text is. With vector clocks,
    /// "earlier" and "later" mean happens-before.
    #[must_use]
    pub fn invariants(&self) -> Vec<Temporal<'_>> {
        let relations = match &self.topology {
            Some(topology) => causal_relations(self, topology),
            None => Miner::of(&self.symbols(), self.types.len()).relations(),
        };
        let mut all = Vec::from_iter(relations.iter().map(|it| it.named(&self.types)));
        all.sort_by_cached_key(Temporal::to_string);
        all
    }
}

pub(crate) fn causal_relations(log: &Log, topology: &Topology) -> Vec<Relation> {
    let types = log.types.len();
    let mut miner = Miner::new(types);
    // For each type, those that share a trace with it, and those ever concurrent with it.
    let mut together = vec![FixedBitSet::with_capacity(types); types];
    let mut concurrent = together.clone();
    for trace in &log.traces {
        // A type belongs to one process, so only its first and last events matter.
        let mut spans = BTreeMap::new();
        for (index, event) in trace.events.iter().enumerate() {
            spans.entry(event.symbol).or_insert([index; 2])[1] = index;
        }
        let types_where = |test: &dyn Fn([usize; 2]) -> bool| {
            let mut set = FixedBitSet::with_capacity(types);
            for (&symbol, &span) in &spans {
                set.set(symbol as usize, test(span));
            }
            set
        };
        let present = types_where(&|_| true);
        miner.inevitable.intersect_with(&present);
        for (&symbol, &[first, last]) in &spans {
            let before = |event| types_where(&|[start, _]| trace.precedes(start, event));
            let after = |event| types_where(&|[_, end]| trace.precedes(event, end));
            miner.earlier(symbol, &before(first));
            miner.later(symbol, &after(first));
            miner.later(symbol, &after(last));
            together[symbol as usize].union_with(&present);
        }
        note_concurrent(trace, topology, &mut concurrent);
    }
    let mut relations = miner.relations();
    let process = |symbol: usize| topology.owners[symbol].process;
    for (a, together) in together.iter().enumerate() {
        for b in together.ones().filter(|&b| process(a) < process(b)) {
            let order = if !concurrent[a][b] {
                Order::NeverConcurrent
            } else if !miner.ever_later[a][b] && !miner.ever_later[b][a] {
                Order::AlwaysConcurrent
            } else {
                continue;
            };
            relations.push(Relation {
                first: Some(a),
                order,
                second: b,
            });
        }
    }
    relations
}

/// Notes for each type those of later processes that it is concurrent with.
fn note_concurrent(trace: &Trace, topology: &Topology, concurrent: &mut [FixedBitSet]) {
    let symbol = |event: usize| trace.events[event].symbol as usize;
    let mut by_process = vec![Vec::new(); topology.processes.len()];
    for event in 0..trace.events.len() {
        by_process[topology.owners[symbol(event)].process].push(event);
    }
    for (process, own) in by_process.iter().enumerate() {
        for other in &by_process[process + 1..] {
            // The other's concurrent events are a window, which only moves forward.
            let (mut window, mut counts) = (0..0, BTreeMap::<usize, usize>::new());
            for &event in own {
                while window.end < other.len() && !trace.precedes(event, other[window.end]) {
                    *counts.entry(symbol(other[window.end])).or_default() += 1;
                    window.end += 1;
                }
                while !window.is_empty() && trace.precedes(other[window.start], event) {
                    *counts.entry(symbol(other[window.start])).or_default() -= 1;
                    window.start += 1;
                }
                counts.retain(|_, count| *count > 0);
                concurrent[symbol(event)].extend(counts.keys().copied());
            }
        }
    }
}
