//! What a search for one kind of command shares with the nested models that it draws from.

use crate::choice::Kind;

/// What keeps a kind of command from being generated. A later one is nearer to success.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Obstacle {
    /// No command that could hold it was drawn.
    Unasked,
    /// Its `freq` or weight is 0.
    Freq,
    /// Its `run` is false.
    Run,
    /// Its `args` draws from an empty range or collection.
    Args,
    /// Its `valid` is false.
    Valid,
    /// It is nested, and the command around it is refused.
    Outer,
}

#[derive(Clone, Copy)]
pub(crate) struct Goal {
    pub kind: Kind,
    /// The furthest that the kind has got.
    pub obstacle: Obstacle,
    /// Whether its `freq` is 0 whatever the state.
    pub is_switched_off: bool,
    /// Whether its `freq` is known to be a function of the state.
    pub has_freq_function: bool,
    /// Decides which kinds to keep to meanwhile.
    pub subset: u64,
}

impl Goal {
    pub fn new(kind: Kind) -> Self {
        Self {
            kind,
            obstacle: Obstacle::Unasked,
            is_switched_off: false,
            has_freq_function: false,
            subset: 0,
        }
    }
}
