//! Points, boxes and curves, in pixels with y going down.

use std::fmt::{self, Display};
use std::ops::{Add, Mul, Sub};

/// A position, an offset or a size.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

pub const fn point(x: f64, y: f64) -> Point {
    Point { x, y }
}

impl Point {
    pub fn length(self) -> f64 {
        self.x.hypot(self.y)
    }

    pub fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y
    }

    /// The point that is `share` of the way to `other`.
    pub fn toward(self, other: Self, share: f64) -> Self {
        self + (other - self) * share
    }

    /// Of length 1, unless it has none.
    pub fn unit(self) -> Self {
        self * (1.0 / self.length().max(1e-9))
    }

    /// Turned by a right angle.
    pub fn normal(self) -> Self {
        point(-self.y, self.x)
    }
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        point(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        point(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f64> for Point {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        point(self.x * factor, self.y * factor)
    }
}

/// As SVG reads it.
impl Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1} {:.1}", self.x, self.y)
    }
}

#[derive(Clone, Copy, Default)]
pub struct Rect {
    pub centre: Point,
    pub size: Point,
}

impl Rect {
    pub fn new(centre: Point, size: Point) -> Self {
        Self { centre, size }
    }

    /// The smallest that holds all the points.
    pub fn around(points: impl IntoIterator<Item = Point>) -> Self {
        let mut points = points.into_iter();
        let first = points.next().unwrap_or_default();
        let (mut least, mut most) = (first, first);
        for Point { x, y } in points {
            least = point(least.x.min(x), least.y.min(y));
            most = point(most.x.max(x), most.y.max(y));
        }
        Self::new(least.toward(most, 0.5), most - least)
    }

    /// The top left and the bottom right.
    pub fn corners(self) -> [Point; 2] {
        [self.centre - self.size * 0.5, self.centre + self.size * 0.5]
    }

    pub fn grown(self, margin: f64) -> Self {
        Self::new(self.centre, self.size + point(margin, margin) * 2.0)
    }

    /// The area that it shares with `other`.
    pub fn overlap(self, other: Self) -> f64 {
        let (gap, reach) = (self.centre - other.centre, (self.size + other.size) * 0.5);
        let width = (reach.x - gap.x.abs()).min(self.size.x.min(other.size.x));
        let height = (reach.y - gap.y.abs()).min(self.size.y.min(other.size.y));
        width.max(0.0) * height.max(0.0)
    }

    /// A point of the top or bottom for a line to `aim`. Different aims get different points.
    pub fn port(self, aim: Point) -> Point {
        let (way, half) = (aim - self.centre, self.size * 0.5);
        let share = way.x / (way.x.abs() + half.x + 40.0);
        self.centre + point(share * (half.x - 4.0), half.y.copysign(way.y))
    }

    /// Where a line from the centre toward `aim` leaves it.
    pub fn exit(self, aim: Point) -> Point {
        let way = aim - self.centre;
        let reach = (way.x / self.size.x).abs().max((way.y / self.size.y).abs());
        self.centre + way * (0.5 / reach.max(1e-9))
    }
}

/// Cubic Bézier segments: a start, then two controls and an end for each.
#[derive(Default)]
pub struct Curve(pub Vec<Point>);

impl Curve {
    /// The curve through the ends of a line of segments, with its corners rounded off.
    pub fn smooth(line: &[Point]) -> Self {
        let mut points = Vec::from_iter(line.first().copied());
        for (index, three) in line.windows(3).enumerate() {
            let (from, corner) = (points[points.len() - 1], three[1]);
            let is_last = index + 3 == line.len();
            let to = corner.toward(three[2], if is_last { 1.0 } else { 0.5 });
            points.extend([
                corner.toward(from, 1.0 / 3.0),
                corner.toward(to, 1.0 / 3.0),
                to,
            ]);
        }
        if let &[from, to] = line {
            points.extend([from.toward(to, 0.3), from.toward(to, 0.7), to]);
        }
        Self(points)
    }

    /// The point at `share` of the first segment.
    pub fn at(&self, share: f64) -> Point {
        let mut points: [Point; 4] = std::array::from_fn(|index| self.0[index]);
        for count in (1..4).rev() {
            for index in 0..count {
                points[index] = points[index].toward(points[index + 1], share);
            }
        }
        points[0]
    }

    /// The data of two SVG paths: the line, and the head of an arrow at its end.
    pub fn arrow(&self) -> (String, String) {
        const HEAD: f64 = 9.0;
        let [start, middle @ .., tip] = &self.0[..] else {
            return Default::default();
        };
        let back = middle.last().map_or(*start, |&it| it);
        let back = (back - *tip).unit() * HEAD;
        let (base, wing) = (*tip + back, back.normal() * 0.45);
        let middle = String::from_iter(middle.iter().map(|point| format!("{point} ")));
        (
            format!("M{start}C{middle}{}", *tip + back * 0.7),
            format!("M{tip}L{} {}Z", base + wing, base - wing),
        )
    }
}
