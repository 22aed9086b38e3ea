//! When two states count as the same: by their `key`, else by `Hash`, else by `Debug` text.
//!
//! A hash can collide, and text can hide a difference, so this only steers searches and checks.
//! What must be exact, the joining of interleavings, compares keys alone.

use super::model::Model;
use crate::hash::measure;
use crate::text::Fingerprint;

/// How far to read a state's `Debug` text, which costs much more than a hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reading {
    /// Not at all.
    Never,
    /// Up to this many bytes, if the state has no key or hash.
    AsFallback(usize),
    /// Up to this many bytes, if the state has no key: the caller needs the sketch.
    ForSketch(usize),
}

/// `None` if it would take more text than `reading` allows.
pub(crate) fn identify<C: Model>(state: &C::State, reading: Reading) -> Option<Fingerprint> {
    let unsketched = |(hash, bytes)| Fingerprint {
        hash,
        sketch: 0,
        bytes,
    };
    if let Some(key) = C::key(state) {
        return Some(unsketched(measure(&key)));
    }
    let hashed = || C::__hash(state).map(unsketched);
    match reading {
        Reading::Never => hashed(),
        Reading::AsFallback(limit) => hashed().or_else(|| Fingerprint::of(state, limit)),
        Reading::ForSketch(limit) => {
            let text = Fingerprint::of(state, limit)?;
            let hash = hashed().unwrap_or(text).hash;
            Some(Fingerprint { hash, ..text })
        }
    }
}
