//! Noticing a state whose clones share their contents, as those of `Arc<Mutex<_>>` do.
//!
//! With such a state the initial state, and the state before each command, would all be
//! the final one, and a check would compare the system with nothing.

use super::identity::{Reading, identify};
use super::model::Model;
use crate::error::Error;
use crate::text::{Fingerprint, short_name};

/// The size of the largest state for a check that is made once, and for one that is made often.
const THOROUGH: usize = 1 << 20;
const QUICK: usize = 4096;
/// The numbers of commands after which a copy is kept. What is shared may come with a command.
const COPIED_AFTER: [usize; 4] = [0, 4, 16, 64];
/// For this many commands the latest copy is looked at each time, since a change may be undone.
const WATCHED: usize = 12;

/// Copies of a state that goes on changing, each with what it looked like at first.
pub(crate) struct CloneCheck<C: Model> {
    copies: Vec<(C::State, Appearance)>,
    /// The size of the largest state to check.
    limit: usize,
    is_large: bool,
    has_changed: bool,
}

impl<C: Model> CloneCheck<C> {
    /// `None` if states cannot share anything that changes.
    pub fn new(is_thorough: bool) -> Option<Self> {
        (C::__CHANGES_STATE && std::mem::needs_drop::<C::State>()).then(|| Self {
            copies: Vec::new(),
            limit: if is_thorough { THOROUGH } else { QUICK },
            is_large: false,
            has_changed: false,
        })
    }

    /// Takes the state after this many commands. A large one is copied once at most.
    pub fn note(&mut self, commands: usize, state: &C::State) {
        if self.is_large {
            return;
        }
        if commands < WATCHED {
            self.has_changed |= self.copies.last().is_some_and(has_changed::<C>);
        }
        if COPIED_AFTER.contains(&commands) {
            let first = Appearance::of::<C>(state, self.limit);
            self.is_large = first.is_none_or(|first| first.fingerprint.bytes > QUICK);
            let first = first.filter(|first| first.fingerprint.bytes <= self.limit);
            self.copies
                .extend(first.map(|first| (state.clone(), first)));
        }
    }

    pub fn finish(&self) -> Result<(), Error> {
        if !self.has_changed && !self.copies.iter().any(has_changed::<C>) {
            return Ok(());
        }
        Err(Error::Setting(format!(
            "the `Clone` of the state `{}` is shallow: a command changed a copy that it was \
             not given. Keep the model's state in plain values, not behind an `Rc` or `Arc` \
             with a cell or lock; if only a cache is shared, give the model a `key` without it",
            short_name::<C::State>()
        )))
    }
}

#[derive(Clone, Copy)]
struct Appearance {
    fingerprint: Fingerprint,
    /// How many lazy values are not filled in, and how many locks are held. A change of these
    /// changes the text, and is no command's doing.
    unsettled: usize,
}

impl Appearance {
    /// `None` for a state that is too long to read, or whose copies read differently.
    fn of<C: Model>(state: &C::State, limit: usize) -> Option<Self> {
        if let Some(fingerprint) = identify::<C>(state, Reading::Never) {
            return Some(Self {
                fingerprint,
                unsettled: 0,
            });
        }
        let fingerprint = Fingerprint::of(state, limit)?;
        // A copy may print its own address.
        if Fingerprint::of(&state.clone(), limit) != Some(fingerprint) {
            return None;
        }
        let text = format!("{state:?}");
        Some(Self {
            fingerprint,
            unsettled: text.matches("<uninit>").count() + text.matches("<locked>").count(),
        })
    }
}

fn has_changed<C: Model>((copy, first): &(C::State, Appearance)) -> bool {
    Appearance::of::<C>(copy, usize::MAX).is_some_and(|now| {
        now.fingerprint.hash != first.fingerprint.hash && now.unsettled == first.unsettled
    })
}
