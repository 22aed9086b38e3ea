//! Reads GraphWalker's JSON.

use std::io::Read;
use std::mem::take;

use json_comments::CommentSettings;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;

use super::lenient::{self, Id};
use super::{Document, Edge, Label, Model, Properties, Vertex, Weight};
use crate::error::{Error, error_at};

impl Document {
    /// Reads GraphWalker's JSON: an object with `models`, or one bare model. Errors call
    /// the text `origin`.
    ///
    /// Comments are skipped, `null` means absent, numbers may be written as strings and
    /// ids as numbers. Any other value of the wrong type is an error.
    pub fn from_json(text: &str, origin: &str) -> Result<Self, Error> {
        if text.trim().is_empty() {
            return Err(Error::File(format!("{origin}: the file is empty")));
        }
        let json = without_comments(text);
        let located = |error| locate(&error, text, origin);
        let top_level: TopLevel = read_json(&json).map_err(located)?;
        let mut document = Self {
            origin: origin.to_owned(),
            seed: top_level.seed,
            ..Self::default()
        };
        if top_level.models.is_some() {
            let file: RawFile = read_json(&json).map_err(located)?;
            document.name = file.name.unwrap_or_default();
            document.models = file.models.into_iter().map(Model::from).collect();
            document.other = file.other;
            document.other.remove("seed");
        } else if top_level.vertices.is_some() || top_level.edges.is_some() {
            let mut model: RawModel = read_json(&json).map_err(located)?;
            model.other.remove("seed");
            document.models.push(model.into());
        } else {
            return Err(Error::File(format!(
                "{origin}: not a model file: it has no \"models\", \"vertices\" or \"edges\""
            )));
        }
        Ok(document)
    }
}

/// Parses strict JSON, and reads each float as the nearest to what is written.
///
/// serde_json does that only with a feature, which Cargo would turn on for the user's
/// crate too.
///
/// # Errors
///
/// If the text is not JSON. The message ends with the line and the column.
pub fn parse_json(text: &str) -> Result<Value, Error> {
    read_json(text.as_bytes()).map_err(|error| Error::File(error.to_string()))
}

fn read_json<T: DeserializeOwned>(json: &[u8]) -> Result<T, serde_json_lenient::Error> {
    let mut input = serde_json_lenient::Deserializer::from_slice(json);
    input.set_allow_comments(false);
    input.set_ignore_trailing_commas(false);
    let value = T::deserialize(&mut input)?;
    input.end()?;
    Ok(value)
}

/// Blanks out comments, leaving every other byte and every line break in its place.
fn without_comments(text: &str) -> Vec<u8> {
    let mut json = text.as_bytes().to_vec();
    #[allow(clippy::unbuffered_bytes, reason = "the source is in memory")]
    let stripped = (CommentSettings::c_style().strip_comments(text.as_bytes())).bytes();
    // Where the run of blanked bytes that reaches the present one began.
    let mut comment = None;
    for (index, byte) in stripped.enumerate() {
        let Ok(byte) = byte else {
            // A stray slash or an open comment. Given the slash, the parser will point at it.
            if let Some(start) = comment {
                json[start] = b'/';
            }
            break;
        };
        if byte != json[index] {
            comment.get_or_insert(index);
        } else if byte != b' ' {
            comment = None;
        }
        if json[index] != b'\n' {
            json[index] = byte;
        }
    }
    json
}

/// Moves the parser's position, which counts bytes, to the front of its message.
fn locate(error: &serde_json_lenient::Error, text: &str, origin: &str) -> Error {
    let (line, column) = (error.line(), error.column());
    let message = error.to_string();
    let cause = message.trim_end_matches(&format!(" at line {line} column {column}"));
    let lines_before = text.split_inclusive('\n').take(line.saturating_sub(1));
    let offset = lines_before.map(str::len).sum::<usize>() + column.saturating_sub(1);
    let found = text
        .get(offset..)
        .and_then(|rest| rest.split_whitespace().next());
    match found {
        // Alone, this does not tell a `NaN` from a comment or a Markdown fence.
        Some(found) if cause == "expected value" => {
            let cause = format!("expected a JSON value, found {found:.20}");
            error_at(origin, text, offset, cause)
        }
        _ => error_at(origin, text, offset, cause),
    }
}

/// Enough of the top level to tell a list of models from a bare one.
#[derive(Deserialize)]
#[serde(expecting = "an object with \"models\"")]
struct TopLevel {
    models: Option<IgnoredAny>,
    vertices: Option<IgnoredAny>,
    edges: Option<IgnoredAny>,
    #[serde(default, deserialize_with = "lenient::seed")]
    seed: Option<i64>,
    // Without a flattened field, serde would take an array for the fields in order.
    #[serde(flatten)]
    _rest: IgnoredAny,
}

#[derive(Deserialize)]
struct RawFile {
    name: Option<String>,
    #[serde(deserialize_with = "lenient::list")]
    models: Vec<RawModel>,
    #[serde(flatten)]
    other: Properties,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a model object")]
struct RawModel {
    name: Option<String>,
    id: Id,
    generator: Option<String>,
    start_element_id: Id,
    #[serde(deserialize_with = "lenient::list")]
    actions: Vec<String>,
    #[serde(deserialize_with = "lenient::list")]
    requirements: Vec<String>,
    #[serde(deserialize_with = "lenient::list")]
    predefined_path_edge_ids: Vec<Id>,
    #[serde(deserialize_with = "lenient::list")]
    vertices: Vec<RawVertex>,
    #[serde(deserialize_with = "lenient::list")]
    edges: Vec<RawEdge>,
    #[serde(deserialize_with = "lenient::properties")]
    properties: Properties,
    #[serde(flatten)]
    other: Properties,
}

/// Declares a struct with the fields of a label and its own. Errors in a flattened struct
/// would all point at the end of the element.
macro_rules! labelled {
    ($raw:ident, $expecting:literal, { $($own:tt)* }) => {
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase", expecting = $expecting)]
        struct $raw {
            id: Id,
            name: Option<String>,
            #[serde(deserialize_with = "lenient::list")]
            actions: Vec<String>,
            #[serde(deserialize_with = "lenient::list")]
            requirements: Vec<String>,
            #[serde(deserialize_with = "lenient::properties")]
            properties: Properties,
            $($own)*
            #[serde(flatten)]
            other: Properties,
        }

        impl $raw {
            fn take_label(&mut self) -> Label {
                Label {
                    id: take(&mut self.id.0),
                    name: self.name.take().unwrap_or_default(),
                    actions: take(&mut self.actions),
                    requirements: take(&mut self.requirements),
                    properties: take(&mut self.properties),
                    other: take(&mut self.other),
                }
            }
        }
    };
}

labelled!(RawVertex, "a vertex object", {
    shared_state: Option<String>,
});

labelled!(RawEdge, "an edge object", {
    source_vertex_id: Id,
    target_vertex_id: Id,
    guard: Option<String>,
    #[serde(deserialize_with = "lenient::weight")]
    weight: Weight,
    #[serde(deserialize_with = "lenient::dependency")]
    dependency: u32,
});

impl From<RawModel> for Model {
    fn from(raw: RawModel) -> Self {
        let path = raw.predefined_path_edge_ids;
        Self {
            name: raw.name.unwrap_or_default(),
            id: raw.id.0,
            generator: raw.generator.unwrap_or_default(),
            start: raw.start_element_id.0,
            actions: raw.actions,
            requirements: raw.requirements,
            predefined_path: path.into_iter().map(|id| id.0).collect(),
            vertices: raw.vertices.into_iter().map(Vertex::from).collect(),
            edges: raw.edges.into_iter().map(Edge::from).collect(),
            properties: raw.properties,
            other: raw.other,
        }
    }
}

impl From<RawVertex> for Vertex {
    fn from(mut raw: RawVertex) -> Self {
        Self {
            label: raw.take_label(),
            shared_state: raw.shared_state.unwrap_or_default(),
        }
    }
}

impl From<RawEdge> for Edge {
    fn from(mut raw: RawEdge) -> Self {
        Self {
            label: raw.take_label(),
            source: raw.source_vertex_id.0,
            target: raw.target_vertex_id.0,
            guard: raw.guard.unwrap_or_default(),
            weight: raw.weight,
            dependency: raw.dependency,
        }
    }
}
