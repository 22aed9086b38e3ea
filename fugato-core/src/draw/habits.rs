//! The leanings of one sequence under swarm testing.
//!
//! Uniform values from a wide range never meet, and never touch its ends. Each
//! sequence gets its own odds of doing both.

use std::any::TypeId;
use std::hint::select_unpredictable;

use super::dice::Random;
use super::echo::{Echo, Lengths};
use super::recent::Recent;
use crate::record::Role;
use crate::technique::uses;

/// How many lists, floats and `Arbitrary` values are remembered.
const SHORT_MEMORY: usize = 16;
/// Ranges with up to this many values repeat them often enough by chance.
const NARROW: u128 = 8;
/// Ranges with more values than this need the most help.
const WIDE: u128 = 256;

/// Odds are out of 256.
#[derive(Clone, Copy, Default)]
struct Odds {
    /// Of a value from the palette.
    hot: u8,
    /// Of a value made from earlier ones, or a landmark.
    special: u8,
    /// Of an earlier list, float or `Arbitrary` value.
    reuse: u8,
}

/// What the numbers of one stretch do.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Manner {
    /// They follow the odds.
    Varied,
    /// They stay within this many of zero, where coincidences are common.
    Small(u64),
    /// They count up, so that each is new.
    Counting,
}

pub(crate) struct Habits {
    odds: Odds,
    manner: Manner,
    /// The manner of the stretch, while retries have their own.
    suspended: Option<Manner>,
    /// Places in any range, as fractions of it: both ends, and a few hot spots.
    palette: [u64; 8],
    ticks: u64,
    /// Whether the sequence keeps to a few values throughout.
    crowded: bool,
    recent: Recent,
    /// The values inside lists, which would soon crowd out the others.
    listed: Recent,
    floats: Vec<f64>,
    seeds: Vec<(TypeId, u64)>,
    echo: Echo,
}

pub(super) fn remember<T>(memory: &mut Vec<T>, value: T) {
    if memory.len() == SHORT_MEMORY {
        memory.remove(0);
    }
    memory.push(value);
}

impl Habits {
    pub fn new(random: &mut Random) -> Self {
        Self {
            odds: Odds {
                hot: random.among(&[0, 64, 64, 128]) * u8::from(uses("hot values")),
                special: random.among(&[32, 96, 128, 160]),
                reuse: random.among(&[16, 64, 96, 128]),
            },
            manner: Manner::Varied,
            suspended: None,
            palette: std::array::from_fn(|index| {
                [0, u64::MAX].get(index).copied().unwrap_or(random.word())
            }),
            ticks: 0,
            crowded: false,
            recent: Recent::NONE,
            listed: Recent::NONE,
            floats: Vec::new(),
            seeds: Vec::new(),
            echo: Echo::default(),
        }
    }

    /// Keeps nearly every draw to two or three values. Calls race only where they meet.
    pub fn crowd(&mut self, random: &mut Random) {
        let places = [(); 3].map(|()| random.among(&self.palette));
        let count = random.among(&[2, 2, 3]);
        self.palette = std::array::from_fn(|index| places[index % count]);
        self.odds = Odds {
            hot: 248,
            special: 8,
            reuse: 232,
        };
        self.crowded = true;
    }

    /// Starts a stretch. `growing` says that one kind will make up most of it.
    pub fn change(&mut self, random: &mut Random, growing: bool) {
        self.manner = if self.crowded {
            Manner::Varied
        } else if growing && random.one_in(2) && uses("counting up") {
            Manner::Counting
        } else if random.one_in(8) && uses("small worlds") {
            Manner::Small(random.among(&[4, 8, 32]))
        } else {
            Manner::Varied
        };
    }

    /// Prepares another try at arguments that `valid` keeps refusing. It most often wants an
    /// index or an amount that the state bounds, so half the tries have small numbers.
    #[cold]
    pub fn retry(&mut self, random: &mut Random) {
        self.suspended.get_or_insert(self.manner);
        self.manner = match random.one_in(2) && uses("small retries") {
            true => Manner::Small(2 << random.below(10)),
            false => Manner::Varied,
        };
    }

    pub fn end_retries(&mut self) {
        self.manner = self.suspended.take().unwrap_or(self.manner);
    }

    /// Counts a command, or an element of a list.
    #[inline(always)]
    pub fn tick(&mut self) {
        self.ticks += 1;
    }

    fn reuses(&self, random: &mut Random) -> bool {
        (random.word() as u8) < self.odds.reuse
    }

    /// How far above `low` the next number lies.
    #[inline(always)]
    pub fn offset(&mut self, random: &mut Random, role: Role, low: i128, span: u128) -> u128 {
        let dice = random.word();
        let odds = if span < WIDE {
            self.odds.special / 8
        } else {
            self.odds.special
        };
        let special = span >= NARROW && (dice as u8) < odds;
        if special || self.manner != Manner::Varied || self.echo.in_list() {
            return self.unusual(random, role, low, span, special);
        }
        let offset = self.usual(random, dice, span);
        if role == Role::Value {
            self.recent
                .see(low.wrapping_add(offset as i128) as u64, span as u64);
        }
        offset
    }

    /// Most draws come this way, so it has no branch to mispredict.
    #[inline(always)]
    fn usual(&self, random: &mut Random, dice: u64, span: u128) -> u128 {
        let hot = (span >= NARROW) & (((dice >> 8) as u8) < self.odds.hot);
        // The low bits of `dice` are spent, but a small range never sees them.
        let uniform = if span >> 32 == 0 { dice } else { random.word() };
        let place = select_unpredictable(hot, self.palette[(dice >> 16) as usize % 8], uniform);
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
        let value = match self.manner {
            _ if role != Role::Value || span < NARROW => {
                special.then(|| landmark(random, low, span))
            }
            Manner::Varied => special.then(|| self.special(random, low, span)),
            Manner::Small(count) => origin.checked_add(random.below(count).into()),
            Manner::Counting => {
                origin.checked_add((u128::from(self.ticks) % span.saturating_add(1)) as i128)
            }
        };
        let wanted = value
            .filter(|&value| value >= low)
            .map(|value| value.abs_diff(low));
        let offset = (self
            .echo
            .repeat()
            .or(wanted)
            .filter(|&offset| offset <= span))
        .unwrap_or_else(|| {
            let dice = random.word();
            self.usual(random, dice, span)
        });
        if role == Role::Value {
            self.see(low.wrapping_add(offset as i128) as u64, span as u64);
        }
        if self.echo.in_list() {
            self.echo.note(offset);
            self.tick();
        }
        offset
    }

    /// An earlier value, one near it, or a landmark. It may be out of range.
    #[inline(always)]
    fn special(&self, random: &mut Random, low: i128, span: u128) -> i128 {
        let old = self.recall(random, span as u64);
        let old = if low < 0 {
            (old as i64).into()
        } else {
            i128::from(old)
        };
        // Making all three is quicker than mispredicting which one is wanted.
        let values = [old, old + stride(random, span), landmark(random, low, span)];
        let which = random.among(&[0, 0, 0, 1, 1, 2, 2, 2]);
        if !uses(["earlier values", "nearby values", "landmarks"][which]) {
            return low.wrapping_add(random.up_to(span) as i128);
        }
        values[which]
    }

    /// A recent value, if possible from a pick or a range of this size.
    #[inline(always)]
    fn recall(&self, random: &mut Random, span: u64) -> u64 {
        let dice = random.word();
        if !self.listed.is_empty()
            && (dice & 2 == 0 || self.recent.is_empty())
            && let (id, true) = self.listed.recall(dice, span)
        {
            return id;
        }
        self.recent.recall(dice, span).0
    }

    #[inline(always)]
    fn see(&mut self, id: u64, span: u64) {
        match self.echo.in_list() {
            true => self.listed.see(id, span),
            false => self.recent.see(id, span),
        }
    }

    #[inline]
    pub fn picked(&mut self, id: u64) {
        self.see(id, 0);
    }

    pub fn float(&mut self, random: &mut Random, low: f64, high: f64, uniform: f64) -> f64 {
        let leaning = if (random.word() as u8) < self.odds.special / 4 {
            random.among(&[low, high, 0.0, 1.0, -1.0, uniform.round()])
        } else if !self.floats.is_empty() && self.reuses(random) {
            random.among(&self.floats)
        } else {
            uniform
        };
        let value = if (low..=high).contains(&leaning) {
            leaning
        } else {
            uniform
        };
        remember(&mut self.floats, value);
        value
    }

    /// The seed of an `Arbitrary` value: `new`, or an old one, which gives the old value.
    pub fn seed(&mut self, random: &mut Random, type_id: TypeId, new: u64) -> u64 {
        let echo = self.echo.repeat().map(|seed| seed as u64);
        let old = self.seeds.iter().filter(|old| old.0 == type_id);
        let index = random.below(old.clone().count() as u64) as usize;
        let old = old.clone().nth(index).filter(|_| self.reuses(random));
        let seed = echo.or(old.map(|old| old.1)).unwrap_or_else(|| {
            remember(&mut self.seeds, (type_id, new));
            new
        });
        self.echo.note(seed.into());
        seed
    }

    /// The length of a list: at most `usual`, unless it repeats a longer one.
    pub fn open_list(&mut self, random: &mut Random, lengths: Lengths, usual: usize) -> usize {
        let ((shortest, longest), may) = (lengths, self.reuses(random));
        let repeats = self.echo.open(random, lengths, may);
        let span = if repeats { longest } else { usual } - shortest;
        shortest + self.offset(random, Role::Index, 0, span as u128) as usize
    }

    pub fn close_list(&mut self) {
        self.echo.close();
    }

    /// Called when an attempt is dropped, perhaps in the middle of a list.
    pub fn abandon(&mut self) {
        self.echo.abandon();
    }
}

/// An end of the range, a small number, or a power of two or its neighbour.
#[inline(always)]
fn landmark(random: &mut Random, low: i128, span: u128) -> i128 {
    let high = low.wrapping_add(span as i128);
    let origin = 0.clamp(low, high);
    let dice = random.word() as usize;
    let sign = if low < 0 && (high <= 0 || dice & 8 == 0) {
        -1
    } else {
        1
    };
    let beside_an_end = [low + 1, high - 1, origin, origin][(dice >> 4) % 4];
    let small = origin.saturating_add(sign * ((dice >> 4) % 8) as i128);
    let power = sign * (power_of_two(random, span) + [0, 0, -1, 1][(dice >> 4) % 4]);
    [low, low, high, high, beside_an_end, small, power, power][dice % 8]
}

/// A step to a neighbour, or to a number with the same low bits.
#[inline(always)]
fn stride(random: &mut Random, span: u128) -> i128 {
    let (dice, power) = (random.word() as usize, power_of_two(random, span));
    let size = [1, 1, 1, 2, power, power, power, power][dice % 8];
    select_unpredictable(dice & 8 == 0, size, -size)
}

#[inline(always)]
fn power_of_two(random: &mut Random, span: u128) -> i128 {
    1 << random.below(u64::from(span.ilog2()).min(125) + 1)
}
