//! A fast hash that also measures what it is fed.

use std::hash::{Hash, Hasher};

/// The hash of a value, and how many bytes went into it.
pub(super) fn digest(value: &impl Hash) -> (u64, usize) {
    let mut hasher = Digest { hash: 0, bytes: 0 };
    value.hash(&mut hasher);
    (hasher.hash, hasher.bytes)
}

/// Adds a word to a running hash.
#[inline]
pub(super) fn chain(hash: u64, word: u64) -> u64 {
    let product = u128::from(hash ^ word ^ 0xbf58_476d_1ce4_e5b9) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}

struct Digest {
    hash: u64,
    bytes: usize,
}

impl Hasher for Digest {
    #[inline]
    fn finish(&self) -> u64 {
        self.hash
    }

    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.bytes += bytes.len();
        let (words, rest) = bytes.as_chunks();
        for &word in words {
            self.hash = chain(self.hash, u64::from_le_bytes(word));
        }
        if !rest.is_empty() {
            let word = rest.iter().fold(1, |word, &b| word << 8 | u64::from(b));
            self.hash = chain(self.hash, word);
        }
    }
}
