//! What a picture of a model shows, whichever language draws it.

use std::collections::HashMap;

use super::{Edge, Model, Vertex};

/// Captions are unescaped text, and `\n` is their only control character.
pub(super) struct Diagram {
    pub title: String,
    /// The captions of the vertices, then of stand-ins for ends that are no vertex.
    pub nodes: Vec<String>,
    pub arrows: Vec<Arrow>,
    /// The start vertex, or the vertex that the start edge leaves.
    pub start: Option<usize>,
}

/// An edge between two indices of `Diagram::nodes`.
pub(super) struct Arrow {
    pub from: usize,
    pub to: usize,
    pub caption: String,
}

impl Diagram {
    pub fn of(model: &Model) -> Self {
        let mut nodes: Vec<String> = model.vertices.iter().map(vertex_caption).collect();
        let mut by_id = HashMap::new();
        for (index, vertex) in model.vertices.iter().enumerate() {
            by_id.entry(vertex.label.id.as_str()).or_insert(index);
        }
        by_id.remove("");
        let start_edge = model.edges.iter().find(|edge| edge.label.id == model.start);
        let start = match model.start.as_str() {
            "" => None,
            id => by_id
                .get(id)
                .or_else(|| by_id.get(start_edge?.source.as_str()))
                .copied(),
        };
        let mut stand_ins = HashMap::new();
        let mut node = |id: &str, missing: &'static str| match by_id.get(id) {
            Some(index) => *index,
            None => *stand_ins.entry(missing).or_insert_with(|| {
                nodes.push(missing.to_owned());
                nodes.len() - 1
            }),
        };
        let arrows = model.edges.iter().map(|edge| Arrow {
            from: node(&edge.source, "Start"),
            to: node(&edge.target, "(no target)"),
            caption: edge_caption(edge),
        });
        Self {
            title: printable(&model.name),
            arrows: arrows.collect(),
            nodes,
            start,
        }
    }
}

fn vertex_caption(vertex: &Vertex) -> String {
    let shared = line("SHARED: ", &vertex.shared_state, "");
    caption([line("", &vertex.label.name, ""), shared])
}

fn edge_caption(edge: &Edge) -> String {
    let head = [line("", &edge.label.name, ""), line("[", &edge.guard, "]")];
    let actions = (edge.label.actions.iter()).map(|action| line("/", action, ""));
    caption(head.into_iter().chain(actions))
}

fn line(before: &str, text: &str, after: &str) -> Option<String> {
    (!text.trim().is_empty()).then(|| format!("{before}{text}{after}"))
}

fn caption(lines: impl IntoIterator<Item = Option<String>>) -> String {
    printable(&lines.into_iter().flatten().collect::<Vec<_>>().join("\n"))
}

fn printable(text: &str) -> String {
    (text.replace("\r\n", "\n")).replace(|c: char| c.is_control() && c != '\n', " ")
}
