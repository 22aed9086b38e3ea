//! Models joined into one graph that is ready to walk.

mod build;
mod element;
mod tables;

use std::fmt::{self, Debug};
use std::path::Path;
use std::sync::Arc;

pub use build::Options;
pub(crate) use build::{Entries, build};
pub use element::{Element, Part};
pub(crate) use tables::{ElementId, Link, LinkId, PLAN_SEED, Position, Tables, VertexId};

use crate::document::Document;
use crate::error::Error;

/// One or more models, joined at their shared states. Cloning is cheap.
#[derive(Clone)]
pub struct Graph(pub(crate) Arc<Tables>);

impl Graph {
    /// Reads the models of one file: JSON, yEd's GraphML, or DOT.
    ///
    /// # Errors
    ///
    /// As for [`Document::read`] and [`new`](Self::new).
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::new(&[Document::read(path)?], &Options::default())
    }

    /// Reads models from the text of a JSON file.
    ///
    /// # Errors
    ///
    /// As for [`Document::from_json`] and [`new`](Self::new).
    pub fn from_json(text: &str) -> Result<Self, Error> {
        Self::new(&[Document::from_json(text, "JSON")?], &Options::default())
    }

    /// Joins the models of several documents.
    ///
    /// # Errors
    ///
    /// If there is no vertex, a vertex id is used twice, a start, target or predefined
    /// path names nothing, or a model's own actions fail. Other scripts and generator strings
    /// are not looked at until they are used; [`check`](crate::check) looks at all of them.
    pub fn new(documents: &[Document], options: &Options) -> Result<Self, Error> {
        let (mut tables, flaws) = build(documents, options, Entries::Apart)?;
        if let Some(flaw) = flaws.into_iter().next() {
            return Err(flaw);
        }
        tables.start = tables.set_up(PLAN_SEED)?;
        Ok(Self(Arc::new(tables)))
    }

    /// The seed of the first document that has one.
    #[must_use]
    pub fn seed(&self) -> Option<u64> {
        self.0.seed
    }

    /// The models, in load order.
    pub fn models(&self) -> impl ExactSizeIterator<Item = Part<'_>> {
        (0..self.0.models.len()).map(|index| self.0.part(index))
    }

    /// The number of vertices and edges.
    #[must_use]
    pub fn element_count(&self) -> usize {
        self.0.elements.len()
    }
}

/// Two graphs are equal if one is a clone of the other.
impl PartialEq for Graph {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Graph {}

impl Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Graph ")?;
        f.debug_list().entries(self.models()).finish()
    }
}
