//! One model as boxes and arrows with captions, waiting to be given places.

use std::collections::{HashMap, HashSet};

use fugato_graph::document::{Edge, Label, Model, Weight};
use serde_json::Value;

use super::caption::{Caption, clip};
use super::geometry::{Curve, Point, Rect, point};
use super::numbering::number_of;
use super::walk::ShownWalk;

/// The room between a vertex's caption and its outline, on both sides together.
const PADDING: Point = point(26.0, 16.0);
const DOT: Point = point(12.0, 12.0);
/// How far a loop reaches from its vertex, and the least height of one.
const LOOP: Point = point(34.0, 26.0);

pub struct Scene<'d> {
    pub model: &'d Model,
    pub title: String,
    /// The title, and the model's own actions and invariants.
    pub heading: Caption,
    /// The vertices, then stand-ins for the ends of edges that are no vertex.
    pub nodes: Vec<Node<'d>>,
    /// The edges between two nodes.
    pub arrows: Vec<Arrow<'d>>,
    /// The node that a walk begins at.
    pub start: Option<usize>,
}

/// How a vertex or edge looks.
#[derive(Default)]
pub struct Appearance<'d> {
    /// A stand-in has none.
    pub label: Option<&'d Label>,
    pub caption: Caption,
    pub classes: Vec<&'static str>,
    /// The box of its caption.
    pub rect: Rect,
}

#[derive(Default)]
pub struct Node<'d> {
    pub look: Appearance<'d>,
    /// Where the file puts it.
    pub pin: Option<Point>,
    /// The edges that are drawn beside it: those to itself, and restarts.
    pub loops: Vec<Arrow<'d>>,
}

pub struct Arrow<'d> {
    pub look: Appearance<'d>,
    pub from: usize,
    pub to: usize,
    pub curve: Curve,
}

impl<'d> Scene<'d> {
    /// `open` has the numbers of the elements that are not blocked.
    pub fn of(
        model: &'d Model,
        index: usize,
        open: &HashSet<u64>,
        walk: Option<&ShownWalk>,
    ) -> Self {
        let visits = |label| walk.and_then(|walk| walk.visits(label));
        let is_start = |label: &Label| !model.start.is_empty() && label.id == model.start;
        let look = |kind, label: &'d Label, caption: Caption, padding| {
            let has = |name| label.properties.get(name).is_some_and(Value::is_object);
            let classes = [
                (kind, true),
                ("start", is_start(label)),
                ("final", is_final(label)),
                ("send", has("send")),
                ("receive", has("receive")),
                ("blocked", !open.contains(&number_of(label))),
                ("visited", visits(label) > Some(0)),
                ("missed", visits(label) == Some(0)),
            ];
            Appearance {
                label: Some(label),
                classes: (classes.into_iter())
                    .filter_map(|(class, applies)| applies.then_some(class))
                    .collect(),
                rect: Rect::new(Point::default(), caption.size() + padding),
                caption,
            }
        };

        let mut scene = Self::empty(model, index);
        let mut by_id = HashMap::new();
        for (index, vertex) in model.vertices.iter().enumerate() {
            let label = &vertex.label;
            by_id.entry(label.id.as_str()).or_insert(index);
            let caption = Caption::of_vertex(vertex, is_start(label), visits(label));
            scene.nodes.push(Node {
                look: look("vertex", label, caption, PADDING),
                pin: (coordinate(label, "x").zip(coordinate(label, "y"))).map(|(x, y)| point(x, y)),
                loops: Vec::new(),
            });
        }
        by_id.remove("");
        scene.start = by_id.get(model.start.as_str()).copied();
        for edge in &model.edges {
            let label = &edge.label;
            let mut end = |id: &str| by_id.get(id).copied().unwrap_or_else(|| scene.stand_in());
            let (from, to) = (end(&edge.source), end(&edge.target));
            let (is_restart, visits) = (scene.is_restart(edge, from), visits(label));
            let (kind, caption) = match is_restart {
                true => ("restart", Caption::of_restart(edge, visits)),
                false => ("edge", Caption::of_edge(edge, is_start(label), visits)),
            };
            let mut look = look(kind, label, caption, point(8.0, 4.0));
            if edge.weight == Weight::Never {
                look.classes.push("never");
            }
            if is_start(label) {
                scene.start.get_or_insert(from);
            }
            let arrows = match is_restart || from == to {
                true => &mut scene.nodes[from].loops,
                false => &mut scene.arrows,
            };
            let curve = Curve::default();
            arrows.push(Arrow {
                look,
                from,
                to,
                curve,
            });
        }
        scene
    }

    fn empty(model: &'d Model, index: usize) -> Self {
        let title = match clip(&model.name, 80) {
            name if name.is_empty() => format!("model {}", index + 1),
            name => name,
        };
        let mut heading = Caption::titled(&title, false, None);
        heading.add_list("action", "/ ", &model.actions);
        heading.add_invariants(&model.properties);
        Self {
            model,
            title,
            heading,
            nodes: Vec::new(),
            arrows: Vec::new(),
            start: None,
        }
    }

    fn stand_in(&mut self) -> usize {
        self.nodes.push(Node::default());
        let index = self.nodes.len() - 1;
        self.nodes[index].look.rect.size = DOT;
        index
    }

    /// Whether inference added the edge only so that a walk can go on past a trace's end.
    fn is_restart(&self, edge: &Edge, from: usize) -> bool {
        edge.label.name == "e_Restart"
            && edge.target == self.model.start
            && !edge.label.properties.contains_key("event")
            && self.nodes[from].look.label.is_some_and(is_final)
    }

    /// Every edge.
    pub fn edges(&self) -> impl Iterator<Item = &Arrow<'d>> {
        let loops = self.nodes.iter().flat_map(|node| &node.loops);
        self.arrows.iter().chain(loops)
    }

    pub fn looks(&self) -> impl Iterator<Item = &Appearance<'d>> {
        let nodes = self.nodes.iter().map(|node| &node.look);
        nodes.chain(self.edges().map(|arrow| &arrow.look))
    }

    pub fn bounds(&self) -> Rect {
        let bends = self.edges().flat_map(|arrow| arrow.curve.0.iter().copied());
        Rect::around(self.looks().flat_map(|it| it.rect.corners()).chain(bends))
    }
}

impl Node<'_> {
    /// The room that its loops take.
    pub fn loops_size(&self) -> Point {
        let sizes = self.loops.iter().map(|arrow| arrow.look.rect.size);
        sizes.fold(Point::default(), |all, size| {
            point(all.x.max(LOOP.x + size.x), all.y + size.y.max(LOOP.y))
        })
    }

    /// Places its loops one above another, on the right for a `side` of 1 and the left for -1.
    pub fn place_loops(&mut self, side: f64) {
        let Rect { centre, size } = self.look.rect;
        let (wall, total) = (centre.x + side * size.x / 2.0, self.loops_size().y);
        let mut top = -total / 2.0;
        for Arrow { look, curve, .. } in &mut self.loops {
            let height = look.rect.size.y.max(LOOP.y);
            let level = top + height / 2.0;
            top += height;
            let root = point(wall, centre.y + level / total * (size.y - 12.0));
            let tip = point(wall + side * LOOP.x, centre.y + level);
            look.rect.centre = tip + point(side * look.rect.size.x / 2.0, 0.0);
            *curve = if look.classes.contains(&"restart") {
                Curve::smooth(&[root, tip])
            } else {
                let (far, half) = (root.toward(tip, 1.25), point(0.0, 4.0));
                Curve(vec![
                    root - half,
                    far - half * 5.0,
                    far + half * 5.0,
                    root + half,
                ])
            };
        }
    }
}

fn is_final(label: &Label) -> bool {
    label.properties.get("final") == Some(&Value::Bool(true))
}

/// Some editors write numbers as text.
fn coordinate(label: &Label, axis: &str) -> Option<f64> {
    let value = label.properties.get(axis)?;
    let number = value.as_f64().or_else(|| value.as_str()?.parse().ok());
    number.filter(|number| number.abs() < 1e6)
}
