//! The model trait, generator and shrinker of fugato.
//!
//! A [`Model`] says which commands may come next and what they do to an
//! abstract state. A [`Generator`] turns it into [`Commands`]: a valid sequence
//! that implements [`quickcheck::Arbitrary`]. This crate never runs a real
//! system and prints nothing.
//!
//! Most users want the `fugato` crate, which adds the derive and a runner.

mod commands;
mod draw;
mod error;
mod fingerprint;
mod generator;
mod hash;
mod key;
mod kind;
mod landmark;
mod model;
mod record;
mod returned;
#[cfg(feature = "serde")]
mod serialize;
mod sharing;
mod shrink;
mod steps;
#[cfg(feature = "proptest")]
mod strategy;
mod technique;
mod unwind;
mod var;
mod weights;
mod written;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

pub use commands::{Commands, Iter};
pub use draw::{Draw, Scalar};
pub use error::Error;
pub use generator::Generator;
pub use key::Key;
pub use landmark::Landmark;
pub use model::Model;
pub use quickcheck;
pub use shrink::Candidates;
pub use steps::{Snapshot, Step, Steps};
#[cfg(feature = "proptest")]
pub use strategy::CommandsTree;
pub use unwind::fail;
pub use var::Var;
