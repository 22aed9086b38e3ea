//! Answers read from a fuzzer's input, and written to the tape as random ones are.
//!
//! How much a draw reads depends as little as it can on the state, so that a change to
//! one command leaves the bytes of the later ones where they were.

use std::hash::Hash;

use quickcheck::Arbitrary;

use super::random_source::RandomSource;
use crate::choice::{ArbitraryValue, Random, Role, Site, Var};
use crate::hash::mix;
use crate::unwind::impossible;

pub(crate) struct ByteSource {
    /// It holds the tape, and finishes the command in which the input ends. Zeros could
    /// keep a model that draws until it is satisfied from ever finishing.
    pub random: RandomSource,
    /// How many nested commands are open.
    pub depth: usize,
    input: Vec<u8>,
    position: usize,
}

impl ByteSource {
    pub fn new(input: &[u8], first_var: u32) -> Self {
        Self {
            random: RandomSource::new(Random::new(0), false, first_var),
            depth: 0,
            input: input.to_vec(),
            position: 0,
        }
    }

    pub fn is_spent(&self) -> bool {
        self.position == self.input.len()
    }

    /// A little-endian number. High bytes that are missing are 0.
    fn read(&mut self, size: usize) -> u128 {
        let (rest, mut word) = (&self.input[self.position..], [0; 16]);
        let size = size.min(rest.len());
        word[..size].copy_from_slice(&rest[..size]);
        self.position += size;
        u128::from_le_bytes(word)
    }

    /// A number in `0..=span`, from as few bytes as can hold it, and at least one.
    fn index(&mut self, span: u128) -> u128 {
        let size = (span | 1).ilog2() as usize / 8 + 1;
        wrap(self.read(size), span)
    }

    /// The first allowed index from the one that the input names, going round.
    pub fn choose(&mut self, count: usize, allowed: impl Fn(usize) -> bool) -> Option<usize> {
        let named = self.index(count.checked_sub(1)? as u128) as usize;
        (named..count).chain(0..named).find(|&index| allowed(index))
    }

    /// How far above `low` the next `size` bytes lie. A number in range stands for itself,
    /// which is what lets a fuzzer copy the operand of a comparison into the input.
    fn offset(&mut self, size: usize, low: u128, span: u128) -> u128 {
        let mask = u128::MAX >> (128 - 8 * size);
        wrap(self.read(size).wrapping_sub(low) & mask, span)
    }

    pub fn value(&mut self, size: usize, low: i128, high: i128) -> i128 {
        let span = high.wrapping_sub(low) as u128;
        let offset = self.offset(size, low as u128, span);
        if low > high {
            impossible();
        }
        self.random.note(offset, span);
        low.wrapping_add(offset as i128)
    }

    /// The tape holds a `u128` as two draws: its top bit, and the rest.
    pub fn unsigned(&mut self, low: u128, high: u128) -> u128 {
        let offset = self.offset(16, low, high.wrapping_sub(low));
        if low > high {
            impossible();
        }
        let value = low + offset;
        self.random.note((value >> 127) - (low >> 127), 1);
        let base = value >> 127 << 127;
        let (low, high) = (low.max(base), high.min(base + (u128::MAX >> 1)));
        self.random.note(value - low, high - low);
        value
    }

    /// A float of `size` bytes. Bits that are not in range count as a share of it.
    pub fn real(&mut self, size: usize, low: f64, high: f64) -> f64 {
        let bits = self.read(size) as u64;
        let (mut value, share) = match size {
            4 => (f32::from_bits(bits as u32).into(), bits << 32),
            _ => (f64::from_bits(bits), bits),
        };
        if value.total_cmp(&low).is_lt() || value.total_cmp(&high).is_gt() {
            // The high bits are alike in most floats that are out of range.
            let share = share.rotate_left(12) as f64 / u64::MAX as f64;
            value = (low * (1.0 - share) + high * share).clamp(low, high);
        }
        self.random.tape.push(value.to_bits());
        value
    }

    pub fn float(&mut self, _: Site, low: f64, high: f64) -> f64 {
        self.real(size_of::<f64>(), low, high)
    }

    pub fn integer(&mut self, _: Site, _: Role, low: i128, high: i128) -> i128 {
        let span = high.abs_diff(low);
        let offset = self.index(span);
        self.random.note(offset, span);
        low.wrapping_add(offset as i128)
    }

    /// The input salts the pick, which so keeps its item while others come and go.
    pub fn pick<T: Hash>(&mut self, site: Site, role: Role, items: impl Iterator<Item = T>) -> T {
        self.random.random = Random::new(self.read(4) as u64);
        self.random.pick(site, role, items)
    }

    pub fn weighted(&mut self, _: Site, weights: impl Iterator<Item = u32>) -> usize {
        let weights: Vec<_> = weights.collect();
        let index = self.choose(weights.len(), |index| weights[index] > 0);
        let index = index.unwrap_or_else(|| impossible());
        self.random.tape.push(index as u64);
        index
    }

    pub fn arbitrary<T: Arbitrary>(&mut self, _: Site) -> T {
        let seed = mix(self.read(8) as u64);
        self.random.tape.push(seed);
        ArbitraryValue::generate(seed)
    }

    pub fn fresh(&mut self, site: Site) -> Var {
        self.random.fresh(site)
    }

    pub fn open_list(&mut self, _: Site, shortest: usize, longest: usize, _: bool) -> usize {
        let length = shortest + self.index((longest - shortest) as u128) as usize;
        self.random.tape.push(length as u64);
        length
    }

    pub fn close_list(&mut self) {}
}

/// `number`, brought into `0..=span`.
fn wrap(number: u128, span: u128) -> u128 {
    number.checked_rem(span.wrapping_add(1)).unwrap_or(number)
}
