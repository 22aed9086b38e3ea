//! The ways in which reading one line can fail.

use crate::error::Error;

/// Why a line was not taken.
pub(super) enum LineError {
    /// It may belong to something else, and can be ignored.
    Unmatched(String),
    /// It is part of the log, and wrong.
    Invalid(String),
    /// The same, with the file and line already named.
    Located(Error),
}
