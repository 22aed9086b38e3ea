//! Handles on the models, vertices and edges of a graph.

use std::fmt::{self, Debug, Display};

use super::tables::{ElementId, Tables};
use crate::document::Label;

impl Tables {
    pub(crate) fn element(&self, id: ElementId) -> Element<'_> {
        Element { tables: self, id }
    }

    pub(crate) fn part(&self, index: usize) -> Part<'_> {
        Part {
            tables: self,
            index,
        }
    }
}

/// One model of a [`Graph`](crate::Graph).
#[derive(Clone, Copy)]
pub struct Part<'g> {
    tables: &'g Tables,
    index: usize,
}

impl<'g> Part<'g> {
    /// Its name, or `""`.
    #[must_use]
    pub fn name(self) -> &'g str {
        &self.tables.models[self.index].name
    }

    /// Its id, or `""`.
    #[must_use]
    pub fn id(self) -> &'g str {
        &self.tables.models[self.index].id
    }

    /// Its place in load order, from 0.
    #[must_use]
    pub fn index(self) -> usize {
        self.index
    }

    /// Its vertices, then its edges.
    pub fn elements(self) -> impl Iterator<Item = Element<'g>> + Clone {
        let ids = self.tables.models[self.index].elements();
        ids.map(|id| self.tables.element(id))
    }

    /// Each requirement tag, with the elements that carry it.
    #[must_use]
    pub fn requirements(self) -> Vec<(&'g str, Vec<Element<'g>>)> {
        let mut tags = std::collections::BTreeMap::<_, Vec<_>>::new();
        for element in self.elements().filter(|element| element.counts()) {
            let own = element.label().requirements.iter().map(|tag| tag.trim());
            for tag in own.filter(|tag| !tag.is_empty()) {
                tags.entry(tag).or_default().push(element);
            }
        }
        tags.into_iter().collect()
    }
}

/// Such as `model Login`, or `model 2` if it has no name.
impl Display for Part<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.tables.describe_model(self.index))
    }
}

impl Debug for Part<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

/// A vertex or edge of a [`Graph`](crate::Graph). A walk takes one at each step.
#[derive(Clone, Copy)]
pub struct Element<'g> {
    pub(crate) tables: &'g Tables,
    pub(crate) id: ElementId,
}

impl<'g> Element<'g> {
    /// Its name, or `""`.
    #[must_use]
    pub fn name(self) -> &'g str {
        &self.label().name
    }

    /// Its id within its model.
    #[must_use]
    pub fn id(self) -> &'g str {
        &self.label().id
    }

    /// Its id, name, actions, requirements and properties.
    #[must_use]
    pub fn label(self) -> &'g Label {
        &self.tables.elements[self.id].label
    }

    /// Whether it is an edge, as opposed to a vertex.
    #[must_use]
    pub fn is_edge(self) -> bool {
        self.id >= self.tables.vertex_count
    }

    /// Whether coverage needs it. It does not need a start that the walk skips, or an
    /// edge whose weight is `"never"`.
    #[must_use]
    pub fn counts(self) -> bool {
        self.tables.elements[self.id].counts
    }

    /// The model that it belongs to.
    #[must_use]
    pub fn model(self) -> Part<'g> {
        self.tables.part(self.tables.elements[self.id].model)
    }

    /// A number of its own, below [`element_count`](crate::Graph::element_count).
    #[must_use]
    pub fn index(self) -> usize {
        self.id
    }

    /// Such as `login.json: model Login: edge e_Exit (e4)`, to begin a message with.
    pub(crate) fn location(self) -> String {
        self.tables.location(self.id)
    }
}

impl PartialEq for Element<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && std::ptr::eq(self.tables, other.tables)
    }
}

impl Eq for Element<'_> {}

/// Such as `edge e_Exit (e4)`.
impl Display for Element<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.tables.describe(self.id))
    }
}

impl Debug for Element<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}
