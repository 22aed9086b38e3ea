//! Lists of the names in models, and identifiers made from them.

use std::collections::{HashMap, HashSet};

use super::{Document, Label, Model};

/// The distinct names of all vertices and edges, in order of UTF-16 code units.
pub fn methods(documents: &[Document]) -> Vec<&str> {
    distinct(labels(documents).map(|label| &label.name))
}

/// The distinct requirements of all vertices and edges, in order of UTF-16 code units.
pub fn requirements(documents: &[Document]) -> Vec<&str> {
    let mut tags = distinct(labels(documents).flat_map(|label| &label.requirements));
    tags.retain(|tag| !tag.trim().is_empty());
    tags
}

fn labels(documents: &[Document]) -> impl Iterator<Item = &Label> {
    let models = documents.iter().flat_map(|document| &document.models);
    models.flat_map(Model::labels)
}

/// Sorts as Java does, so that lists compare equal to GraphWalker's. Drops the empty name.
pub(super) fn distinct<'d>(names: impl Iterator<Item = &'d String>) -> Vec<&'d str> {
    let mut names: Vec<&str> = names.map(String::as_str).collect();
    names.retain(|name| !name.is_empty());
    names.sort_unstable_by(|a, b| a.encode_utf16().cmp(b.encode_utf16()));
    names.dedup();
    names
}

/// Hands out each identifier once.
#[derive(Default)]
pub(super) struct Identifiers {
    taken: HashSet<String>,
    /// The last suffix tried for each stem, so that many namesakes stay cheap.
    suffixes: HashMap<String, usize>,
}

impl Identifiers {
    /// `stem` itself if it is free, or else the first free one of `stem_2`, `stem_3`, ...
    pub fn claim(&mut self, stem: &str) -> String {
        let mut identifier = stem.to_owned();
        while !self.taken.insert(identifier.clone()) {
            let suffix = self.suffixes.entry(stem.to_owned()).or_insert(1);
            *suffix += 1;
            identifier = format!("{stem}_{suffix}");
        }
        identifier
    }
}
