//! Noticing a state whose clones share their contents, as those of `Arc<Mutex<_>>` do.
//!
//! With such a state the initial state, and the state before each command, would all be
//! the final one, and a check would compare the system with nothing.

use crate::fingerprint::Fingerprint;
use crate::hash::measured;
use crate::{Error, Model};

/// What is known of a state's contents.
#[derive(Clone, Copy)]
struct Measure {
    hash: u64,
    bytes: usize,
    /// How many lazy values are not filled in, and how many locks are held. A change of these
    /// changes the text, and is no command's doing.
    unsettled: usize,
}

/// Copies of a state that goes on changing, each with the measure that it had at first.
pub(crate) struct Copies<C: Model> {
    copies: Vec<(C::State, Measure)>,
    /// The size of the largest state to check.
    limit: usize,
    is_large: bool,
    has_changed: bool,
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
            has_changed: false,
        })
    }

    /// Takes the state after this many commands. A large one is copied once at most.
    #[inline]
    pub fn note(&mut self, commands: usize, state: &C::State) {
        if !self.is_large && commands <= 64 {
            self.look(commands, state);
        }
    }

    fn look(&mut self, commands: usize, state: &C::State) {
        // A change may be undone before the end.
        if commands < 12 {
            self.has_changed |= self.copies.last().is_some_and(has_changed::<C>);
        }
        // What is shared may come with a command.
        if matches!(commands, 0 | 4 | 16 | 64) {
            let first = measure::<C>(state, self.limit);
            self.is_large = first.is_none_or(|first| first.bytes > Self::QUICK);
            let first = first.filter(|first| first.bytes <= self.limit);
            self.copies
                .extend(first.map(|first| (state.clone(), first)));
        }
    }

    pub fn check(&self) -> Result<(), Error> {
        if !self.has_changed && !self.copies.iter().any(has_changed::<C>) {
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

fn has_changed<C: Model>((copy, first): &(C::State, Measure)) -> bool {
    let now = measure::<C>(copy, usize::MAX);
    now.is_some_and(|now| now.hash != first.hash && now.unsettled == first.unsettled)
}

/// `None` for a state that is too long to read, or whose copies read differently.
fn measure<C: Model>(state: &C::State, limit: usize) -> Option<Measure> {
    let key = C::key(state).map(|key| measured(&key));
    if let Some((hash, bytes)) = key.or_else(|| C::__hash(state)) {
        return Some(Measure {
            hash,
            bytes,
            unsettled: 0,
        });
    }
    let print = Fingerprint::of(state, limit)?;
    // A copy may print its own address.
    if Fingerprint::of(&state.clone(), limit) != Some(print) {
        return None;
    }
    let text = format!("{state:?}");
    Some(Measure {
        hash: print.hash,
        bytes: print.bytes,
        unsettled: text.matches("<uninit>").count() + text.matches("<locked>").count(),
    })
}
