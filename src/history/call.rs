//! What goes into a check, and what comes out.

/// An operation and when it ran.
///
/// Call `a` precedes call `b` exactly when `a.end < b.start`, so calls that share
/// an instant overlap. Times have no unit: only their order counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Call<Op> {
    /// What was asked and, if the call returned, what came back.
    pub operation: Op,
    /// A time no later than the call began.
    pub start: u64,
    /// A time no earlier than it returned. `None` if the outcome is unknown: the
    /// call may have taken effect at any time after `start`, or never.
    pub end: Option<u64>,
}

/// What a [`Checker`](super::Checker) found. The numbers are indexes of the calls it was given.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Linearizability {
    /// The history is linearizable.
    Yes {
        /// A legal order of every call that returned, and of those with an
        /// unknown outcome that it takes to have had an effect.
        order: Vec<usize>,
    },
    /// No order explains the history.
    No {
        /// A legal beginning with as many returned calls as possible. Under
        /// [`can_reach`](super::Specification::can_reach), a longer one may exist.
        longest: Vec<usize>,
        /// The returned calls that could follow `longest` in time, but that the
        /// specification refuses there, in ascending order.
        stuck: Vec<usize>,
    },
    /// The budget ran out. The history may or may not be linearizable.
    Unknown,
}
