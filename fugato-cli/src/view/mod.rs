//! Models and a walk as one HTML page.
//!
//! A model becomes a `scene` of captions, which `pinned` or `layered` places. `picture`
//! draws the result, and `page` puts `details` and a `walk` beside it.

mod caption;
mod details;
mod geometry;
mod layered;
mod numbering;
mod page;
mod picture;
mod pinned;
mod scene;
mod walk;

use std::path::Path;

use fugato_graph::Document;
use fugato_graph::document::Model;

use crate::failure::Failure;
pub use numbering::number;
use numbering::number_of;
use scene::Scene;
pub use walk::ShownWalk;

/// The page of [numbered](number) documents. `relayout` ignores their coordinates.
pub fn page(
    documents: &[Document],
    walk: Option<&ShownWalk>,
    relayout: bool,
) -> Result<String, Failure> {
    let mut scenes = Vec::new();
    for document in documents {
        let unblocked = document.without_blocked()?;
        let labels = unblocked.models.iter().flat_map(Model::labels);
        let open = labels.map(number_of).collect();
        for model in &document.models {
            let mut scene = Scene::of(model, scenes.len(), &open, walk);
            if relayout || !pinned::place(&mut scene) {
                layered::place(&mut scene).map_err(|cause| {
                    Failure::Model(format!("{}: {}: {cause}", document.origin, scene.title))
                })?;
            }
            scenes.push(scene);
        }
    }
    let names = Vec::from_iter(documents.iter().map(|it| file_name(&it.origin)));
    Ok(page::render(&names.join(", "), &scenes, walk).into_string())
}

/// A page may be passed on, so it does not say where its files were.
pub fn file_name(path: &str) -> String {
    (Path::new(path).file_name()).map_or(path.into(), |name| name.to_string_lossy().into())
}
