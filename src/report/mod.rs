//! What a check tells its user: a summary, or a failure with its report.

mod document;
mod failure;
pub(crate) mod hang;
mod keep;
mod page;
mod sorter;
mod style;
mod summary;
mod table;
mod timeline;

pub(crate) use document::Report;
pub(crate) use failure::SearchStats;
pub use failure::{Failure, FailureKind};
pub(crate) use keep::Keep;
pub use summary::Summary;
