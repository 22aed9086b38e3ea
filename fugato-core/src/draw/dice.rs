//! Random answers, written to a tape of bare words.
//!
//! Most sequences pass and are never shrunk, so the tape is as cheap as can be.
//! A [`Script`](super::Script) reads it back through the same draws.

use std::any::TypeId;
use std::hash::Hash;

use quickcheck::Arbitrary;

use super::habits::Habits;
use super::kept::size;
use super::{Goal, Kept};
use crate::Var;
use crate::generator::Chooser;
use crate::hash::{identity, mix};
use crate::kind::Kind;
use crate::record::{Role, Site};
use crate::unwind::impossible;

/// How many draws of one command follow the habits, besides one for each element of a list.
/// Under a habit, a loop that draws until it is satisfied, or a recursion, might never end.
const HABITUAL_DRAWS: usize = 256;

/// Wang Yi's wyrand. It is written out so that a debug build inlines it, which it
/// would not do for a library's generator.
pub(crate) struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(mix(seed))
    }

    #[inline(always)]
    pub fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x2d35_8dcc_aa6c_78a5);
        let product = self.0 as u128 * (self.0 ^ 0x8bb8_4b93_962e_acc9) as u128;
        product as u64 ^ (product >> 64) as u64
    }

    /// A number in `0..count`.
    #[inline(always)]
    pub fn below(&mut self, count: u64) -> u64 {
        ((self.word() as u128 * count as u128) >> 64) as u64
    }

    /// A number in `0..=span`.
    #[inline(always)]
    pub fn up_to(&mut self, span: u128) -> u128 {
        if span < u64::MAX as u128 {
            return self.below(span as u64 + 1).into();
        }
        let wide = u128::from(self.word()) << 64 | u128::from(self.word());
        wide.checked_rem(span.wrapping_add(1)).unwrap_or(wide)
    }

    pub fn one_in(&mut self, count: u64) -> bool {
        self.below(count) == 0
    }

    pub fn among<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len() as u64) as usize]
    }
}

pub(crate) struct Dice {
    pub random: Random,
    pub tape: Vec<u64>,
    pub next_var: u32,
    /// Present under swarm testing.
    pub habits: Option<Box<Habits>>,
    /// The length of the tape at which the habits lapse, until the next command.
    lapse: usize,
    /// How many collections of [`Draw::many`](super::Draw::many) are open.
    pub nesting: usize,
    /// The choosers of the models that `Draw::command` has drawn from.
    pub nested: Vec<(TypeId, Chooser)>,
    /// The kind of each nested command on the tape, with its place, in order.
    pub nested_kinds: Vec<(usize, Kind)>,
    /// Present during a search for one kind.
    pub goal: Option<Goal>,
}

impl Dice {
    pub fn new(mut random: Random, swarm: bool, first_var: u32) -> Self {
        Self {
            habits: swarm.then(|| Box::new(Habits::new(&mut random))),
            lapse: HABITUAL_DRAWS,
            nesting: 0,
            random,
            tape: Vec::new(),
            next_var: first_var,
            nested: Vec::new(),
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
    pub fn has_lapsed(&self) -> bool {
        self.tape.len() >= self.lapse
    }

    /// The habits, while they hold, and the randomness that they need.
    #[inline(always)]
    pub fn leaning(&mut self) -> Option<(&mut Habits, &mut Random)> {
        match (self.has_lapsed(), &mut self.habits) {
            (false, Some(habits)) => Some((habits, &mut self.random)),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn begin_command(&mut self) {
        if self.has_lapsed() {
            // They did not see their lists close.
            self.rewind(self.tape.len(), self.next_var);
        }
        self.lapse = self.tape.len() + HABITUAL_DRAWS;
    }

    /// Forgets an attempt that began when the tape was `length` long.
    #[cold]
    pub fn rewind(&mut self, length: usize, next_var: u32) {
        self.tape.truncate(length);
        let kept = self.nested_kinds.len() - self.nested_since(length).count();
        self.nested_kinds.truncate(kept);
        (self.next_var, self.nesting) = (next_var, 0);
        self.lapse = self.lapse.min(length + HABITUAL_DRAWS);
        if let Some(habits) = &mut self.habits {
            habits.abandon();
        }
    }

    #[inline(always)]
    pub fn integer(&mut self, _: Site, role: Role, low: i128, high: i128) -> i128 {
        let span = high.wrapping_sub(low) as u128;
        let offset = match self.leaning() {
            None => self.random.up_to(span),
            Some((habits, random)) => habits.offset(random, role, low, span),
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
        // Uniform values of a vast range would all be vast.
        if high - low > 1e30 || (self.leaning().is_some() && self.random.one_in(4)) {
            let reach = self.random.among(&[4, 16, 64, 1000]);
            let exponent = self.random.below(2 * reach) as i32 - reach as i32;
            let offset = self.random.among(&[1.0, -1.0]) * (1.0 + share) * 2f64.powi(exponent);
            let origin = 0f64.clamp(low, high);
            let mut scaled = [origin + offset, origin - offset].into_iter();
            value = scaled
                .find(|scaled| (low..=high).contains(scaled))
                .unwrap_or(value);
        }
        if let Some((habits, random)) = self.leaning() {
            value = habits.float(random, low, high, value);
        }
        self.tape.push(value.to_bits());
        value
    }

    /// Takes the item with the least salted hash, which no order can change.
    #[inline]
    pub fn pick<T: Hash>(&mut self, _: Site, _: Role, items: impl Iterator<Item = T>) -> T {
        let salt = self.random.word();
        // One loop and no branch in it: this is the hot spot of most models.
        let (mut best, mut least) = (None, u64::MAX);
        for item in items {
            let score = mix(identity(&item) ^ salt);
            best = std::hint::select_unpredictable(score <= least, Some(item), best);
            least = least.min(score);
        }
        let best = best.unwrap_or_else(|| impossible());
        let id = identity(&best);
        self.tape.push(id);
        if let Some(habits) = &mut self.habits {
            habits.picked(id);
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
        let new = Kept::seed(&mut self.random, self.nesting);
        let seed = match self.leaning() {
            None => new,
            Some((habits, random)) => habits.seed(random, TypeId::of::<T>(), new),
        };
        self.tape.push(seed);
        Kept::generate(seed)
    }

    pub fn fresh(&mut self, _: Site) -> Var {
        let var = Var(self.next_var);
        self.next_var += 1;
        self.tape.push(var.0.into());
        if let Some(habits) = &mut self.habits {
            habits.picked(var.id());
        }
        var
    }

    pub fn open_list(&mut self, _: Site, shortest: usize, longest: usize, short: bool) -> usize {
        let usual = if short {
            size(&mut self.random, self.nesting)
        } else {
            longest
        };
        let length = match self.leaning() {
            None => shortest + self.random.up_to((usual - shortest) as u128) as usize,
            Some((habits, random)) => {
                let length = habits.open_list(random, (shortest, longest), usual);
                self.lapse += length;
                length
            }
        };
        self.tape.push(length as u64);
        length
    }

    /// Replaces the seed of the latest `Arbitrary` value by the draws of a list of `numbers`.
    pub fn spell_out(&mut self, numbers: impl Iterator<Item = u64>) {
        let start = self.tape.len();
        self.tape.extend(numbers);
        let length = self.tape.len() - start;
        self.tape[start - 1] = length as u64;
        self.lapse += length;
    }

    pub fn close_list(&mut self) {
        if let Some((habits, _)) = self.leaning() {
            habits.close_list();
        }
    }
}
