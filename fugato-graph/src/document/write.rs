//! Writes GraphWalker's JSON.

use serde::Serialize;
use serde_json::Value;

use super::{Document, Edge, Label, Model, Properties, Vertex, Weight};

const INFALLIBLE: &str = "every key is a string";

impl Document {
    /// The document as one line of JSON, which [`Document::from_json`] reads back whole.
    pub fn to_json(&self) -> String {
        serde_json::to_string(&FileView::from(self)).expect(INFALLIBLE)
    }

    /// The same as [`Document::to_json`], indented.
    pub fn to_json_pretty(&self) -> String {
        serde_json::to_string_pretty(&FileView::from(self)).expect(INFALLIBLE)
    }
}

#[derive(Serialize)]
struct FileView<'d> {
    #[serde(skip_serializing_if = "str::is_empty")]
    name: &'d str,
    #[serde(skip_serializing_if = "Option::is_none")]
    seed: Option<i64>,
    models: Vec<ModelView<'d>>,
    #[serde(flatten)]
    other: &'d Properties,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ModelView<'d> {
    #[serde(skip_serializing_if = "str::is_empty")]
    name: &'d str,
    #[serde(skip_serializing_if = "str::is_empty")]
    id: &'d str,
    #[serde(skip_serializing_if = "str::is_empty")]
    generator: &'d str,
    #[serde(skip_serializing_if = "str::is_empty")]
    start_element_id: &'d str,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    actions: &'d [String],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    requirements: &'d [String],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    predefined_path_edge_ids: &'d [String],
    #[serde(skip_serializing_if = "Properties::is_empty")]
    properties: &'d Properties,
    vertices: Vec<VertexView<'d>>,
    edges: Vec<EdgeView<'d>>,
    #[serde(flatten)]
    other: &'d Properties,
}

#[derive(Serialize)]
struct LabelView<'d> {
    #[serde(skip_serializing_if = "str::is_empty")]
    id: &'d str,
    #[serde(skip_serializing_if = "str::is_empty")]
    name: &'d str,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    actions: &'d [String],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    requirements: &'d [String],
    #[serde(skip_serializing_if = "Properties::is_empty")]
    properties: &'d Properties,
    #[serde(flatten)]
    other: &'d Properties,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct VertexView<'d> {
    #[serde(flatten)]
    label: LabelView<'d>,
    #[serde(skip_serializing_if = "str::is_empty")]
    shared_state: &'d str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct EdgeView<'d> {
    #[serde(flatten)]
    label: LabelView<'d>,
    #[serde(skip_serializing_if = "str::is_empty")]
    source_vertex_id: &'d str,
    #[serde(skip_serializing_if = "str::is_empty")]
    target_vertex_id: &'d str,
    #[serde(skip_serializing_if = "str::is_empty")]
    guard: &'d str,
    weight: Value,
    dependency: u32,
}

impl<'d> From<&'d Document> for FileView<'d> {
    fn from(document: &'d Document) -> Self {
        Self {
            name: &document.name,
            seed: document.seed,
            models: document.models.iter().map(Into::into).collect(),
            other: &document.other,
        }
    }
}

impl<'d> From<&'d Model> for ModelView<'d> {
    fn from(model: &'d Model) -> Self {
        Self {
            name: &model.name,
            id: &model.id,
            generator: &model.generator,
            start_element_id: &model.start,
            actions: &model.actions,
            requirements: &model.requirements,
            predefined_path_edge_ids: &model.predefined_path,
            properties: &model.properties,
            vertices: model.vertices.iter().map(Into::into).collect(),
            edges: model.edges.iter().map(Into::into).collect(),
            other: &model.other,
        }
    }
}

impl<'d> From<&'d Label> for LabelView<'d> {
    fn from(label: &'d Label) -> Self {
        Self {
            id: &label.id,
            name: &label.name,
            actions: &label.actions,
            requirements: &label.requirements,
            properties: &label.properties,
            other: &label.other,
        }
    }
}

impl<'d> From<&'d Vertex> for VertexView<'d> {
    fn from(vertex: &'d Vertex) -> Self {
        Self {
            label: (&vertex.label).into(),
            shared_state: &vertex.shared_state,
        }
    }
}

impl<'d> From<&'d Edge> for EdgeView<'d> {
    fn from(edge: &'d Edge) -> Self {
        Self {
            label: (&edge.label).into(),
            source_vertex_id: &edge.source,
            target_vertex_id: &edge.target,
            guard: &edge.guard,
            weight: match edge.weight {
                Weight::Rest => 0.0.into(),
                Weight::Chance(chance) => chance.into(),
                Weight::Never => "never".into(),
            },
            dependency: edge.dependency,
        }
    }
}
