//! The leanings of one sequence under swarm testing.
//!
//! Uniform values from a wide range never meet, and never touch its ends. Each
//! sequence gets its own odds of doing both.

use std::any::TypeId;

use super::dice::Random;
use crate::record::Role;

/// How many values are remembered. A power of two.
const MEMORY: usize = 64;
/// How many lists, floats and `Arbitrary` values are remembered.
const SHORT_MEMORY: usize = 16;
/// Ranges up to this size repeat their values often enough by chance.
const NARROW: u128 = 8;

/// Odds are out of 256.
#[derive(Clone, Copy, Default)]
struct Odds {
    reuse: u8,
    near: u8,
    edge: u8,
}

#[derive(Clone, Copy, Default)]
struct Seen {
    id: u64,
    /// The size of its range, or 0 for a pick.
    span: u64,
}

pub(crate) struct Habits {
    odds: Odds,
    seen: [Seen; MEMORY],
    count: usize,
    floats: Vec<f64>,
    seeds: Vec<(TypeId, u64)>,
    lists: Lists,
}

/// Lets a list repeat an earlier one, so that string and vector keys meet.
#[derive(Default)]
struct Lists {
    /// The length range of each finished list, and every number that it drew.
    done: Vec<((usize, usize), Vec<u128>)>,
    open: ((usize, usize), Vec<u128>),
    depth: usize,
    /// What the open list has yet to repeat, last first.
    echo: Vec<u128>,
}

fn remember<T>(memory: &mut Vec<T>, value: T) {
    if memory.len() == SHORT_MEMORY {
        memory.remove(0);
    }
    memory.push(value);
}

impl Habits {
    pub fn new(random: &mut Random) -> Self {
        Self {
            odds: Odds {
                reuse: random.among(&[16, 64, 96, 128]),
                near: random.among(&[0, 16, 32, 48]),
                edge: random.among(&[8, 16, 32, 64]),
            },
            seen: [Seen::default(); MEMORY],
            count: 0,
            floats: Vec::new(),
            seeds: Vec::new(),
            lists: Lists::default(),
        }
    }

    fn reuses(&self, random: &mut Random) -> bool {
        (random.word() as u8) < self.odds.reuse
    }

    /// How far above `low` the next number lies.
    pub fn offset(&mut self, random: &mut Random, role: Role, low: i128, span: u128) -> u128 {
        let echo = self.lists.echo.pop().filter(|&offset| offset <= span);
        let offset = echo
            .or_else(|| self.lean(random, role, low, span))
            .unwrap_or_else(|| random.up_to(span));
        if self.lists.depth > 0 {
            self.lists.open.1.push(offset);
        }
        if role == Role::Value {
            self.see(low.wrapping_add(offset as i128) as u64, span as u64);
        }
        offset
    }

    fn lean(&self, random: &mut Random, role: Role, low: i128, span: u128) -> Option<u128> {
        if span < NARROW {
            return None;
        }
        let Odds { reuse, near, edge } = self.odds;
        let roll = random.word() as u8;
        let value = if roll < edge {
            landmark(random, low, span)
        } else if role != Role::Value || roll - edge >= reuse + near {
            return None;
        } else {
            let id = self.recall(random, span as u64)?;
            let old = if low < 0 {
                (id as i64).into()
            } else {
                i128::from(id)
            };
            old + if roll - edge < reuse {
                0
            } else {
                stride(random, span)
            }
        };
        (value >= low)
            .then(|| value.abs_diff(low))
            .filter(|&offset| offset <= span)
    }

    /// A recent value, if possible from a pick or a range of this size.
    fn recall(&self, random: &mut Random, span: u64) -> Option<u64> {
        let known = self.count.min(MEMORY) as u64;
        let mut id = None;
        for _ in 0..known.min(3) {
            let reach = (4 << random.below(5)).min(known);
            let seen = self.seen[(self.count - 1 - random.below(reach) as usize) % MEMORY];
            id = Some(seen.id);
            if seen.span == span || seen.span == 0 {
                break;
            }
        }
        id
    }

    fn see(&mut self, id: u64, span: u64) {
        self.seen[self.count % MEMORY] = Seen { id, span };
        self.count += 1;
    }

    /// The salt of a pick. An item whose identity is the salt always wins.
    pub fn salt(&mut self, random: &mut Random) -> u64 {
        let recent = self.reuses(random).then(|| self.recall(random, 0));
        recent.flatten().unwrap_or_else(|| random.word())
    }

    pub fn picked(&mut self, id: u64) {
        self.see(id, 0);
    }

    pub fn float(&mut self, random: &mut Random, low: f64, high: f64, uniform: f64) -> f64 {
        let leaning = if (random.word() as u8) < self.odds.edge {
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

    /// The seed of an `Arbitrary` value. An old seed gives the old value.
    pub fn seed(&mut self, random: &mut Random, type_id: TypeId) -> u64 {
        let old = self.seeds.iter().filter(|old| old.0 == type_id);
        let index = random.below(old.clone().count() as u64) as usize;
        if let Some(&(_, seed)) = old.clone().nth(index)
            && self.reuses(random)
        {
            return seed;
        }
        let seed = random.word();
        remember(&mut self.seeds, (type_id, seed));
        seed
    }

    /// The length of a list.
    pub fn open_list(&mut self, random: &mut Random, shortest: usize, longest: usize) -> usize {
        if self.lists.depth == 0 {
            let range = (shortest, longest);
            let old = self.lists.done.iter().filter(|old| old.0 == range);
            let index = random.below(old.clone().count() as u64) as usize;
            if let Some((_, numbers)) = old.clone().nth(index)
                && self.reuses(random)
            {
                self.lists.echo = numbers.iter().rev().copied().collect();
            }
            self.lists.open = (range, Vec::new());
        }
        self.lists.depth += 1;
        shortest + self.offset(random, Role::Index, 0, (longest - shortest) as u128) as usize
    }

    pub fn close_list(&mut self) {
        self.lists.depth = self.lists.depth.saturating_sub(1);
        if self.lists.depth == 0 {
            self.lists.echo.clear();
            remember(&mut self.lists.done, std::mem::take(&mut self.lists.open));
        }
    }

    /// Called when an attempt is dropped, perhaps in the middle of a list.
    pub fn abandon(&mut self) {
        self.lists.depth = 0;
        self.lists.echo.clear();
    }
}

/// An end of the range, a small number, or a power of two or its neighbour.
fn landmark(random: &mut Random, low: i128, span: u128) -> i128 {
    let high = low.wrapping_add(span as i128);
    let origin = 0.clamp(low, high);
    let sign = if low < 0 && (high <= 0 || random.one_in(2)) {
        -1
    } else {
        1
    };
    match random.below(8) {
        0 | 1 => low,
        2 | 3 => high,
        4 => random.among(&[low + 1, high - 1, origin]),
        5 => origin.saturating_add(sign * i128::from(random.below(8))),
        _ => sign * (power_of_two(random, span) + random.among(&[0, 0, -1, 1])),
    }
}

/// A step to a neighbour, or to a number with the same low bits.
fn stride(random: &mut Random, span: u128) -> i128 {
    let size = match random.below(2) {
        0 => random.among(&[1, 1, 1, 2]),
        _ => power_of_two(random, span),
    };
    size * random.among(&[1, -1])
}

fn power_of_two(random: &mut Random, span: u128) -> i128 {
    1 << random.below(u64::from(span.ilog2()).min(125) + 1)
}
