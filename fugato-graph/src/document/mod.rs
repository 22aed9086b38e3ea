//! Model files as plain data, to read, edit and write.

mod blocked;
mod data;
mod diagram;
mod dot;
mod file;
mod graphml;
mod json;
mod label;
mod lenient;
mod mermaid;
mod names;
mod skeleton;
mod template;
mod write;

pub use data::{Document, Edge, Label, Model, Properties, Vertex, Weight};
pub use file::{Format, read_text};
pub use json::parse_json;
pub use names::{methods, requirements};
pub use template::Template;
