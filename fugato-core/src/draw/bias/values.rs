//! The bias of one sequence under swarm testing.
//!
//! Uniform values from a wide range never meet, and never touch its ends. Each
//! sequence gets its own odds of doing both.

use std::any::TypeId;
use std::hint::select_unpredictable;

use super::lists::{Lengths, ListReuse};
use super::recent::{Recent, remember};
use crate::choice::{Random, Role};
use crate::technique::uses;

/// Ranges with up to this many values repeat them often enough by chance.
const NARROW: u128 = 8;
/// Ranges with more values than this need the most help.
const WIDE: u128 = 256;

/// Odds are out of 256.
#[derive(Clone, Copy, Default)]
struct Odds {
    /// Of one of the hot values.
    hot: u8,
    /// Of a value made from earlier ones, or a boundary value.
    special: u8,
    /// Of an earlier list, float or `Arbitrary` value.
    reuse: u8,
}

/// What the numbers of one phase do.
#[derive(Clone, Copy, PartialEq, Eq)]
enum BiasMode {
    /// They follow the odds.
    Varied,
    /// They stay within this many of zero, where coincidences are common.
    Small(u64),
    /// They count up, so that each is new.
    Counting,
}

pub(crate) struct ValueBias {
    odds: Odds,
    mode: BiasMode,
    /// The mode of the phase, while retries have their own.
    suspended: Option<BiasMode>,
    /// The hot values of any range, as fractions of it: both ends, and a few that recur.
    hot_values: [u64; 8],
    /// The number of commands and elements so far.
    count: u64,
    /// Whether the sequence keeps to a few values throughout.
    is_contended: bool,
    recent: Recent,
    /// The values inside lists, which would soon crowd out the others.
    listed: Recent,
    floats: Vec<f64>,
    seeds: Vec<(TypeId, u64)>,
    lists: ListReuse,
}

impl ValueBias {
    pub fn new(random: &mut Random) -> Self {
        let odds = Odds {
            hot: random.among(&[0, 64, 64, 128]) * u8::from(uses("hot values")),
            special: random.among(&[32, 96, 128, 160]),
            reuse: random.among(&[16, 64, 96, 128]),
        };
        let mut hot_values = std::array::from_fn(|_| random.word());
        hot_values[..2].copy_from_slice(&[0, u64::MAX]);
        Self {
            odds,
            mode: BiasMode::Varied,
            suspended: None,
            hot_values,
            count: 0,
            is_contended: false,
            recent: Recent::NONE,
            listed: Recent::NONE,
            floats: Vec::new(),
            seeds: Vec::new(),
            lists: ListReuse::default(),
        }
    }

    /// Keeps nearly every draw to two or three values. Calls race only where they meet.
    pub fn contend(&mut self, random: &mut Random) {
        let places = [(); 3].map(|()| random.among(&self.hot_values));
        let count = random.among(&[2, 2, 3]);
        self.hot_values = std::array::from_fn(|index| places[index % count]);
        self.odds = Odds {
            hot: 248,
            special: 8,
            reuse: 232,
        };
        self.is_contended = true;
    }

    /// Starts a phase. `has_favourite` says that one kind will make up most of it.
    pub fn begin_phase(&mut self, random: &mut Random, has_favourite: bool) {
        self.mode = if self.is_contended {
            BiasMode::Varied
        } else if has_favourite && random.one_in(2) && uses("counting up") {
            BiasMode::Counting
        } else if random.one_in(8) && uses("small numbers") {
            BiasMode::Small(random.among(&[4, 8, 32]))
        } else {
            BiasMode::Varied
        };
    }

    /// Prepares another try at arguments that `valid` keeps refusing. It most often wants an
    /// index or an amount that the state bounds, so half the tries have small numbers.
    #[cold]
    pub fn retry(&mut self, random: &mut Random) {
        self.suspended.get_or_insert(self.mode);
        self.mode = match random.one_in(2) && uses("small retries") {
            true => BiasMode::Small(2 << random.below(10)),
            false => BiasMode::Varied,
        };
    }

    pub fn end_retries(&mut self) {
        self.mode = self.suspended.take().unwrap_or(self.mode);
    }

    /// Counts a command, or an element of a list.
    #[inline(always)]
    pub fn count_one(&mut self) {
        self.count += 1;
    }

    fn reuses(&self, random: &mut Random) -> bool {
        (random.word() as u8) < self.odds.reuse
    }

    /// How far above `low` the next number lies.
    #[inline(always)]
    pub fn offset(&mut self, random: &mut Random, role: Role, low: i128, span: u128) -> u128 {
        let bits = random.word();
        let odds = if span < WIDE {
            self.odds.special / 8
        } else {
            self.odds.special
        };
        let special = span >= NARROW && (bits as u8) < odds;
        if special || self.mode != BiasMode::Varied || self.lists.in_list() {
            return self.unusual(random, role, low, span, special);
        }
        let offset = self.usual(random, bits, span);
        if role == Role::Value {
            self.recent
                .see(low.wrapping_add(offset as i128) as u64, span as u64);
        }
        offset
    }

    /// Most draws come this way, so it has no branch to mispredict.
    #[inline(always)]
    fn usual(&self, random: &mut Random, bits: u64, span: u128) -> u128 {
        let hot = (span >= NARROW) & (((bits >> 8) as u8) < self.odds.hot);
        // The low bits of `bits` are spent, but a small range never sees them.
        let uniform = if span >> 32 == 0 { bits } else { random.word() };
        let place = select_unpredictable(hot, self.hot_values[(bits >> 16) as usize % 8], uniform);
        match span {
            ..=0xffff_ffff_ffff_ffff => (place as u128 * (span + 1)) >> 64,
            _ => random.up_to(span),
        }
    }

    fn unusual(
        &mut self,
        random: &mut Random,
        role: Role,
        low: i128,
        span: u128,
        special: bool,
    ) -> u128 {
        let origin = 0.clamp(low, low.wrapping_add(span as i128));
        let value = match self.mode {
            _ if role != Role::Value || span < NARROW => {
                special.then(|| boundary_value(random, low, span))
            }
            BiasMode::Varied => special.then(|| self.special(random, low, span)),
            BiasMode::Small(count) => origin.checked_add(random.below(count).into()),
            BiasMode::Counting => {
                origin.checked_add((u128::from(self.count) % span.saturating_add(1)) as i128)
            }
        };
        let wanted = value
            .filter(|&value| value >= low)
            .map(|value| value.abs_diff(low));
        let wanted = self.lists.repeat().or(wanted);
        let offset = wanted.filter(|&offset| offset <= span).unwrap_or_else(|| {
            let bits = random.word();
            self.usual(random, bits, span)
        });
        if role == Role::Value {
            self.see(low.wrapping_add(offset as i128) as u64, span as u64);
        }
        if self.lists.in_list() {
            self.lists.note(offset);
            self.count_one();
        }
        offset
    }

    /// An earlier value, one near it, or a boundary value. It may be out of range.
    #[inline(always)]
    fn special(&self, random: &mut Random, low: i128, span: u128) -> i128 {
        let old = self.recall(random, span as u64);
        let old = match low < 0 {
            true => i128::from(old as i64),
            false => i128::from(old),
        };
        // Making all three is quicker than mispredicting which one is wanted.
        let values = [
            old,
            old + stride(random, span),
            boundary_value(random, low, span),
        ];
        let which = random.among(&[0, 0, 0, 1, 1, 2, 2, 2]);
        if !uses(["earlier values", "nearby values", "boundary values"][which]) {
            return low.wrapping_add(random.up_to(span) as i128);
        }
        values[which]
    }

    /// A recent value, if possible from a pick or a range of this size.
    #[inline(always)]
    fn recall(&self, random: &mut Random, span: u64) -> u64 {
        let bits = random.word();
        if !self.listed.is_empty()
            && (bits & 2 == 0 || self.recent.is_empty())
            && let (id, true) = self.listed.recall(bits, span)
        {
            return id;
        }
        self.recent.recall(bits, span).0
    }

    #[inline(always)]
    fn see(&mut self, id: u64, span: u64) {
        match self.lists.in_list() {
            true => self.listed.see(id, span),
            false => self.recent.see(id, span),
        }
    }

    #[inline]
    pub fn picked(&mut self, id: u64) {
        self.see(id, 0);
    }

    pub fn float(&mut self, random: &mut Random, low: f64, high: f64, uniform: f64) -> f64 {
        let biased = if (random.word() as u8) < self.odds.special / 4 {
            random.among(&[low, high, 0.0, 1.0, -1.0, uniform.round()])
        } else if !self.floats.is_empty() && self.reuses(random) {
            random.among(&self.floats)
        } else {
            uniform
        };
        let value = if (low..=high).contains(&biased) {
            biased
        } else {
            uniform
        };
        remember(&mut self.floats, value);
        value
    }

    /// The seed of an `Arbitrary` value: `new`, or an old one, which gives the old value.
    pub fn seed(&mut self, random: &mut Random, type_id: TypeId, new: u64) -> u64 {
        let repeated = self.lists.repeat().map(|seed| seed as u64);
        let old = self.seeds.iter().filter(|old| old.0 == type_id);
        let index = random.below(old.clone().count() as u64) as usize;
        let old = old.clone().nth(index).filter(|_| self.reuses(random));
        let seed = repeated.or(old.map(|old| old.1)).unwrap_or_else(|| {
            remember(&mut self.seeds, (type_id, new));
            new
        });
        self.lists.note(seed.into());
        seed
    }

    /// The length of a list: at most `usual`, unless it repeats a longer one.
    pub fn open_list(&mut self, random: &mut Random, lengths: Lengths, usual: usize) -> usize {
        let (shortest, longest) = lengths;
        let may_repeat = self.reuses(random);
        let repeats = self.lists.open(random, lengths, may_repeat);
        let span = if repeats { longest } else { usual } - shortest;
        shortest + self.offset(random, Role::Index, 0, span as u128) as usize
    }

    pub fn close_list(&mut self) {
        self.lists.close();
    }

    /// Called when an attempt is dropped, perhaps in the middle of a list.
    pub fn abandon(&mut self) {
        self.lists.abandon();
    }
}

/// An end of the range, a small number, or a power of two or its neighbour.
#[inline(always)]
fn boundary_value(random: &mut Random, low: i128, span: u128) -> i128 {
    let high = low.wrapping_add(span as i128);
    let origin = 0.clamp(low, high);
    let bits = random.word() as usize;
    let sign = if low < 0 && (high <= 0 || bits & 8 == 0) {
        -1
    } else {
        1
    };
    let beside_an_end = [low + 1, high - 1, origin, origin][(bits >> 4) % 4];
    let small = origin.saturating_add(sign * ((bits >> 4) % 8) as i128);
    let power = sign * (power_of_two(random, span) + [0, 0, -1, 1][(bits >> 4) % 4]);
    [low, low, high, high, beside_an_end, small, power, power][bits % 8]
}

/// A step to a neighbour, or to a number with the same low bits.
#[inline(always)]
fn stride(random: &mut Random, span: u128) -> i128 {
    let (bits, power) = (random.word() as usize, power_of_two(random, span));
    let size = [1, 1, 1, 2, power, power, power, power][bits % 8];
    select_unpredictable(bits & 8 == 0, size, -size)
}

#[inline(always)]
fn power_of_two(random: &mut Random, span: u128) -> i128 {
    1 << random.below(u64::from(span.ilog2()).min(125) + 1)
}
