//! Reads Graphviz's DOT as a model, and draws models in it.

mod drawing;
mod syntax;
mod text;
mod write;

use std::collections::HashMap;
use std::fmt::Display;
use std::path::Path;

use self::drawing::{Arrow, Drawing, Node};
use self::text::Text;
use super::label::{self, Dialect, Kind, Parts};
use super::names::Identifiers;
use super::{Document, Edge, Model, Vertex};
use crate::error::{Error, error_at};

/// For the labels and the ends of all elements. A default repeats its text for each.
const MAX_TEXT_MEBIBYTES: usize = 64;

impl Document {
    /// Reads a Graphviz `digraph` as one model with no generator. Errors call the text
    /// `origin`, and the model is named after it: `models/Login.dot` gives `Login`.
    pub fn from_dot(text: &str, origin: &str) -> Result<Self, Error> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let text = &text.replace("\r\n", "\n").replace('\r', "\n");
        let drawing = Drawing::read(text, origin)?;
        let name = Path::new(origin).file_stem().unwrap_or_default();
        let mut reader = Reader {
            text,
            origin,
            drawing: &drawing,
            ids: Identifiers::default(),
            room: MAX_TEXT_MEBIBYTES << 20,
            model: Model {
                name: name.display().to_string(),
                ..Model::default()
            },
        };
        for node in &drawing.nodes {
            reader.add_vertex(node)?;
        }
        for arrow in &drawing.arrows {
            reader.add_edge(arrow)?;
        }
        reader.refuse_several_models()?;
        reader.set_start()?;
        Ok(Self {
            origin: origin.to_owned(),
            name: drawing.name.to_string(),
            models: vec![reader.model],
            ..Self::default()
        })
    }
}

/// Until `set_start`, vertices and edges have the indices of their nodes and arrows.
struct Reader<'a> {
    text: &'a str,
    origin: &'a str,
    drawing: &'a Drawing,
    ids: Identifiers,
    /// The bytes of text that the model may still take.
    room: usize,
    model: Model,
}

impl Reader<'_> {
    fn add_vertex(&mut self, node: &Node) -> Result<(), Error> {
        let id = node.id.shown(&[], self.room);
        let mut parts = Parts::default();
        match &node.attributes.label {
            Some(label) if &*label.value != r"\N" => {
                parts = self.parts(label, Kind::Vertex, &[('N', &id)])?;
            }
            _ => parts.label.name = Vec::from_iter(id.split_whitespace()).join(" "),
        }
        parts.label.id = match &*node.id.value {
            "" => self.ids.claim("vertex"),
            id => self.ids.claim(id),
        };
        self.model.actions.append(&mut parts.label.actions);
        self.model.vertices.push(Vertex {
            label: parts.label,
            shared_state: parts.shared_state,
        });
        Ok(())
    }

    fn add_edge(&mut self, arrow: &Arrow) -> Result<(), Error> {
        let ends = [arrow.from, arrow.to];
        let [source, target] = ends.map(|end| self.model.vertices[end].label.id.clone());
        let place = &self.drawing.nodes[arrow.from].id;
        self.spend(source.len() + target.len(), place)?;
        let labels = [&arrow.attributes.label, &arrow.attributes.xlabel];
        let mut parts = match labels.into_iter().flatten().find(|it| !it.value.is_empty()) {
            Some(label) => {
                let both = format!("{source}->{target}");
                let names = [('T', &*source), ('H', &*target), ('E', &*both)];
                self.parts(label, Kind::Edge, &names)?
            }
            None => Parts::default(),
        };
        parts.label.id = self.ids.claim(&format!("e{}", self.model.edges.len()));
        self.model.edges.push(Edge {
            label: parts.label,
            source,
            target,
            ..parts.edge
        });
        Ok(())
    }

    fn parts(&mut self, label: &Text, kind: Kind, names: &[(char, &str)]) -> Result<Parts, Error> {
        let text = label.shown(names, self.room);
        self.spend(text.len().max(label.value.len()), label)?;
        label::parse(text.trim(), kind, Dialect::Dot).map_err(|cause| self.error(label, cause))
    }

    fn spend(&mut self, bytes: usize, place: &Text) -> Result<(), Error> {
        self.room = self.room.checked_sub(bytes).ok_or_else(|| {
            let cause =
                format!("labels and ids are over the limit of {MAX_TEXT_MEBIBYTES} MiB in all");
            self.error(place, cause)
        })?;
        Ok(())
    }

    /// A picture of several models would read as one that has lost the jumps between them.
    fn refuse_several_models(&self) -> Result<(), Error> {
        let mut subgraphs = HashMap::new();
        for (node, vertex) in self.drawing.nodes.iter().zip(&self.model.vertices) {
            let state = &vertex.shared_state;
            let first = *subgraphs.entry(state).or_insert(node.subgraph);
            if !state.is_empty() && first != node.subgraph {
                let cause = format!(
                    "the shared state {state} is in two subgraphs, but a DOT file is one \
                     model; give each model a file"
                );
                return Err(self.error(&node.id, cause));
            }
        }
        Ok(())
    }

    /// Drops a node that only marks the start edge. Any other start is a vertex.
    fn set_start(&mut self) -> Result<(), Error> {
        let Drawing { nodes, arrows, .. } = self.drawing;
        let (mut arrows_in, mut arrows_out) = (vec![0; nodes.len()], vec![0; nodes.len()]);
        for arrow in arrows {
            arrows_in[arrow.to] += 1;
            arrows_out[arrow.from] += 1;
        }
        let vertices = &self.model.vertices;
        let is_marker = |index: usize| {
            let (label, shared_state) = (&vertices[index].label, &vertices[index].shared_state);
            let is_bare = label.requirements.is_empty() && label.properties.is_empty();
            arrows_in[index] == 0 && arrows_out[index] == 1 && is_bare && shared_state.is_empty()
        };
        let is_named_start =
            |&index: &usize| vertices[index].label.name.eq_ignore_ascii_case("start");
        // Drawings of automata point at their first state from a dot, or from nothing.
        let is_blank_marker = |&index: &usize| {
            let shape = nodes[index].attributes.shape.as_ref();
            let is_point = shape.is_some_and(|it| &*it.value == "point");
            is_marker(index) && (is_point || vertices[index].label.name.is_empty())
        };
        let mut starts = Vec::from_iter((0..nodes.len()).filter(is_named_start));
        if starts.is_empty() {
            starts.extend((0..nodes.len()).filter(is_blank_marker));
        }
        let start = match starts[..] {
            [] => return Ok(()),
            [start] => start,
            [_, second, ..] => {
                let cause = "a second Start vertex, but a DOT file is one model";
                return Err(self.error(&nodes[second].id, cause));
            }
        };
        let start_edge = arrows.iter().position(|arrow| arrow.from == start);
        match start_edge {
            Some(edge) if is_marker(start) => {
                self.model.vertices.remove(start);
                self.model.edges[edge].source.clear();
                self.model.start = self.model.edges[edge].label.id.clone();
            }
            _ => self.model.start = vertices[start].label.id.clone(),
        }
        Ok(())
    }

    fn error(&self, place: &Text, cause: impl Display) -> Error {
        error_at(self.origin, self.text, place.offset, cause)
    }
}
