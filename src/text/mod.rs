//! Reading `Debug` text, and writing it again: sorted, as a difference, or as Rust.

pub(crate) mod diff;
pub(crate) mod inequality;
pub(crate) mod literal;
pub(crate) mod numbers;
pub(crate) mod printers;
pub(crate) mod rust_source;
pub(crate) mod sort;
pub(crate) mod tree;
pub(crate) mod types;
