//! Decides whether a recorded concurrent history is linearizable.
//!
//! A history is a list of [`Call`]s. It is linearizable if some order of them
//! respects real time and is legal under a sequential [`Specification`].
//!
//! ```
//! use fugato::history::{Call, Checker, Linearizability, Specification};
//!
//! struct Dispenser;
//!
//! impl Specification for Dispenser {
//!     type State = u32;
//!     /// The ticket that was handed out.
//!     type Operation = u32;
//!
//!     fn init(&self) -> u32 {
//!         0
//!     }
//!
//!     fn step(&self, next: &u32, ticket: &u32) -> Option<u32> {
//!         (ticket == next).then_some(next + 1)
//!     }
//! }
//!
//! let calls = [
//!     Call { operation: 1, start: 0, end: Some(3) },
//!     Call { operation: 0, start: 1, end: Some(2) },
//! ];
//! let verdict = Checker::new(Dispenser).check(&calls);
//! assert_eq!(verdict, Linearizability::Yes { order: vec![1, 0] });
//! ```

mod checker;
mod dead_ends;
mod digest;
mod frontier;
mod search;
mod specification;

pub use checker::Checker;
pub use specification::Specification;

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

/// What a [`Checker`] found. The numbers are indexes of the calls it was given.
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
        /// [`Specification::can_reach`], a longer one may exist.
        longest: Vec<usize>,
        /// The returned calls that could follow `longest` in time, but that the
        /// specification refuses there, in ascending order.
        stuck: Vec<usize>,
    },
    /// The budget ran out. The history may or may not be linearizable.
    Unknown,
}
