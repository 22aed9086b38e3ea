//! Running cases in a child process, so that an abort or a hang is an ordinary failure.
//!
//! The child is this program again, running the same test. When it comes to the check, it
//! serves requests instead. A case cannot be sent, since a model need not be serializable, so a
//! request says how to make it: its source, and the candidates taken since.
//!
//! On its way the child meets the test's earlier checks. Those that forked are answered from a
//! journal of their replies, or each would start children of its own again.

mod child;
mod executor;
mod message;
mod process;
mod remote;

pub(super) use child::{Role, role, serve};
pub(super) use executor::Executor;
pub(super) use remote::Remote;
