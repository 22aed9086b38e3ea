//! Places a scene by its file's coordinates, which are those of the vertices only.

use std::collections::{BTreeMap, HashSet};

use super::geometry::{Curve, Point, Rect, point};
use super::scene::Scene;

/// An editor's boxes are smaller than these captions, so the picture may need stretching.
const SCALES: [f64; 4] = [1.0, 1.25, 1.5, 1.8];
/// Where along its edge a caption may go, best first.
const SPOTS: [f64; 7] = [0.5, 0.4, 0.6, 0.3, 0.7, 0.22, 0.78];
/// Past this many nodes and edges only the first scale is tried, since each is quadratic.
const SMALL: usize = 500;

/// Returns false unless every vertex has a place of its own.
pub fn place(scene: &mut Scene<'_>) -> bool {
    let mut taken = HashSet::new();
    for node in scene.nodes.iter().filter(|node| node.look.label.is_some()) {
        let Some(pin) = node.pin else { return false };
        if !taken.insert((pin.x as i64, pin.y as i64)) {
            return false;
        }
    }
    let is_small = scene.looks().count() <= SMALL;
    for scale in SCALES {
        let overlap = place_at_scale(scene, scale);
        if overlap == 0.0 || !is_small {
            break;
        }
    }
    true
}

/// Returns the area in which boxes overlap.
fn place_at_scale(scene: &mut Scene<'_>, scale: f64) -> f64 {
    for node in &mut scene.nodes {
        node.look.rect.centre = node.pin.unwrap_or_default() * scale;
    }
    place_stand_ins(scene);
    let mut boxes = Boxes::default();
    for node in &scene.nodes {
        boxes.add(&[node.look.rect.grown(10.0)]);
    }

    // Loops go on the side that other edges use less.
    let mut pulls = vec![0.0; scene.nodes.len()];
    let mut bundles: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let rects = Vec::from_iter(scene.nodes.iter().map(|node| node.look.rect));
    for arrow in &mut scene.arrows {
        let (from, to) = (arrow.from, arrow.to);
        let pull = (rects[to].centre - rects[from].centre).unit().x;
        pulls[from] += pull;
        pulls[to] -= pull;
        let ends = (from.min(to), from.max(to));
        bundles.entry(ends).or_default().push(arrow);
    }
    for (node, pull) in scene.nodes.iter_mut().zip(pulls) {
        node.place_loops(if pull > 0.0 { -1.0 } else { 1.0 });
        for arrow in &node.loops {
            boxes.add(&[arrow.look.rect]);
        }
    }

    // Edges between the same two vertices bow apart, and around a vertex in their way.
    for ((first, second), bundle) in bundles {
        let (first, second) = (rects[first].centre, rects[second].centre);
        let across = (second - first).unit().normal();
        let breadth = |size: Point| (size.x * across.x).abs() + (size.y * across.y).abs();
        let widest = bundle.iter().map(|it| breadth(it.look.rect.size));
        let gap = widest.fold(0.0, f64::max).clamp(30.0, 80.0);
        let is_in_way = |rect: &Rect| {
            let (way, line) = (rect.centre - first, second - first);
            let share = way.dot(line) / line.dot(line);
            (0.05..0.95).contains(&share) && way.dot(across).abs() < breadth(rect.size) / 2.0
        };
        let middle = match bundle.len() {
            1 if rects.iter().any(is_in_way) => 1.5,
            count => (count - 1) as f64 / 2.0,
        };
        for (index, arrow) in bundle.into_iter().enumerate() {
            let bend = first.toward(second, 0.5) + across * ((index as f64 - middle) * gap * 2.0);
            let [from, to] = [arrow.from, arrow.to].map(|end| rects[end].exit(bend));
            arrow.curve = Curve::smooth(&[from, bend, to]);
            let spots = SPOTS.map(|spot| Rect::new(arrow.curve.at(spot), arrow.look.rect.size));
            arrow.look.rect = boxes.add(&spots);
        }
    }
    boxes.overlap
}

/// Puts each stand-in near the other end of its edge, away from the middle of the picture.
fn place_stand_ins(scene: &mut Scene<'_>) {
    let pinned = scene.nodes.iter().filter(|node| node.pin.is_some());
    let middle = Rect::around(pinned.map(|node| node.look.rect.centre)).centre;
    for arrow in &scene.arrows {
        for (end, other) in [(arrow.from, arrow.to), (arrow.to, arrow.from)] {
            if scene.nodes[end].pin.is_none() {
                let other = scene.nodes[other].look.rect;
                let side = if other.centre.y > middle.y { 1.0 } else { -1.0 };
                let distance = other.size.y / 2.0 + arrow.look.rect.size.y + 70.0;
                scene.nodes[end].look.rect.centre = other.centre + point(0.0, side * distance);
            }
        }
    }
}

/// The boxes that have a place.
#[derive(Default)]
struct Boxes {
    placed: Vec<Rect>,
    overlap: f64,
}

impl Boxes {
    /// Adds the first of the choices that overlaps least.
    fn add(&mut self, choices: &[Rect]) -> Rect {
        let (mut best, mut least) = (Rect::default(), f64::INFINITY);
        for &choice in choices {
            let overlap = self.placed.iter().map(|it| it.overlap(choice)).sum();
            if overlap < least {
                (best, least) = (choice, overlap);
            }
            if overlap == 0.0 {
                break;
            }
        }
        self.overlap += least;
        self.placed.push(best);
        best
    }
}
