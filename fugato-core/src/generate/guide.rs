//! Steers a sequence toward model states that it has not been in.
//!
//! The model is nearly free and the real system is not, so it pays to try a
//! command on a copy of the state, and to choose again if nothing new came of it.

use super::settings::MAX_GUIDED_BYTES;
use crate::hash::{StableSet, chain};
use crate::model::{Model, Reading, identify};

/// The most commands to try for one place in the sequence.
const TRIES: u32 = 6;
/// The same in a search for one kind, which runs no system and can afford more.
const SEARCH_TRIES: u32 = 24;
/// How many bytes of states one sequence may read. It bounds the cost of
/// guidance, whatever the size of the state and the length of the sequence. It is spent even
/// while every state is new, since that is how a large one starts to grow.
const BUDGET: usize = 8192;
/// The least that reading one state counts for.
const MIN_STATE_BYTES: usize = 32;

pub(super) struct Guide {
    reading: Reading,
    /// States, and pairs of a state and a command that left it unchanged.
    seen: StableSet<u64>,
    here: u64,
    tries: u32,
    most_tries: u32,
    /// How many commands in a row were taken though they brought nothing new.
    stale: u32,
    budget: usize,
}

pub(super) enum Advice {
    Take,
    ChooseAgain,
    /// Take it, and go on unguided.
    GiveUp,
}

impl Guide {
    pub fn new<C: Model>(reading: Reading, initial: &C::State) -> Option<Self> {
        let mut guide = Self {
            reading,
            seen: StableSet::default(),
            here: 0,
            tries: 0,
            most_tries: TRIES,
            stale: 0,
            budget: BUDGET,
        };
        guide.here = guide.read::<C>(initial)?;
        guide.seen.reserve(100);
        guide.seen.insert(guide.here);
        Some(guide)
    }

    /// A guide that tries harder, and lasts for as long as states are small.
    pub fn searching<C: Model>(initial: &C::State) -> Option<Self> {
        Some(Self {
            most_tries: SEARCH_TRIES,
            budget: usize::MAX,
            ..Self::new::<C>(Reading::AsFallback(MAX_GUIDED_BYTES), initial)?
        })
    }

    pub fn stale(&self) -> u32 {
        self.stale
    }

    /// Judges a command by its kind, its draws and the state that it leads to.
    pub fn judge<C: Model>(&mut self, kind: usize, words: &[u64], next: &C::State) -> Advice {
        let Some(there) = self.read::<C>(next) else {
            return Advice::GiveUp;
        };
        // A query changes nothing, but is worth asking once in each state.
        let query = || words.iter().copied().fold(chain(there, kind as u64), chain);
        let novelty = if there == self.here { query() } else { there };
        let is_new = self.seen.insert(novelty);
        self.tries += 1;
        if !is_new && self.tries < self.most_tries {
            return Advice::ChooseAgain;
        }
        (self.here, self.tries) = (there, 0);
        self.stale = if is_new { 0 } else { self.stale + 1 };
        Advice::Take
    }

    fn read<C: Model>(&mut self, state: &C::State) -> Option<u64> {
        let state = identify::<C>(state, self.reading)?;
        self.budget = self.budget.checked_sub(state.bytes.max(MIN_STATE_BYTES))?;
        (state.bytes <= MAX_GUIDED_BYTES).then_some(state.hash)
    }
}
