//! Recordings of sequences, edits of them, and the replay that decides what is legal.
//!
//! Shrinking, exploring and splitting into branches all work by editing a recording and
//! replaying it, so whatever they make is a sequence that the model allows.

mod edit;
mod recording;
mod replayer;
mod rules;
mod sequence;
mod view;
mod written;

pub(crate) use edit::Edit;
pub(crate) use recording::{Recording, Slot, Tape, parallel_part};
pub(crate) use replayer::{PartialReplay, Replay, Replayer, SHORT, arguments};
pub(crate) use rules::Rules;
pub(crate) use sequence::{Origin, Sequence};
pub(crate) use view::{View, group_by, sort_by_number};
pub(crate) use written::{kind_refusal, nested_reason};

#[cfg(test)]
mod tests;
