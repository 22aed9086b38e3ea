//! The page around the picture.
//!
//! Text from files goes only where `maud` escapes it. The script reads the page, and is
//! the same for every model, so the page's policy can allow it and nothing else.

use std::collections::HashSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use sha2::{Digest, Sha256};

use super::caption::name;
use super::numbering::number_of;
use super::scene::Scene;
use super::walk::ShownWalk;
use super::{details, picture};

/// A class, a sample of it, and what it means.
const LEGEND: [(&str, &str, &str); 15] = [
    ("start", "▶", "start"),
    ("final", "◎", "final"),
    ("restart", "↺", "edge back to the start"),
    ("shared", "⇄", "shared state"),
    ("guard", "[ ]", "guard"),
    ("action", "/", "action"),
    ("weight", "%", "weight"),
    ("requirement", "§", "requirement"),
    ("invariant", "==", "data invariant"),
    ("send", "━", "sends a message"),
    ("receive", "━", "receives a message"),
    ("blocked", "┈", "blocked"),
    ("never", "┈", "never taken"),
    ("visited", "×n", "visited n times"),
    ("missed", "╍", "missed"),
];

pub fn render(title: &str, scenes: &[Scene<'_>], walk: Option<&ShownWalk>) -> Markup {
    // A browser hashes a script with its line breaks made plain.
    let script = include_str!("page.js").replace("\r\n", "\n");
    let digest = BASE64_STANDARD.encode(Sha256::digest(&script));
    let policy = format!(
        "default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'; \
         base-uri 'none'; form-action 'none'"
    );
    let vertices: usize = scenes.iter().map(|it| it.model.vertices.len()).sum();
    let edges: usize = scenes.iter().map(|it| it.model.edges.len()).sum();
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(policy);
                meta name="viewport" content="width=device-width";
                title { (title) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                main { (picture::render(scenes)) }
                footer {
                    (legend(scenes))
                    nav.scripted {
                        button #smaller title="Zoom out (-)" { "−" }
                        button #larger title="Zoom in (+)" { "+" }
                        button #fit title="Show everything (0)" { "Fit" }
                    }
                }
                aside {
                    header {
                        h1 { (title) }
                        p { "vertices: " (vertices) ", edges: " (edges) }
                    }
                    @if let Some(walk) = walk { (coverage(scenes, walk)) (steps(scenes, walk)) }
                    div #details {
                        p #hint { "Click a vertex, an edge or a model's name for its details." }
                        @for (index, scene) in scenes.iter().enumerate() {
                            (details::render(scene, index, walk))
                        }
                    }
                }
                script { (PreEscaped(script)) }
            }
        }
        "\n"
    }
}

/// Explains only what the picture has.
fn legend(scenes: &[Scene<'_>]) -> Markup {
    let looks = || scenes.iter().flat_map(Scene::looks);
    let captions = (looks().map(|it| &it.caption)).chain(scenes.iter().map(|it| &it.heading));
    let pieces = captions.flat_map(|it| it.lines.iter().flatten().map(|&(class, _)| class));
    let classes = looks().flat_map(|look| look.classes.iter().copied());
    let used: HashSet<_> = classes.chain(pieces).collect();
    html! {
        ul #legend {
            @for (class, sample, meaning) in LEGEND {
                @if used.contains(class) { li { b class=(class) { (sample) } " " (meaning) } }
            }
        }
    }
}

fn coverage(scenes: &[Scene<'_>], walk: &ShownWalk) -> Markup {
    let looks = scenes.iter().flat_map(Scene::looks);
    let missed = looks.filter(|look| look.classes.contains(&"missed"));
    let missed = Vec::from_iter(missed.filter_map(|look| look.label));
    html! {
        div #coverage {
            p { (walk.origin) }
            @if walk.is_cut {
                p.missed { "The walk is cut off after step " (walk.steps.len()) ", and so is its coverage." }
            }
            @for (kind, covered, all) in walk.totals() {
                label { span { (kind) } progress value=(covered) max=(all) {} b { (covered) " of " (all) } }
            }
            @if !missed.is_empty() {
                details {
                    summary { (missed.len()) " missed" }
                    @for label in missed { a href={ "#d" (number_of(label)) } { (name(label)) } }
                    @for (tag, numbers) in walk.missed_requirements() {
                        a href=[numbers.first().map(|number| format!("#d{number}"))] { "§ " (tag) }
                    }
                }
            }
        }
    }
}

fn steps(scenes: &[Scene<'_>], walk: &ShownWalk) -> Markup {
    html! {
        nav #player {
            span { span #position {} (walk.steps.len()) " steps" }
            button #back.scripted title="Previous step (left or up arrow)" { "←" }
            button #forth.scripted title="Next step (right or down arrow)" { "→" }
        }
        div #steps {
            @for (number, step) in (1..).zip(&walk.steps) {
                @let previous = walk.steps[..number - 1].last();
                @if let Some(walk) = step.walk {
                    @if previous.is_none_or(|it| it.walk != step.walk) { h2 { "walk " (walk) } }
                }
                a.move[step.is_edge] href={ "#d" (step.element) }
                    title=[Some(&step.variables).filter(|it| !it.is_empty())] {
                    i { (number) } span { (step.name) }
                    @if scenes.len() > 1 && previous.is_none_or(|it| it.model != step.model) {
                        small { (scenes[step.model].title) }
                    }
                }
            }
        }
        output #variables {}
    }
}
