//! GraphWalker models for fugato.

pub mod document;
mod error;
mod strategy;

pub use document::Document;
pub use error::Error;
pub use strategy::Strategy;
