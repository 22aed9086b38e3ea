//! Random numbers that a seed decides, on every machine alike.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

pub(crate) struct Random(Xoshiro256PlusPlus);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    #[inline(always)]
    pub fn word(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// A number in `0..count`, or 0 if `count` is. Its bias is too small to matter, and
    /// avoiding it would cost a branch in every draw.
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
