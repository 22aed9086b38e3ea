//! What comes back from running a case, in this process or in a child.

use crate::Fault;
use crate::execute::Outcome;

/// The outcome of a case, which in a concurrent check may have run many times.
pub(super) struct RunResult {
    pub outcome: Outcome,
    /// The runs in which calls of different branches overlapped.
    pub overlaps: u64,
    /// The index of each command that overlapped one that changes the state.
    pub contended: Vec<usize>,
}

impl From<Outcome> for RunResult {
    fn from(outcome: Outcome) -> Self {
        Self {
            outcome,
            overlaps: 0,
            contended: Vec::new(),
        }
    }
}

/// A panic that no check caught, on a thread that may be the system's.
pub(super) struct StrayPanic {
    pub fault: Fault,
    /// Whether it was on the check's thread. Then it came from a task, and from no other test.
    pub is_on_own_thread: bool,
}
