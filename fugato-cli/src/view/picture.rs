//! Placed scenes as one SVG, each in a frame.

use maud::{Markup, html};

use super::caption::{CELL, Caption, name};
use super::details::hint;
use super::geometry::{Point, Rect, point};
use super::numbering::number_of;
use super::scene::{Appearance, Scene};

/// Around the contents of a frame, and between frames.
const MARGIN: f64 = 20.0;
/// The shape of a usual window.
const ASPECT: f64 = 1.4;

pub fn render(scenes: &[Scene<'_>]) -> Markup {
    let sizes = Vec::from_iter(scenes.iter().map(|scene| {
        let (body, heading) = (scene.bounds().size, scene.heading.size());
        point(body.x.max(heading.x), body.y + heading.y + MARGIN / 2.0)
            + point(MARGIN, MARGIN) * 2.0
    }));
    let (corners, size) = pack(&sizes);
    html! {
        svg #picture viewBox={ "0 0 " (size) } width=(size.x.ceil()) height=(size.y.ceil())
            style={ "--width:" (size.x.ceil()) "px" } {
            @for (index, scene) in scenes.iter().enumerate() {
                g transform={ "translate(" (corners[index]) ")" } {
                    (frame(scene, index, sizes[index]))
                }
            }
        }
    }
}

/// Puts frames in rows, as wide as suits a window best. Returns their corners, and the
/// size of the whole.
fn pack(sizes: &[Point]) -> (Vec<Point>, Point) {
    let rows = |width: f64| {
        let (mut corners, mut next) = (Vec::new(), point(MARGIN, MARGIN));
        let mut whole = next;
        for size in sizes {
            if next.x > MARGIN && next.x + size.x > width {
                next = point(MARGIN, whole.y);
            }
            corners.push(next);
            next.x += size.x + MARGIN;
            whole = point(whole.x.max(next.x), whole.y.max(next.y + size.y + MARGIN));
        }
        (corners, whole)
    };
    let area: f64 = sizes.iter().map(|size| size.x * size.y).sum();
    let packings = (8..30).map(|tenths| rows(area.sqrt() * f64::from(tenths) / 10.0));
    let extent = |whole: Point| whole.x.max(whole.y * ASPECT);
    (packings.min_by(|(_, a), (_, b)| extent(*a).total_cmp(&extent(*b)))).unwrap_or_default()
}

fn frame(scene: &Scene<'_>, index: usize, size: Point) -> Markup {
    let (body, heading) = (scene.bounds(), scene.heading.size());
    let shift = point(size.x / 2.0, size.y - MARGIN - body.size.y / 2.0) - body.centre;
    html! {
        (rect("frame", Rect::new(size * 0.5, size), 12.0))
        a.heading href={ "#m" (index) } { (text(&scene.heading, point(MARGIN, MARGIN + heading.y / 2.0))) }
        g transform={ "translate(" (shift) ")" } {
            // All lines come first, so that none runs through a caption.
            @for arrow in scene.edges() {
                @let (line, head) = arrow.curve.arrow();
                (link(&arrow.look, "l", html! { path.reach d=(line) {} path.line d=(line) {} path.head d=(head) {} }))
            }
            @for look in scene.looks() {
                @let is_vertex = look.classes.contains(&"vertex");
                @if look.label.is_none() {
                    (rect("dot", look.rect, 6.0))
                } @else {
                    (link(look, "c", html! {
                        @if !look.caption.lines.is_empty() {
                            (rect("box", look.rect, if is_vertex { 9.0 } else { 4.0 }))
                        }
                        @if look.classes.contains(&"final") { (rect("ring", look.rect.grown(-3.5), 6.0)) }
                        (text(&look.caption, look.rect.centre))
                    }))
                }
            }
        }
    }
}

/// The line (`l`) or caption (`c`) of an element, as a link to its details.
fn link(look: &Appearance<'_>, part: &str, content: Markup) -> Markup {
    html! {
        @if let Some(label) = look.label {
            a id={ (part) (number_of(label)) } class=(look.classes.join(" ")) href={ "#d" (number_of(label)) }
                tabindex=[(part == "l").then_some(-1)] {
                title { (name(label)) @if part == "c" { (hint(label)) } }
                (content)
            }
        }
    }
}

fn rect(class: &str, rect: Rect, radius: f64) -> Markup {
    let ([corner, _], size) = (rect.corners(), rect.size);
    html! {
        rect class=(class) x=(tenths(corner.x)) y=(tenths(corner.y))
            width=(tenths(size.x)) height=(tenths(size.y)) rx=(radius) {}
    }
}

/// Lines of text around `anchor`.
fn text(caption: &Caption, anchor: Point) -> Markup {
    let baseline = anchor.y - caption.size().y / 2.0 + CELL.y * 0.77;
    html! {
        @for (row, line) in caption.lines.iter().enumerate() {
            text x=(tenths(anchor.x)) y=(tenths(baseline + row as f64 * CELL.y)) {
                @for (class, piece) in line { tspan class=(class) { (piece) } }
            }
        }
    }
}

fn tenths(number: f64) -> f64 {
    (number * 10.0).round() / 10.0
}
