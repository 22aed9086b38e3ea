//! The language of the labels on vertices and edges.

mod loose;
mod parse;
mod part;
mod script;

pub(super) use parse::{Dialect, Parts, parse};
pub(super) use part::Kind;
