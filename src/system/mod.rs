//! What a user implements and returns to have a real system checked.

mod traits;
mod vars;
mod verdict;

pub(crate) use traits::Blocking;
pub use traits::{AsyncSystem, Concurrent, System};
pub(crate) use vars::MISSING_VAR;
pub use vars::Vars;
pub(crate) use verdict::{Cause, file_and_line};
pub use verdict::{Conclusion, Fault, Verdict};
