//! The temporal invariants as operations on a set of bits.
//!
//! A path carries a set of *obligations*: that a type is forbidden, is still unseen, or must
//! still occur. A set that stands for many paths is their union.

use fixedbitset::FixedBitSet;

use crate::log::Symbol;
use crate::temporal::Miner;

pub(crate) type Obligations = FixedBitSet;

pub(crate) struct Monitor {
    pub at_start: Obligations,
    /// The obligations that a trace violates by ending.
    pub violated_by_end: Obligations,
    /// By type: the obligations that it violates, that it discharges, and that it creates.
    pub violates: Vec<Obligations>,
    pub discharges: Vec<Obligations>,
    creates: Vec<Obligations>,
}

impl Monitor {
    pub fn new(mined: &Miner) -> Self {
        let types = mined.inevitable.len();
        // Each type has three bits, in three blocks.
        let [forbidden, unseen, owed] = [0, 1, 2].map(|block| move |it: usize| block * types + it);
        let set = |bits: &mut dyn Iterator<Item = usize>| {
            let mut set = Obligations::with_capacity(3 * types);
            set.extend(bits);
            set
        };
        let violates = |symbol: usize| {
            let needs = mined.always_earlier[symbol].ones().map(unseen);
            set(&mut needs.chain([forbidden(symbol)]))
        };
        let creates = |symbol: usize| {
            let forbids = mined.ever_later[symbol].zeroes().map(forbidden);
            set(&mut forbids.chain(mined.always_later[symbol].ones().map(owed)))
        };
        let discharges = |symbol| set(&mut [unseen(symbol), owed(symbol)].into_iter());
        let needed = mined.always_earlier.iter().flat_map(FixedBitSet::ones);
        Self {
            at_start: set(&mut needed.map(unseen).chain(mined.inevitable.ones().map(owed))),
            violated_by_end: set(&mut (0..types).map(owed)),
            violates: (0..types).map(violates).collect(),
            discharges: (0..types).map(discharges).collect(),
            creates: (0..types).map(creates).collect(),
        }
    }

    /// Turns the obligations before an event into those after it.
    #[inline]
    pub fn advance(&self, obligations: &mut Obligations, symbol: Symbol) {
        obligations.difference_with(&self.discharges[symbol as usize]);
        obligations.union_with(&self.creates[symbol as usize]);
    }
}
