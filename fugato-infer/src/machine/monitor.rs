//! The temporal invariants as operations on a set of bits.
//!
//! What a path must remember is a set of *burdens*: that a type is forbidden, is still
//! unseen, or is owed. A set that stands for many paths is their union.

use fixedbitset::FixedBitSet;

use crate::log::TypeId;
use crate::temporal::Miner;

pub(crate) type Burdens = FixedBitSet;

pub(crate) struct Monitor {
    pub at_start: Burdens,
    /// The burdens that a trace must not end with.
    pub debts: Burdens,
    /// By type: the burdens that rule it out, that it lifts, and that it adds.
    pub clashes: Vec<Burdens>,
    pub lifts: Vec<Burdens>,
    adds: Vec<Burdens>,
}

impl Monitor {
    pub fn new(mined: &Miner) -> Self {
        let types = mined.inevitable.len();
        let (forbidden, unseen, owed) = (|kind| kind, |kind| types + kind, |kind| 2 * types + kind);
        let set = |bits: &mut dyn Iterator<Item = usize>| {
            let mut set = Burdens::with_capacity(3 * types);
            set.extend(bits);
            set
        };
        let clashes = |kind: usize| {
            let needs = mined.always_earlier[kind].ones().map(unseen);
            set(&mut needs.chain([forbidden(kind)]))
        };
        let adds = |kind: usize| {
            let forbids = mined.ever_later[kind].zeroes().map(forbidden);
            set(&mut forbids.chain(mined.always_later[kind].ones().map(owed)))
        };
        let lifts = |kind| set(&mut [unseen(kind), owed(kind)].into_iter());
        let needed = mined.always_earlier.iter().flat_map(FixedBitSet::ones);
        Self {
            at_start: set(&mut needed.map(unseen).chain(mined.inevitable.ones().map(owed))),
            debts: set(&mut (0..types).map(owed)),
            clashes: (0..types).map(clashes).collect(),
            lifts: (0..types).map(lifts).collect(),
            adds: (0..types).map(adds).collect(),
        }
    }

    /// Turns the burdens before an event into those after it.
    #[inline]
    pub fn pass(&self, burdens: &mut Burdens, kind: TypeId) {
        burdens.difference_with(&self.lifts[kind as usize]);
        burdens.union_with(&self.adds[kind as usize]);
    }
}
