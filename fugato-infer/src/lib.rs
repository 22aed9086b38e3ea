//! Infers models with data invariants from logs, and generates tests from them.
//!
//! Most users want this as `fugato::infer`, behind the feature `infer` of `fugato`.

mod any;
mod credentials;
mod data;
mod digest;
mod error;
mod inferred;
mod log;
mod machine;
mod network;
mod random;
mod read;
mod secrets;
mod state;
mod suite;
mod temporal;

pub use any::{AnyModel, Selection};
pub use data::Invariant;
pub use error::Error;
#[doc(no_inline)]
pub use fugato_core::Commands;
pub use inferred::{Event, Inferred, Stage, Test, Transition};
pub use log::{Log, LogBuilder, Transfer};
pub use network::{Action, Interleaving, Network, NetworkOptions, Scene};
pub use read::{Format, LogReader};
pub use state::{State, Value};
pub use suite::{ListedEvent, ListedTest};
pub use temporal::{Order, Temporal};
