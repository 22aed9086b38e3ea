//! Handles on the models, vertices and edges of a graph.

use std::fmt::{self, Debug, Display};

use super::{ElementId, Layout};
use crate::document::Label;

/// One model of a [`Graph`](crate::Graph).
#[derive(Clone, Copy)]
pub struct Part<'g> {
    layout: &'g Layout,
    index: usize,
}

impl<'g> Part<'g> {
    pub(crate) fn new(layout: &'g Layout, index: usize) -> Self {
        Self { layout, index }
    }

    /// Its name, or `""`.
    #[must_use]
    pub fn name(self) -> &'g str {
        &self.layout.models[self.index].name
    }

    /// Its id, or `""`.
    #[must_use]
    pub fn id(self) -> &'g str {
        &self.layout.models[self.index].id
    }

    /// Its place in load order, from 0.
    #[must_use]
    pub fn index(self) -> usize {
        self.index
    }

    /// Its vertices, then its edges.
    pub fn elements(self) -> impl Iterator<Item = Element<'g>> + Clone {
        let ids = self.layout.models[self.index].elements();
        ids.map(|id| self.layout.element(id))
    }

    /// Each requirement tag, with the elements that carry it.
    #[must_use]
    pub fn requirements(self) -> Vec<(&'g str, Vec<Element<'g>>)> {
        let mut tags = std::collections::BTreeMap::<_, Vec<_>>::new();
        for element in self.elements().filter(|element| element.counts()) {
            let own = element.label().requirements.iter().map(|tag| tag.trim());
            (own.filter(|tag| !tag.is_empty()))
                .for_each(|tag| tags.entry(tag).or_default().push(element));
        }
        tags.into_iter().collect()
    }

    /// Such as `login.json: model Login`, to begin a message with.
    pub(crate) fn place(self) -> String {
        format!("{}: {self}", self.layout.models[self.index].origin)
    }
}

/// Such as `model Login`, or `model 2` if it has no name.
impl Display for Part<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            "" => write!(f, "model {}", self.index + 1),
            name => write!(f, "model {}", name.escape_debug()),
        }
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
    pub(crate) layout: &'g Layout,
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
        &self.layout.elements[self.id].label
    }

    /// Whether it is an edge, as opposed to a vertex.
    #[must_use]
    pub fn is_edge(self) -> bool {
        self.id >= self.layout.vertex_count
    }

    /// Whether coverage needs it. It does not need a start that the walk skips, or an
    /// edge whose weight is `"never"`.
    #[must_use]
    pub fn counts(self) -> bool {
        self.layout.elements[self.id].counts
    }

    /// The model that it belongs to.
    #[must_use]
    pub fn model(self) -> Part<'g> {
        Part::new(self.layout, self.layout.elements[self.id].model)
    }

    /// A number of its own, below [`element_count`](crate::Graph::element_count).
    #[must_use]
    pub fn index(self) -> usize {
        self.id
    }

    /// Such as `e_Exit (e4)`.
    pub(crate) fn title(self) -> String {
        let id = self.id().escape_debug();
        match self.name() {
            name if name.is_empty() || name == self.id() => id.to_string(),
            name => format!("{} ({id})", name.escape_debug()),
        }
    }

    /// Such as `login.json: model Login: edge e_Exit (e4)`, to begin a message with.
    pub(crate) fn place(self) -> String {
        format!("{}: {self}", self.model().place())
    }
}

impl PartialEq for Element<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && std::ptr::eq(self.layout, other.layout)
    }
}

impl Eq for Element<'_> {}

/// Such as `edge e_Exit (e4)`.
impl Display for Element<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.is_edge() { "edge" } else { "vertex" };
        write!(f, "{kind} {}", self.title())
    }
}

impl Debug for Element<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}
