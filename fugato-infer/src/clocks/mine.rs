//! Mines invariants over happens-before.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;

use super::{Topology, is_before};
use crate::log::{Trace, TypeId};
use crate::temporal::Miner;
use crate::{Log, Order};

/// Invariants by type: the first, which is `None` for the start, the order and the second.
pub(crate) type Relations = Vec<(Option<usize>, Order, usize)>;

pub(crate) fn mine(log: &Log, topology: &Topology) -> Relations {
    let types = log.types.len();
    let none = FixedBitSet::with_capacity(types);
    let (mut miner, mut met, mut raced) = (
        Miner::new(types),
        vec![none.clone(); types],
        vec![none; types],
    );
    for trace in &log.traces {
        // The events of a type are in one line, so its first and last say it all.
        let mut spans = BTreeMap::new();
        for (index, event) in trace.events.iter().enumerate() {
            spans.entry(event.kind).or_insert([index; 2])[1] = index;
        }
        let those = |test: &dyn Fn([usize; 2]) -> bool| {
            let mut set = FixedBitSet::with_capacity(types);
            set.extend(
                spans
                    .iter()
                    .filter(|it| test(*it.1))
                    .map(|it| *it.0 as usize),
            );
            set
        };
        let precedes = |a, b| is_before(trace.clock(a), trace.clock(b));
        let present = those(&|_| true);
        miner.inevitable.intersect_with(&present);
        for (&kind, &[first, last]) in &spans {
            miner.earlier(kind, &those(&|other| precedes(other[0], first)));
            miner.later(kind, &those(&|other| precedes(first, other[1])));
            miner.later(kind, &those(&|other| precedes(last, other[1])));
            met[kind as usize].union_with(&present);
        }
        note_races(trace, topology, &mut raced);
    }
    let mut relations = Vec::from_iter(miner.each());
    for (a, met) in met.iter().enumerate() {
        for b in met
            .ones()
            .filter(|&b| topology.owners[a].0 < topology.owners[b].0)
        {
            if !raced[a][b] {
                relations.push((Some(a), Order::NeverConcurrent, b));
            } else if !miner.ever_later[a][b] && !miner.ever_later[b][a] {
                relations.push((Some(a), Order::AlwaysConcurrent, b));
            }
        }
    }
    relations
}

/// Notes for each type those of later processes that it is concurrent with.
fn note_races(trace: &Trace, topology: &Topology, raced: &mut [FixedBitSet]) {
    let mut lines = vec![Vec::<(&[u64], TypeId)>::new(); topology.processes.len()];
    for (index, event) in trace.events.iter().enumerate() {
        lines[topology.owners[event.kind as usize].0].push((trace.clock(index), event.kind));
    }
    for (process, line) in lines.iter().enumerate() {
        for other in &lines[process + 1..] {
            // The other's concurrent events are a window, which only moves forward.
            let (mut window, mut inside) = (0..0, BTreeMap::<TypeId, usize>::new());
            for &(clock, kind) in line {
                while let Some(next) = other.get(window.end).filter(|it| !is_before(clock, it.0)) {
                    *inside.entry(next.1).or_default() += 1;
                    window.end += 1;
                }
                while let Some(old) = other[window.clone()]
                    .first()
                    .filter(|it| is_before(it.0, clock))
                {
                    inside.entry(old.1).and_modify(|count| *count -= 1);
                    window.start += 1;
                }
                inside.retain(|_, count| *count > 0);
                raced[kind as usize].extend(inside.keys().map(|&it| it as usize));
            }
        }
    }
}
