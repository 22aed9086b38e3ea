//! Random answers, written to a tape of bare words.
//!
//! Most sequences pass and are never shrunk, so the tape is as cheap as can be.
//! A [`ReplaySource`](super::ReplaySource) reads it back through the same draws.

use std::any::{Any, TypeId};
use std::hash::Hash;

use quickcheck::Arbitrary;

use super::bias::ValueBias;
use super::goal::Goal;
use crate::choice::{ArbitraryValue, Kind, Random, Role, Site, Var, size};
use crate::hash::{identity, mix};
use crate::unwind::impossible;

/// How many draws of one command are biased, besides one for each element of a list. With a
/// bias, a loop that draws until it is satisfied, or a recursion, might never end.
const BIASED_DRAWS: usize = 256;

pub(crate) struct RandomSource {
    pub random: Random,
    pub tape: Vec<u64>,
    pub next_var: u32,
    /// Present under swarm testing.
    pub bias: Option<Box<ValueBias>>,
    /// The length of the tape at which the bias ends, until the next command.
    bias_ends: usize,
    /// How many collections of [`Draw::many`](super::Draw::many) are open.
    pub nesting: usize,
    /// The choosers of the models that `Draw::command` has drawn from. Their type belongs to
    /// a later layer.
    pub choosers: Vec<(TypeId, Box<dyn Any>)>,
    /// The kind of each nested command on the tape, with its place, in order.
    pub nested_kinds: Vec<(usize, Kind)>,
    /// Present during a search for one kind.
    pub goal: Option<Goal>,
}

impl RandomSource {
    pub fn new(mut random: Random, swarm: bool, first_var: u32) -> Self {
        Self {
            bias: swarm.then(|| Box::new(ValueBias::new(&mut random))),
            bias_ends: BIASED_DRAWS,
            nesting: 0,
            random,
            tape: Vec::new(),
            next_var: first_var,
            choosers: Vec::new(),
            nested_kinds: Vec::new(),
            goal: None,
        }
    }

    /// The kinds of the nested commands drawn since the tape was `length` long.
    pub fn nested_since(&self, length: usize) -> impl Iterator<Item = Kind> {
        let latest = self.nested_kinds.iter().rev();
        latest.map_while(move |&(place, kind)| (place >= length).then_some(kind))
    }

    #[inline(always)]
    pub fn has_bias_ended(&self) -> bool {
        self.tape.len() >= self.bias_ends
    }

    /// The bias, unless it has ended, and the random numbers that it needs.
    #[inline(always)]
    pub fn active_bias(&mut self) -> Option<(&mut ValueBias, &mut Random)> {
        match (self.has_bias_ended(), &mut self.bias) {
            (false, Some(bias)) => Some((bias, &mut self.random)),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn begin_command(&mut self) {
        if self.has_bias_ended() {
            // The bias may have ended inside a list, which it then takes to be open still.
            self.rewind(self.tape.len(), self.next_var);
        }
        self.bias_ends = self.tape.len() + BIASED_DRAWS;
    }

    /// Forgets an attempt that began when the tape was `length` long.
    #[cold]
    pub fn rewind(&mut self, length: usize, next_var: u32) {
        self.tape.truncate(length);
        let kept = self.nested_kinds.len() - self.nested_since(length).count();
        self.nested_kinds.truncate(kept);
        (self.next_var, self.nesting) = (next_var, 0);
        self.bias_ends = self.bias_ends.min(length + BIASED_DRAWS);
        if let Some(bias) = &mut self.bias {
            bias.abandon();
        }
    }

    #[inline(always)]
    pub fn integer(&mut self, _: Site, role: Role, low: i128, high: i128) -> i128 {
        let span = high.wrapping_sub(low) as u128;
        let offset = match self.active_bias() {
            None => self.random.up_to(span),
            Some((bias, random)) => bias.offset(random, role, low, span),
        };
        self.note(offset, span);
        low.wrapping_add(offset as i128)
    }

    /// Writes down how far an integer lies above the start of its range.
    #[inline(always)]
    pub fn note(&mut self, offset: u128, span: u128) {
        self.tape.push(offset as u64);
        if span > u64::MAX as u128 {
            self.tape.push((offset >> 64) as u64);
        }
    }

    pub fn float(&mut self, _: Site, low: f64, high: f64) -> f64 {
        let share = (self.random.word() >> 11) as f64 / (1u64 << 53) as f64;
        // Not `low + (high - low) * share`: the difference may overflow.
        let mut value = (low * (1.0 - share) + high * share).clamp(low, high);
        // Uniform values of a vast range would all be vast, so the exponent is drawn instead.
        if high - low > 1e30 || (self.active_bias().is_some() && self.random.one_in(4)) {
            let reach = self.random.among(&[4, 16, 64, 1000]);
            let exponent = self.random.below(2 * reach) as i32 - reach as i32;
            let offset = self.random.among(&[1.0, -1.0]) * (1.0 + share) * 2f64.powi(exponent);
            let origin = 0f64.clamp(low, high);
            let mut scaled = [origin + offset, origin - offset].into_iter();
            value = scaled
                .find(|scaled| (low..=high).contains(scaled))
                .unwrap_or(value);
        }
        if let Some((bias, random)) = self.active_bias() {
            value = bias.float(random, low, high, value);
        }
        self.tape.push(value.to_bits());
        value
    }

    /// Takes the item with the least salted hash, which no order can change.
    #[inline]
    pub fn pick<T: Hash>(&mut self, _: Site, _: Role, items: impl Iterator<Item = T>) -> T {
        let salt = self.random.word();
        // One loop and no branch in it: this is the hot path of most models.
        let (mut best, mut least) = (None, u64::MAX);
        for item in items {
            let score = mix(identity(&item) ^ salt);
            best = std::hint::select_unpredictable(score <= least, Some(item), best);
            least = least.min(score);
        }
        let best = best.unwrap_or_else(|| impossible());
        let id = identity(&best);
        self.tape.push(id);
        if let Some(bias) = &mut self.bias {
            bias.picked(id);
        }
        best
    }

    pub fn weighted(&mut self, _: Site, weights: impl Iterator<Item = u32> + Clone) -> usize {
        let mut ticket = self.random.below(weights.clone().map(u64::from).sum());
        for (index, weight) in weights.enumerate() {
            match ticket.checked_sub(weight.into()) {
                Some(rest) => ticket = rest,
                None => {
                    self.tape.push(index as u64);
                    return index;
                }
            }
        }
        impossible()
    }

    pub fn arbitrary<T: Arbitrary>(&mut self, _: Site) -> T {
        let new = ArbitraryValue::seed(&mut self.random, self.nesting);
        let seed = match self.active_bias() {
            None => new,
            Some((bias, random)) => bias.seed(random, TypeId::of::<T>(), new),
        };
        self.tape.push(seed);
        ArbitraryValue::generate(seed)
    }

    pub fn fresh(&mut self, _: Site) -> Var {
        let var = Var(self.next_var);
        self.next_var += 1;
        self.tape.push(var.0.into());
        if let Some(bias) = &mut self.bias {
            bias.picked(var.id());
        }
        var
    }

    /// The length of a list. One that `is_small` is mostly far from its longest.
    pub fn open_list(&mut self, _: Site, shortest: usize, longest: usize, is_small: bool) -> usize {
        let usual = match is_small {
            true => size(&mut self.random, self.nesting),
            false => longest,
        };
        let length = match self.active_bias() {
            None => shortest + self.random.up_to((usual - shortest) as u128) as usize,
            Some((bias, random)) => {
                let length = bias.open_list(random, (shortest, longest), usual);
                self.bias_ends += length;
                length
            }
        };
        self.tape.push(length as u64);
        length
    }

    /// Replaces the seed of the latest `Arbitrary` value by the draws of a list of `numbers`.
    pub fn record_as_list(&mut self, numbers: impl Iterator<Item = u64>) {
        let start = self.tape.len();
        self.tape.extend(numbers);
        let length = self.tape.len() - start;
        self.tape[start - 1] = length as u64;
        self.bias_ends += length;
    }

    pub fn close_list(&mut self) {
        if let Some((bias, _)) = self.active_bias() {
            bias.close_list();
        }
    }
}
