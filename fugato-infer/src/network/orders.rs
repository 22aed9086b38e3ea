//! The orders between processes that a model's logs kept, and whether a new trace keeps them.

use std::collections::{BTreeMap, BTreeSet};

use super::model::Network;
use super::verify::Claim;
use crate::credentials::mask;
use crate::error::excerpt;
use crate::inferred::Inferred;
use crate::log::{Line, Log, Topology, Trace};
use crate::temporal::Order;

const ORDERS: [Order; 5] = [
    Order::AlwaysFollowedBy,
    Order::NeverFollowedBy,
    Order::AlwaysPrecedes,
    Order::AlwaysConcurrent,
    Order::NeverConcurrent,
];

/// Reads invariants as they are displayed. One about an event that an edit removed is void.
pub(super) fn read(
    texts: &[String],
    names: &[String],
    processes: &[Inferred],
) -> Result<Vec<Claim>, String> {
    let mut types = BTreeMap::new();
    for (process, (name, model)) in names.iter().zip(processes).enumerate() {
        for (symbol, event) in (0..).zip(&model.0.types) {
            types.entry(event.clone()).or_insert((process, symbol));
            types.insert(format!("{event}@{name}"), (process, symbol));
        }
    }
    let separators = ORDERS.map(|order| (order, format!("\t{order}\t")));
    let mut claims = Vec::new();
    for text in texts {
        let split =
            |(order, separator): &(Order, String)| Some((*order, text.split_once(separator)?));
        let Some((order, (first, second))) = separators.iter().find_map(split) else {
            return Err(format!("{} is not a temporal invariant", excerpt(text)));
        };
        let named = types.get(first).zip(types.get(second));
        claims.extend(named.map(|(&first, &second)| (first, order, second)));
    }
    Ok(claims)
}

/// The claims that a new log must keep. Events that were always concurrent may come in any order.
pub(super) fn binding(mut claims: Vec<Claim>) -> Vec<Claim> {
    let concurrent = (claims.iter()).filter(|(_, order, _)| *order == Order::AlwaysConcurrent);
    let concurrent = BTreeSet::from_iter(concurrent.flat_map(|&(a, _, b)| [(a, b), (b, a)]));
    claims.retain(|&(a, _, b)| !concurrent.contains(&(a, b)));
    claims
}

/// An event type of a model, as a message names it and as a log numbers it.
struct NamedType {
    title: String,
    symbol: Option<usize>,
}

/// Checks the traces of one log.
pub(super) struct Checker<'a> {
    claims: &'a [Claim],
    /// By process and by its type.
    named: Vec<Vec<NamedType>>,
    types: usize,
}

impl<'a> Checker<'a> {
    pub fn new(network: &'a Network, log: &Log, topology: &Topology) -> Self {
        let owners = topology.owners.iter();
        let owners = owners.map(|it| (&*topology.processes[it.process], &*it.name));
        let symbols = BTreeMap::from_iter(owners.zip(0..));
        let of_process = |(name, model): (&str, &Inferred)| {
            let events = model.0.types.iter().map(|event| mask(event));
            Vec::from_iter(events.map(|event| NamedType {
                title: format!("{event:?} of process {name}"),
                symbol: symbols.get(&(name, &*event)).copied(),
            }))
        };
        Self {
            claims: &network.0.orders,
            named: network.processes().map(of_process).collect(),
            types: log.types.len(),
        }
    }

    /// The first line of a trace that breaks an order.
    pub fn departure(&self, trace: &Trace) -> Option<(Line, String)> {
        let mut by_type = vec![Vec::new(); self.types];
        for (index, event) in trace.events.iter().enumerate() {
            by_type[event.symbol as usize].push(index);
        }
        let events =
            |named_type: &NamedType| named_type.symbol.map_or(&[][..], |symbol| &by_type[symbol]);
        let faults = self.claims.iter().filter_map(|&(a, order, b)| {
            let [a, b] = [a, b].map(|(process, symbol)| &self.named[process][symbol as usize]);
            let event = culprit(trace, events(a), order, events(b))?;
            Some((trace.events[event].line, order, &a.title, &b.title))
        });
        let (line, order, a, b) = faults.min()?;
        let cause = match order {
            Order::AlwaysFollowedBy => format!("{a} is not followed by {b}, as it always was"),
            Order::AlwaysPrecedes => format!("{b} came before any {a}, which always preceded it"),
            Order::NeverFollowedBy => format!("{a} came before {b}, which it never did"),
            _ => format!("{a} is concurrent with {b}, which it never was"),
        };
        Some((line, cause))
    }
}

/// An event that breaks an order, given the events of its two types. Each list is of one
/// process, and so is in order.
fn culprit(trace: &Trace, firsts: &[usize], order: Order, seconds: &[usize]) -> Option<usize> {
    let precedes = |a, b| trace.precedes(a, b);
    match order {
        Order::AlwaysFollowedBy => {
            let last = *firsts.last()?;
            (!seconds.last().is_some_and(|&b| precedes(last, b))).then_some(last)
        }
        Order::AlwaysPrecedes => {
            let first = *seconds.first()?;
            (!firsts.first().is_some_and(|&a| precedes(a, first))).then_some(first)
        }
        Order::NeverFollowedBy => {
            let (first, last) = (*firsts.first()?, *seconds.last()?);
            precedes(first, last).then_some(first)
        }
        Order::NeverConcurrent => firsts.iter().copied().find(|&a| {
            let next = seconds.get(seconds.partition_point(|&b| precedes(b, a)));
            next.is_some_and(|&b| !precedes(a, b))
        }),
        Order::AlwaysConcurrent => None,
    }
}
