//! Model files: reading them, and writing them in other forms.

mod dot;
mod graphml;
mod labels;
mod read;
mod round_trip;
mod write;

use fugato_graph::Document;

fn parse(text: &str) -> Document {
    Document::from_json(text, "m.json").unwrap()
}
