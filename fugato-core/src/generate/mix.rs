//! The mix of kinds under swarm testing, which changes from phase to phase.
//!
//! A skewed mix wastes commands on shallow bugs and wins on deep ones, so most
//! phases are plain, and a skewed one is followed by a plain one that can
//! look at what it built.

use crate::choice::Random;
use crate::hash::chain;
use crate::technique::uses;

/// A favourite's weight is multiplied by 2 to this power.
const FAVOUR: u32 = 4;
/// The weight of a kind that is left out, as a negative power of 2. It is not 0,
/// so that the kind can still run when nothing else can.
const NEGLECT: u32 = 8;
/// The same for a kind outside a subset, which must not turn up even in a long phase.
const EXCLUSION: u32 = 24;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Skew {
    /// The model's own frequencies.
    #[default]
    Plain,
    /// Nearly all commands are of this kind.
    Favourite(usize),
    /// The kinds that this salt hashes to are left out.
    Omit(u64),
    /// Only the kinds that this salt hashes to are used, while any of them can run. The salt
    /// also decides whether those are all, a half or a quarter.
    Subset(u64),
}

#[derive(Default)]
pub(super) struct Mix {
    pub skew: Skew,
    /// The commands left in this phase.
    pub remaining: u64,
    /// How often to choose again rather than repeat a command with no arguments.
    pub redraws: u32,
}

impl Mix {
    /// A new phase. `kind` is one chosen by the model's own frequencies.
    pub fn next(may_skew: bool, kind: usize, random: &mut Random) -> Self {
        let skew = match random.below(8) {
            _ if !may_skew => Skew::Plain,
            0 | 1 if uses("a favourite kind") => Skew::Favourite(kind),
            2 if uses("leaving kinds out") => Skew::Omit(random.word()),
            _ => Skew::Plain,
        };
        let avoids_repeats = skew == Skew::Plain && !random.one_in(8) && uses("fewer bare repeats");
        Self {
            skew,
            remaining: match skew {
                Skew::Plain => random.among(&[50, 100, 100]),
                Skew::Favourite(_) => random.among(&[20, 45, 45, 85, 85, 300]),
                Skew::Omit(_) | Skew::Subset(_) => random.among(&[100, 100, 1000]),
            },
            redraws: if avoids_repeats { 3 } else { 0 },
        }
    }

    #[inline]
    pub fn weight(&self, kind: usize, freq: u32) -> u64 {
        let shift = match self.skew {
            Skew::Favourite(favourite) if kind == favourite => FAVOUR,
            Skew::Omit(salt) if !chain(kind as u64, salt).is_multiple_of(3) => NEGLECT,
            Skew::Subset(salt) if is_in_subset(kind, salt) => EXCLUSION,
            _ => 0,
        };
        u64::from(freq) << shift
    }
}

fn is_in_subset(kind: usize, salt: u64) -> bool {
    let one_in = [1, 2, 2, 4][salt as usize % 4];
    (chain(kind as u64, salt) >> 32).is_multiple_of(one_in)
}
