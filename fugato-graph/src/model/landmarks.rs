//! What a check of a graph measures its coverage by.

use fugato_core::Landmark;

use crate::graph::{Element, Graph};

pub(super) fn of(graph: &Graph) -> Vec<Landmark> {
    let tables = &*graph.0;
    let mut visitors = vec![Vec::new(); tables.elements.len()];
    for link in 0..tables.exits(tables.root()).end {
        for element in tables.links[link].elements() {
            visitors[element].push(link);
        }
    }
    let mut landmarks = Vec::new();
    for model in graph.models() {
        let mut add = |group, name: String, elements: &[Element<'_>]| {
            let kinds = elements.iter().flat_map(|element| &visitors[element.id]);
            landmarks.push(Landmark {
                group,
                name: match tables.models.len() {
                    1 => name,
                    _ => format!("{name} of {model}"),
                },
                kinds: kinds.copied().collect(),
            });
        };
        for (group, is_edge) in [("edges", true), ("vertices", false)] {
            for element in model.elements() {
                if element.counts() && element.is_edge() == is_edge {
                    add(group, tables.title(element.id), &[element]);
                }
            }
        }
        for (tag, elements) in model.requirements() {
            add("requirements", tag.to_owned(), &elements);
        }
    }
    landmarks
}
