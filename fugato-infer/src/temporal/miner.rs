//! Narrows down, event by event, the invariants that every trace keeps.

use fixedbitset::FixedBitSet;

use super::relations::{Order, Relation};
use crate::log::Symbol;

/// The invariants that the events seen so far keep. Each table has a row for each type.
pub(crate) struct Miner {
    /// The types that are in every trace.
    pub inevitable: FixedBitSet,
    pub always_later: Vec<FixedBitSet>,
    pub ever_later: Vec<FixedBitSet>,
    pub always_earlier: Vec<FixedBitSet>,
}

impl Miner {
    pub fn new(types: usize) -> Self {
        let none = FixedBitSet::with_capacity(types);
        let all = FixedBitSet::from_iter(0..types);
        Self {
            always_later: vec![all.clone(); types],
            ever_later: vec![none; types],
            always_earlier: vec![all.clone(); types],
            inevitable: all,
        }
    }

    pub fn of(traces: &[Vec<Symbol>], types: usize) -> Self {
        let mut miner = Self::new(types);
        traces.iter().for_each(|it| miner.sequence(it));
        miner
    }

    /// Notes a trace whose events are totally ordered.
    fn sequence(&mut self, symbols: &[Symbol]) {
        let mut seen = FixedBitSet::with_capacity(self.inevitable.len());
        for &symbol in symbols {
            self.earlier(symbol, &seen);
            seen.insert(symbol as usize);
        }
        self.inevitable.intersect_with(&seen);
        seen.clear();
        for &symbol in symbols.iter().rev() {
            self.later(symbol, &seen);
            seen.insert(symbol as usize);
        }
    }

    /// Notes the types that come before an event.
    pub fn earlier(&mut self, symbol: Symbol, types: &FixedBitSet) {
        self.always_earlier[symbol as usize].intersect_with(types);
    }

    /// Notes the types that come after an event.
    pub fn later(&mut self, symbol: Symbol, types: &FixedBitSet) {
        self.always_later[symbol as usize].intersect_with(types);
        self.ever_later[symbol as usize].union_with(types);
    }

    pub fn relations(&self) -> Vec<Relation> {
        let mut all = Vec::new();
        let mut add = |first, order, second| {
            all.push(Relation {
                first,
                order,
                second,
            })
        };
        (self.inevitable.ones()).for_each(|b| add(None, Order::AlwaysFollowedBy, b));
        for a in 0..self.inevitable.len() {
            (self.always_later[a].ones()).for_each(|b| add(Some(a), Order::AlwaysFollowedBy, b));
            (self.ever_later[a].zeroes()).for_each(|b| add(Some(a), Order::NeverFollowedBy, b));
            (self.always_earlier[a].ones()).for_each(|b| add(Some(b), Order::AlwaysPrecedes, a));
        }
        all
    }
}
