//! Numbers the vertices and edges of a page.

use fugato_graph::Document;
use fugato_graph::document::{Label, Model};

use crate::failure::Failure;

/// The most models, vertices and edges on one page.
const MAX_ELEMENTS: usize = 10_000;
/// Where a label keeps its number.
const NUMBER: &str = "fugato-view";

/// Numbers the vertices and edges, whose ids may be missing or repeat. The numbers are
/// kept in the labels, so they outlast the removal of blocked elements and reach a walk.
pub fn number(documents: &mut [Document]) -> Result<(), Failure> {
    let size = |model: &Model| 1 + model.labels().count();
    let size: usize = documents.iter().flat_map(|it| &it.models).map(size).sum();
    if size > MAX_ELEMENTS {
        return Err(Failure::Model(format!(
            "there are {size} models, vertices and edges, and a page holds at most {MAX_ELEMENTS}"
        )));
    }
    if let Some(empty) = documents.iter().find(|it| it.models.is_empty()) {
        return Err(Failure::Model(format!(
            "{}: there is no model",
            empty.origin
        )));
    }
    let models = documents.iter_mut().flat_map(|it| &mut it.models);
    let labels = models.flat_map(|model| {
        let vertices = model.vertices.iter_mut().map(|it| &mut it.label);
        vertices.chain(model.edges.iter_mut().map(|it| &mut it.label))
    });
    for (number, label) in labels.enumerate() {
        label.other.insert(NUMBER.into(), number.into());
    }
    Ok(())
}

/// What [`number`] gave a label.
pub fn number_of(label: &Label) -> u64 {
    (label.other.get(NUMBER).and_then(|it| it.as_u64())).unwrap_or_default()
}
