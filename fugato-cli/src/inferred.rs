//! A file that `infer` wrote.

use std::path::Path;

use fugato_graph::Document;
use fugato_graph::document::Format;
use fugato_infer::{Inferred, Network};

use crate::failure::Failure;

pub enum Learned {
    One(Inferred),
    Several(Network),
}

impl Learned {
    pub fn load(path: &Path) -> Result<Self, Failure> {
        Format::of(path).map_err(|error| Failure::Usage(error.to_string()))?;
        let document = Document::read(path)?;
        Ok(match Network::is_in(&document) {
            true => Self::Several(Network::from_document(&document)?),
            false => Self::One(Inferred::from_document(&document)?),
        })
    }
}
