//! Infers models with data invariants from logs, and generates tests from them.
//!
//! Most users want this as `fugato::infer`, behind the feature `infer` of `fugato`.

mod clocks;
mod data;
mod error;
mod inferred;
mod log;
mod machine;
mod network;
mod read;
mod secrets;
mod seen;
mod state;
mod suite;
mod temporal;

pub use clocks::Transfer;
pub use data::Invariant;
pub use error::Error;
#[doc(no_inline)]
pub use fugato_core::Commands;
pub use inferred::{Inferred, Transition};
pub use log::{Log, LogBuilder};
pub use network::{Action, Interleaving, Network, NetworkOptions, Scene};
pub use read::{Format, LogReader};
pub use state::{State, Value};
pub use suite::{Event, Stage, Test};
pub use temporal::{Order, Temporal};
