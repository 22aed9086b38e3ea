//! All that a file says of each model, vertex and edge. One of these shows at a time.

use std::collections::HashMap;

use fugato_graph::document::{Label, Properties, Weight};
use maud::{Markup, html};
use serde_json::Value;

use super::caption::{clip, filled, invariants, name, plain};
use super::numbering::number_of;
use super::scene::Scene;
use super::walk::ShownWalk;

/// Properties that are shown in another way, and the header of an inferred model.
const UNLISTED: [&str; 5] = ["x", "y", "event", "invariants", "fugato"];

pub fn render(scene: &Scene<'_>, index: usize, walk: Option<&ShownWalk>) -> Markup {
    let model = scene.model;
    // The first vertex with an id is the one that edges mean.
    let vertices = model.vertices.iter().rev().map(|it| &it.label);
    let vertices: HashMap<_, _> = vertices.map(|label| (&label.id, label)).collect();
    let end = |term, id: &String| match vertices.get(id) {
        Some(vertex) if !id.is_empty() => links(term, &[vertex]),
        _ => row(term, id),
    };
    let mut edges: HashMap<_, [Vec<_>; 2]> = HashMap::new();
    for arrow in scene.edges() {
        for (side, node) in [arrow.from, arrow.to].into_iter().enumerate() {
            edges.entry(node).or_default()[side].extend(arrow.look.label);
        }
    }
    let element = |kind: &str, label: &Label, own: Markup, neighbours: Markup| {
        let visits = walk.and_then(|walk| walk.visits(label));
        html! {
            section id={ "d" (number_of(label)) } {
                h2 { (name(label)) }
                dl {
                    @if label.name != name(label) { (row("name", &label.name)) }
                    @if let Some(visits) = visits { (row("visits", &visits.to_string())) }
                    (own)
                    (lists(&label.actions, &label.requirements, &label.properties))
                    (neighbours)
                    (row(kind, &label.id))
                }
            }
        }
    };
    html! {
        section id={ "m" (index) } {
            h2 { (scene.title) }
            dl {
                (row("generator", &model.generator))
                (row("start", &model.start))
                (lists(&model.actions, &model.requirements, &model.properties))
            }
        }
        @for (node, vertex) in model.vertices.iter().enumerate() {
            @let [out, into] = edges.remove(&node).unwrap_or_default();
            (element("vertex id", &vertex.label, row("shared state", &vertex.shared_state), html! {
                (links("out", &out)) (links("in", &into))
            }))
        }
        @for edge in &model.edges {
            (element("edge id", &edge.label, html! {
                (row("guard", &edge.guard))
                @match edge.weight {
                    Weight::Rest => {}
                    Weight::Chance(chance) => (row("weight", &chance.to_string())),
                    Weight::Never => (row("weight", "never")),
                }
                @if edge.dependency > 0 { (row("dependency", &edge.dependency.to_string())) }
            }, html! { (end("from", &edge.source)) (end("to", &edge.target)) }))
        }
    }
}

/// The lines that follow an element's name when the pointer rests on it.
pub fn hint(label: &Label) -> String {
    let lines = invariants(&label.properties).into_iter();
    lines.map(|line| format!("\n{line}")).collect()
}

/// A list without its brackets and quotes.
fn listed(value: &Value) -> String {
    match value {
        Value::Array(items) => Vec::from_iter(items.iter().map(plain)).join(", "),
        other => plain(other),
    }
}

fn lists(actions: &[String], requirements: &[String], properties: &Properties) -> Markup {
    let others = (properties.iter()).filter(|(name, _)| !UNLISTED.contains(&name.as_str()));
    html! {
        (rows("actions", &filled(actions)))
        (rows("requirements", &filled(requirements)))
        (rows("invariants", &filled(&invariants(properties))))
        @for (name, value) in others { (row(name, &listed(value))) }
    }
}

/// Long edges are easier to follow by these than by eye.
fn links(term: &str, labels: &[&Label]) -> Markup {
    html! {
        @if !labels.is_empty() { dt { (term) } }
        @for label in labels { dd { a href={ "#d" (number_of(label)) } { (clip(name(label), 60)) } } }
    }
}

fn row(term: &str, value: &str) -> Markup {
    html! { @if !value.trim().is_empty() { (rows(term, &[value])) } }
}

fn rows(term: &str, values: &[&str]) -> Markup {
    html! { @if !values.is_empty() { dt { (term) } @for value in values { dd { (value) } } } }
}
