//! How many runs, and how much time, a case gets.

use std::time::Duration;

/// How often to run a case before believing that it has no race.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum RetryBudget {
    /// It is one of many, and probably sound.
    Search,
    /// It is close to one that failed, and a pass would be believed.
    Shrink,
    /// It is known to have failed once.
    Replay,
}

impl RetryBudget {
    pub const ALL: [Self; 3] = [Self::Search, Self::Shrink, Self::Replay];
}

/// How long a call may take while shrinking, given the slowest run so far. With the full limit,
/// each candidate that hangs would cost all of that.
pub(crate) fn shrink_timeout(slowest: Duration) -> Duration {
    Duration::from_millis(250).max(20 * slowest)
}
