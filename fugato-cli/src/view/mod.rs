//! Models and a walk as one HTML page.
//!
//! A model becomes a `scene` of captions, which `pinned` or `layered` places. `picture`
//! draws the result, and `page` puts `details` and the `trail` of a walk beside it.

mod caption;
mod details;
mod geometry;
mod layered;
mod page;
mod picture;
mod pinned;
mod scene;
mod trail;

use std::collections::HashSet;
use std::path::Path;

use fugato_graph::Document;
use fugato_graph::document::{Label, Model};

use crate::failure::Failure;
use scene::Scene;
pub use trail::Trail;

/// The most models, vertices and edges on one page.
const MAX_ELEMENTS: usize = 10_000;
/// Where a label keeps its number.
const KEY: &str = "fugato-view";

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
        label.other.insert(KEY.into(), number.into());
    }
    Ok(())
}

/// What [`number`] gave a label.
fn key(label: &Label) -> u64 {
    (label.other.get(KEY).and_then(|key| key.as_u64())).unwrap_or_default()
}

/// The page of [numbered](number) documents. `relayout` ignores their coordinates.
pub fn page(
    documents: &[Document],
    trail: Option<&Trail>,
    relayout: bool,
) -> Result<String, Failure> {
    let mut scenes = Vec::new();
    for document in documents {
        let unblocked = document.without_blocked()?;
        let open = HashSet::from_iter(unblocked.models.iter().flat_map(Model::labels).map(key));
        for model in &document.models {
            let mut scene = Scene::of(model, scenes.len(), &open, trail);
            if relayout || !pinned::place(&mut scene) {
                layered::place(&mut scene).map_err(|cause| {
                    Failure::Model(format!("{}: {}: {cause}", document.origin, scene.title))
                })?;
            }
            scenes.push(scene);
        }
    }
    let names = Vec::from_iter(documents.iter().map(|it| file_name(&it.origin)));
    Ok(page::render(&names.join(", "), &scenes, trail).into_string())
}

/// A page may be passed on, so it does not say where its files were.
pub fn file_name(path: &str) -> String {
    (Path::new(path).file_name()).map_or(path.into(), |name| name.to_string_lossy().into())
}
