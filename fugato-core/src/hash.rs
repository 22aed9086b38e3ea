//! Hashing that is the same in every run, and that sees integers as themselves.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasherDefault, Hash, Hasher};

const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// A bijection that spreads every input bit, and keeps 0 at 0.
#[inline(always)]
pub(crate) fn mix(word: u64) -> u64 {
    let word = (word ^ (word >> 32)).wrapping_mul(GOLDEN);
    (word ^ (word >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9)
}

/// Adds a word to a running hash that is the same in every run. It also derives one seed
/// from another.
#[inline(always)]
#[must_use]
pub fn chain(hash: u64, word: u64) -> u64 {
    mix(mix(hash.wrapping_add(GOLDEN))
        .rotate_left(23)
        .wrapping_add(word))
}

/// The identity of a value. That of a lone integer is the integer, which is how
/// a picked key is known to equal a number drawn from a range.
#[inline]
pub(crate) fn identity<T: Hash + ?Sized>(value: &T) -> u64 {
    let mut hasher = StableHasher::<false>::default();
    value.hash(&mut hasher);
    hasher.id
}

/// How complex a value is, judged by what it feeds to a hasher: small numbers,
/// short strings and early variants are simple.
pub(crate) fn complexity<T: Hash + ?Sized>(value: &T) -> u64 {
    let mut hasher = StableHasher::<true>::default();
    value.hash(&mut hasher);
    hasher.complexity
}

/// A hash of a value, and roughly how many bytes its `Debug` text would take.
#[must_use]
pub fn measure<T: Hash + ?Sized>(value: &T) -> (u64, usize) {
    let mut hasher = StableHasher::<true>::default();
    value.hash(&mut hasher);
    (hasher.finish(), 4 * hasher.words)
}

pub(crate) type StableSet<K> = HashSet<K, BuildHasherDefault<StableHasher<false>>>;
pub(crate) type StableMap<K, V> = HashMap<K, V, BuildHasherDefault<StableHasher<false>>>;

pub(crate) struct StableHasher<const MEASURE: bool> {
    id: u64,
    complexity: u64,
    words: usize,
}

impl<const MEASURE: bool> Default for StableHasher<MEASURE> {
    #[inline(always)]
    fn default() -> Self {
        Self {
            // The start for which `add` leaves the first word unchanged.
            id: GOLDEN.wrapping_neg(),
            complexity: 0,
            words: 0,
        }
    }
}

impl<const MEASURE: bool> StableHasher<MEASURE> {
    #[inline(always)]
    fn add(&mut self, word: u64, complexity: u64) {
        self.id = mix(self.id.wrapping_add(GOLDEN)) ^ word;
        if MEASURE {
            self.complexity = self.complexity.saturating_add(complexity);
            self.words += 1;
        }
    }
}

macro_rules! integer_writes {
    ($($unsigned:ident $u:ty, $signed:ident $i:ty;)*) => {$(
        #[inline(always)]
        fn $unsigned(&mut self, value: $u) {
            self.add(value as u64, value as u64);
        }

        #[inline(always)]
        fn $signed(&mut self, value: $i) {
            let magnitude = (value.unsigned_abs() as u64).saturating_mul(2);
            self.add(value as u64, magnitude - (value > 0) as u64);
        }
    )*};
}

impl<const MEASURE: bool> Hasher for StableHasher<MEASURE> {
    #[inline]
    fn finish(&self) -> u64 {
        mix(self.id)
    }

    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.add(!(bytes.len() as u64), (bytes.len() as u64) << 16);
        for chunk in bytes.chunks(8) {
            let word = chunk.iter().fold(0, |word, &b| word << 8 | u64::from(b));
            self.add(word, chunk.iter().map(|&b| u64::from(b)).sum());
        }
    }

    integer_writes! {
        write_u8 u8, write_i8 i8;
        write_u16 u16, write_i16 i16;
        write_u32 u32, write_i32 i32;
        write_u64 u64, write_i64 i64;
    }

    #[inline(always)]
    fn write_usize(&mut self, value: usize) {
        self.write_u64(value as u64);
    }

    /// Enums hash their discriminant this way, and a variant is not a number.
    #[inline(always)]
    fn write_isize(&mut self, value: isize) {
        self.add(value as u64 ^ GOLDEN, value.unsigned_abs() as u64);
    }

    #[inline]
    fn write_u128(&mut self, value: u128) {
        if value >> 64 != 0 {
            self.add(mix((value >> 64) as u64), u64::MAX);
        }
        self.write_u64(value as u64);
    }

    #[inline]
    fn write_i128(&mut self, value: i128) {
        match i64::try_from(value) {
            Ok(narrow) => self.write_i64(narrow),
            Err(_) => {
                self.add(mix((value >> 64) as u64), u64::MAX);
                self.write_u64(value as u64);
            }
        }
    }
}
