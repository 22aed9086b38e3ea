//! Noticing a state whose clones share their contents, as those of `Arc<Mutex<_>>` do.
//!
//! With such a state the initial state, and the state before each command, would all be
//! the final one, and a check would compare the system with nothing.

use crate::fingerprint::Fingerprint;
use crate::hash::measured;
use crate::{Error, Model};

/// Copies of a state that goes on changing, each with the hash that it had at first.
pub(crate) struct Copies<C: Model> {
    copies: Vec<(C::State, u64)>,
    /// The size of the largest state to check.
    limit: usize,
    is_large: bool,
}

impl<C: Model> Copies<C> {
    /// For a check that is made once.
    pub const THOROUGH: usize = 1 << 20;
    /// For a check that is made often.
    pub const QUICK: usize = 4096;

    /// `None` if states cannot share anything that changes.
    pub fn new(limit: usize) -> Option<Self> {
        (C::__CHANGES_STATE && std::mem::needs_drop::<C::State>()).then(|| Self {
            copies: Vec::new(),
            limit,
            is_large: false,
        })
    }

    /// Keeps a copy after 0, 4, 16 and 64 commands: what is shared may come with a command.
    /// A large state is copied once at most.
    #[inline]
    pub fn note(&mut self, commands: usize, state: &C::State) {
        if !self.is_large && matches!(commands, 0 | 4 | 16 | 64) {
            self.keep(state);
        }
    }

    fn keep(&mut self, state: &C::State) {
        let measured = measure::<C>(state, self.limit);
        self.is_large = measured.is_none_or(|(_, bytes)| bytes > Self::QUICK);
        if let Some((hash, _)) = measured.filter(|&(_, bytes)| bytes <= self.limit) {
            self.copies.push((state.clone(), hash));
        }
    }

    pub fn check(&self) -> Result<(), Error> {
        let changed = |(copy, first): &(C::State, u64)| {
            measure::<C>(copy, usize::MAX).is_some_and(|(now, _)| now != *first)
        };
        if !self.copies.iter().any(changed) {
            return Ok(());
        }
        Err(Error::Setting(format!(
            "the `Clone` of the state `{}` is shallow: a command changed a copy that it was \
             not given. Keep the model's state in plain values, not behind an `Rc` or `Arc` \
             with a cell or lock; if only a cache is shared, give the model a `key` without it",
            crate::__private::short_name::<C::State>()
        )))
    }
}

/// A hash and a size, or `None` for a state that is too long to read, or that may read differently unchanged.
fn measure<C: Model>(state: &C::State, limit: usize) -> Option<(u64, usize)> {
    let key = C::key(state).map(|key| measured(&key));
    if let Some(measured) = key.or_else(|| C::__hash(state)) {
        return Some(measured);
    }
    let print = Fingerprint::of(state, limit)?;
    // A copy may print its own address. A lazy value may be filled in, and a lock be held.
    let is_steady = Fingerprint::of(&state.clone(), limit) == Some(print);
    let text = format!("{state:?}");
    let is_settled = !text.contains("<uninit>") && !text.contains("<locked>");
    (is_steady && is_settled).then_some((print.hash, print.bytes))
}
