//! Mines the invariants about the order of events.

use std::fmt::{self, Display};

use fixedbitset::FixedBitSet;

use crate::Log;
use crate::clocks::{self, Relations};
use crate::log::TypeId;

/// How two event types are ordered in every trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Order {
    /// Every event of the first type has a later one of the second.
    AlwaysFollowedBy,
    /// No event of the first type has a later one of the second.
    NeverFollowedBy,
    /// Every event of the second type has an earlier one of the first.
    AlwaysPrecedes,
    /// The types are of two processes and share a trace, and no two of their events are
    /// ever ordered.
    AlwaysConcurrent,
    /// The types are of two processes and share a trace, and all their events are ordered.
    NeverConcurrent,
}

impl Display for Order {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::AlwaysFollowedBy => "AFby",
            Self::NeverFollowedBy => "NFby",
            Self::AlwaysPrecedes => "AP",
            Self::AlwaysConcurrent => "ACwith",
            Self::NeverConcurrent => "NCwith",
        })
    }
}

/// An invariant about the order of events. It displays as Synoptic's three words, with
/// tabs between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Temporal<'a> {
    /// An event type, or `None` for the start of a trace.
    pub first: Option<&'a str>,
    /// How they are ordered.
    pub order: Order,
    /// An event type.
    pub second: &'a str,
}

impl Display for Temporal<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let first = self.first.unwrap_or("INITIAL");
        write!(f, "{first}\t{}\t{}", self.order, self.second)
    }
}

impl Log {
    /// The invariants that every trace keeps, sorted as their text is. With vector clocks,
    /// "earlier" and "later" mean happens-before.
    #[must_use]
    pub fn invariants(&self) -> Vec<Temporal<'_>> {
        let relations: Relations = match &self.topology {
            Some(topology) => clocks::mine(self, topology),
            None => Miner::of(&self.kinds(), self.types.len()).each().collect(),
        };
        let mut all = Vec::from_iter(relations.into_iter().map(|it| self.temporal(it)));
        all.sort_by_cached_key(Temporal::to_string);
        all
    }

    pub(crate) fn temporal(&self, (a, order, b): (Option<usize>, Order, usize)) -> Temporal<'_> {
        let (first, second) = (a.map(|a| self.types[a].as_str()), &self.types[b]);
        Temporal {
            first,
            order,
            second,
        }
    }
}

/// The invariants that the events seen so far keep. Each table has a row for each type.
pub(crate) struct Miner {
    pub inevitable: FixedBitSet,
    pub always_later: Vec<FixedBitSet>,
    pub ever_later: Vec<FixedBitSet>,
    pub always_earlier: Vec<FixedBitSet>,
}

impl Miner {
    pub fn new(types: usize) -> Self {
        let (none, all) = (
            FixedBitSet::with_capacity(types),
            FixedBitSet::from_iter(0..types),
        );
        Self {
            always_later: vec![all.clone(); types],
            ever_later: vec![none; types],
            always_earlier: vec![all.clone(); types],
            inevitable: all,
        }
    }

    pub fn of(traces: &[Vec<TypeId>], types: usize) -> Self {
        let mut miner = Self::new(types);
        traces.iter().for_each(|it| miner.sequence(it));
        miner
    }

    /// Notes a trace whose events are in one line.
    fn sequence(&mut self, kinds: &[TypeId]) {
        let mut seen = FixedBitSet::with_capacity(self.inevitable.len());
        for &kind in kinds {
            self.earlier(kind, &seen);
            seen.insert(kind as usize);
        }
        self.inevitable.intersect_with(&seen);
        seen.clear();
        for &kind in kinds.iter().rev() {
            self.later(kind, &seen);
            seen.insert(kind as usize);
        }
    }

    /// Notes the types that come before an event.
    pub fn earlier(&mut self, kind: TypeId, types: &FixedBitSet) {
        self.always_earlier[kind as usize].intersect_with(types);
    }

    /// Notes the types that come after an event.
    pub fn later(&mut self, kind: TypeId, types: &FixedBitSet) {
        self.always_later[kind as usize].intersect_with(types);
        self.ever_later[kind as usize].union_with(types);
    }

    pub fn each(&self) -> impl Iterator<Item = (Option<usize>, Order, usize)> {
        let of_type = |a: usize| {
            let always =
                (self.always_later[a].ones()).map(move |b| (Some(a), Order::AlwaysFollowedBy, b));
            let never =
                (self.ever_later[a].zeroes()).map(move |b| (Some(a), Order::NeverFollowedBy, b));
            let before =
                (self.always_earlier[a].ones()).map(move |b| (Some(b), Order::AlwaysPrecedes, a));
            always.chain(never).chain(before)
        };
        let inevitable = (self.inevitable.ones()).map(|b| (None, Order::AlwaysFollowedBy, b));
        inevitable.chain((0..self.inevitable.len()).flat_map(of_type))
    }
}
