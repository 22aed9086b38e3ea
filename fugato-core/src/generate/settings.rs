//! The settings of a generator, apart from its type of commands.

use std::sync::Arc;

use crate::model::Reading;
use crate::replay::Rules;

pub(crate) const DEFAULT_LENGTH: usize = 100;
/// The most commands in a sequence: several gigabytes' worth.
pub(crate) const MAX_LENGTH: usize = 100_000_000;
/// The largest state that guidance reads.
pub(super) const MAX_GUIDED_BYTES: usize = 1024;

/// An option is `None` while the user has not set it, so that a runner may.
#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    pub rules: Arc<Rules>,
    pub length: Option<(usize, usize)>,
    pub swarm: Option<bool>,
    pub guided: Option<bool>,
    /// Whether guidance must do without `Debug` text.
    pub skips_text: bool,
    /// Whether commands should often meet on the same values, as a race needs.
    pub is_contended: bool,
    pub turn: Turn,
}

/// Where a sequence stands among those of one test.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Turn {
    #[default]
    Unknown,
    First,
    Later,
}

impl Settings {
    /// The least and the greatest number of commands.
    pub fn lengths(&self) -> (usize, usize) {
        self.length.unwrap_or((1, DEFAULT_LENGTH))
    }

    pub fn swarms(&self) -> bool {
        self.swarm == Some(true)
    }

    /// How guidance reads states, if it is on.
    pub(super) fn guidance(&self) -> Option<Reading> {
        let reading = match self.skips_text {
            true => Reading::Never,
            false => Reading::AsFallback(MAX_GUIDED_BYTES),
        };
        (self.guided == Some(true)).then_some(reading)
    }
}
