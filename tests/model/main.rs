//! Models and their sequences: deriving, generating and shrinking.

mod derive;
mod draw;
mod generate;
mod holder;
mod hosts;
mod routes;
mod shrink;
#[path = "../support/mod.rs"]
mod support;
mod value_bias;
