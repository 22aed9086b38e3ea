//! GraphWalker models for fugato: formats, scripts, walks and shortest covering tours.
//!
//! A [`Document`] is a file as plain data. A [`Graph`] joins the models of some
//! documents; it can be walked by their generator strings ([`Walker`]), planned for
//! ([`Route`]), or used as a model of fugato ([`Move`], [`Bound`]).
//!
//! Most users want this as `fugato::graph`, behind the feature `graph` of `fugato`.

pub mod document;

mod check;
mod error;
mod goal;
mod graph;
mod model;
mod plan;
mod route;
mod script;
mod strategy;
mod walker;

// These tests share their helpers with those in `tests/`, which name this crate.
#[cfg(test)]
extern crate self as fugato_graph;
#[cfg(test)]
mod budget_tests;
#[cfg(test)]
#[path = "../tests/graph/support/mod.rs"]
#[allow(dead_code, reason = "the unit tests use a part")]
mod support;

pub use check::check;
pub use document::Document;
pub use error::Error;
pub use graph::{Element, Graph, Options, Part};
pub use model::{Bound, Charted, Located, Move, Place, Walk};
pub use route::Route;
pub use script::Variable;
pub use strategy::Strategy;
pub use walker::Walker;
