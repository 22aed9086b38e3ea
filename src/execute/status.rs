//! What a check tells its watchdog.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::position::Position;

/// Writes out the running case up to a position, and how to repeat it.
pub(crate) type Describe = Arc<dyn Fn(Position) -> String + Send + Sync>;

/// A failure that is known, and not yet reported.
pub(crate) struct PendingFailure {
    pub position: Position,
    pub message: String,
    /// `None` for the running case.
    pub describe: Option<Describe>,
}

/// What a check is doing, for the watchdog to read.
#[derive(Default)]
pub(crate) struct Status {
    pub runs: u64,
    pub cases: u64,
    /// The length of the smallest failure so far.
    pub shrunk_to: Option<usize>,
    pub describe: Option<Describe>,
    /// The failure of the running case, while its system is torn down.
    pub this_run: Option<PendingFailure>,
    /// The smallest failure so far, unless it has been printed.
    pub smallest: Option<PendingFailure>,
    /// Whether a parent process watches for hangs instead.
    pub is_child: bool,
}

#[derive(Default)]
pub(super) struct Shared {
    /// A packed [`Position`].
    pub position: AtomicU64,
    pub status: Mutex<Status>,
}

impl Shared {
    pub fn position(&self) -> Position {
        Position::unpack(self.position.load(Relaxed))
    }
}
