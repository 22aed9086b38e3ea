//! What a check of a graph measures its coverage by.

use fugato_core::Landmark;

use crate::{Element, Graph};

pub(super) fn of(graph: &Graph) -> Vec<Landmark> {
    let layout = &*graph.0;
    let mut visitors = vec![Vec::new(); layout.elements.len()];
    for link in 0..layout.exits(layout.origin()).end {
        (layout.links[link].elements()).for_each(|element| visitors[element].push(link));
    }
    let mut landmarks = Vec::new();
    for model in graph.models() {
        let mut add = |group, name: String, elements: &[Element<'_>]| {
            let kinds = elements.iter().flat_map(|element| &visitors[element.id]);
            landmarks.push(Landmark {
                group,
                name: match layout.models.len() {
                    1 => name,
                    _ => format!("{name} of {model}"),
                },
                kinds: kinds.copied().collect(),
            });
        };
        for (group, wants_edges) in [("edges", true), ("vertices", false)] {
            let elements = model
                .elements()
                .filter(|it| it.counts() && it.is_edge() == wants_edges);
            elements.for_each(|element| add(group, element.title(), &[element]));
        }
        for (tag, elements) in model.requirements() {
            add("requirements", tag.to_owned(), &elements);
        }
    }
    landmarks
}
