//! The shrinker: edit the recording, replay the model, offer what is smaller.
//!
//! The caller runs the candidates and asks the first that fails for its own. So the search has
//! no loop of its own; each candidate carries a [`Cursor`].

mod cursor;
mod passes;
mod search;

pub(crate) use cursor::Cursor;
pub(crate) use search::Search;
