//! The text of an invariant, as a model file holds it.

mod parse;
mod write;
