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

mod call;
mod checker;
mod dead_ends;
mod frontier;
mod search;
mod specification;

pub use call::{Call, Linearizability};
pub use checker::Checker;
pub use specification::Specification;
