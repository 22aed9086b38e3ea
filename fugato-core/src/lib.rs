//! The model trait, generator and shrinker of fugato.
//!
//! A [`Model`] says which commands may come next and what they do to an
//! abstract state. A [`Generator`] turns it into [`Commands`]: a valid sequence
//! that implements [`quickcheck::Arbitrary`]. This crate never runs a real
//! system and prints nothing. What else it takes to write a runner is in [`runner`].
//!
//! Most users want the `fugato` crate, which adds the derive and a runner.

// Each group may use only those above it.

mod error;
mod hash;
mod technique;
mod text;
mod unwind;

mod choice;

mod draw;

mod model;

mod replay;

mod branches;
mod explore;
mod generate;

mod shrink;

mod commands;

mod generator;

mod series;

mod hosts;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
mod probe;
mod returned;

pub use choice::Var;
pub use commands::{Candidates, Commands, Iter, Steps};
pub use draw::{Draw, Scalar};
pub use error::Error;
pub use generator::Generator;
#[cfg(feature = "proptest")]
pub use hosts::CommandsTree;
pub use model::{Key, Landmark, Model, Snapshot, Step};
pub use quickcheck;
pub use unwind::fail;

/// What a runner needs besides [`Commands`]. fugato's own `Check` uses nothing else.
pub mod runner {
    pub use crate::branches::{Interleavings, Node};
    pub use crate::choice::Kind;
    pub use crate::draw::Obstacle;
    pub use crate::hash::{chain, measure};
    pub use crate::model::{AnyCommand, Declared, Mention, Variant, WriteCommand};
    pub use crate::series::{Series, Start};
    pub use crate::text::{Quotes, clip, short_name, text_hash};
    pub use crate::unwind::panic_message;
}
