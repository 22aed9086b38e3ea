//! Communicating machines: one for each process, joined by channels.

mod action;
mod conform;
mod infer;
mod interleaving;
mod joint;
mod model;
mod orders;
mod refine;
mod sampler;
mod store;
mod verify;

pub use action::{Action, Scene};
pub use infer::NetworkOptions;
pub use interleaving::Interleaving;
pub use model::Network;
