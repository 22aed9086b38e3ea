//! A file that `infer` wrote.

use std::path::Path;

use fugato_graph::Document;
use fugato_infer::{Error, Inferred, Network};

pub enum Learned {
    One(Inferred),
    Several(Network),
}

impl Learned {
    pub fn load(path: &Path) -> Result<Self, Error> {
        let document = Document::read(path)?;
        match Network::is_in(&document) {
            true => Network::from_document(&document).map(Self::Several),
            false => Inferred::from_document(&document).map(Self::One),
        }
    }
}
