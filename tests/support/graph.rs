//! A directed graph with guards, as a model.

use std::cell::Cell;
use std::collections::{HashMap, VecDeque};
use std::fmt::{self, Debug};
use std::ops::Range;
use std::sync::Arc;

use fugato::{Commands, Draw, Generator, Key, Landmark, Model};
use rand::{Rng, RngExt};

thread_local! {
    /// How often this thread has asked about a single kind.
    pub static LOOKS: Cell<u64> = const { Cell::new(0) };
    /// How often it has asked for a route.
    pub static ROUTES: Cell<u64> = const { Cell::new(0) };
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    Free,
    /// Adds one to the counter, up to 2.
    Earn,
    /// Needs the counter above 0, and takes one from it.
    Spend,
    /// Needs the counter at 2.
    Rich,
    /// Draws an amount, which is valid only if it ends in 7.
    Pay,
    /// Draws an amount, which is never valid.
    Broken,
    /// Has a `freq` of 0.
    Rare,
}

pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub name: String,
    pub rule: Rule,
}

/// A vertex, and the counter.
pub type Spot = (usize, u8);

#[derive(Clone)]
pub struct Place {
    /// Sorted by source.
    pub edges: Arc<[Edge]>,
    /// The first edge of each vertex, and then the number of edges.
    firsts: Arc<[usize]>,
    pub spot: Spot,
}

impl Debug for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "v{} with {}", self.spot.0, self.spot.1)
    }
}

impl Place {
    /// Vertex 0 of a graph.
    pub fn new<N: ToString>(edges: impl IntoIterator<Item = (usize, usize, N, Rule)>) -> Self {
        let edge = |(from, to, name, rule): (_, _, N, _)| Edge {
            from,
            to,
            name: name.to_string(),
            rule,
        };
        let edges: Arc<[Edge]> = edges.into_iter().map(edge).collect();
        assert!(edges.is_sorted_by_key(|edge| edge.from));
        let last = edges
            .iter()
            .map(|edge| edge.from.max(edge.to))
            .max()
            .unwrap();
        let first = |vertex| edges.partition_point(|edge| edge.from < vertex);
        Self {
            firsts: (0..last + 2).map(first).collect(),
            edges,
            spot: (0, 0),
        }
    }

    pub fn generator(&self) -> Generator<Go> {
        Generator::new().starting_from(self.clone())
    }

    pub fn after(&self, (vertex, counter): Spot, kind: usize) -> Option<Spot> {
        let edge = Some(&self.edges[kind]).filter(|edge| edge.from == vertex)?;
        let counter = match edge.rule {
            Rule::Earn => 2.min(counter + 1),
            Rule::Spend => counter.checked_sub(1)?,
            Rule::Rich if counter < 2 => return None,
            _ => counter,
        };
        Some((edge.to, counter))
    }

    pub fn moves(&self, spot: Spot) -> impl Iterator<Item = (usize, Spot)> {
        (self.firsts[spot.0]..self.firsts[spot.0 + 1])
            .filter_map(move |kind| Some((kind, self.after(spot, kind)?)))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Go {
    pub edge: usize,
    pub amount: u32,
}

pub fn kinds(walk: &Commands<Go>) -> Vec<usize> {
    walk.as_slice().iter().map(Go::kind).collect()
}

impl Model for Go {
    type State = Place;
    const NAMES: &[&str] = &[];
    const ROUTED: bool = true;

    fn init(_: &mut Draw) -> Place {
        fugato::fail("load a graph first")
    }

    fn kinds(place: &Place) -> usize {
        place.edges.len()
    }

    fn offered(place: &Place) -> Range<usize> {
        place.firsts[place.spot.0]..place.firsts[place.spot.0 + 1]
    }

    fn name(place: &Place, kind: usize) -> &str {
        LOOKS.set(LOOKS.get() + 1);
        &place.edges[kind].name
    }

    fn kind(&self) -> usize {
        self.edge
    }

    fn run(place: &Place, kind: usize) -> bool {
        LOOKS.set(LOOKS.get() + 1);
        place.after(place.spot, kind).is_some()
    }

    fn freq(place: &Place, kind: usize) -> u32 {
        (place.edges[kind].rule != Rule::Rare).into()
    }

    fn args(place: &Place, edge: usize, draw: &mut Draw) -> Self {
        let amount = match place.edges[edge].rule {
            Rule::Pay | Rule::Broken => draw.range(0..1000),
            _ => 0,
        };
        Self { edge, amount }
    }

    fn valid(&self, place: &Place) -> bool {
        match place.edges[self.edge].rule {
            Rule::Pay => self.amount % 10 == 7,
            rule => rule != Rule::Broken,
        }
    }

    fn next_state(&self, place: &mut Place) {
        place.spot = place.after(place.spot, self.edge).expect("a legal step");
    }

    fn key(place: &Place) -> Option<Key> {
        Some(Key::new(place.spot))
    }

    fn route(place: &Place, goal: usize) -> Option<Vec<usize>> {
        ROUTES.set(ROUTES.get() + 1);
        let mut came = HashMap::from([(place.spot, None)]);
        let mut queue = VecDeque::from([place.spot]);
        while let Some(spot) = queue.pop_front() {
            if place.after(spot, goal).is_some() {
                let back = std::iter::successors(came[&spot], |(_, before)| came[before]);
                let mut way = Vec::from_iter(back.map(|(kind, _)| kind));
                way.reverse();
                return Some(way);
            }
            for (kind, next) in place.moves(spot) {
                came.entry(next).or_insert_with(|| {
                    queue.push_back(next);
                    Some((kind, spot))
                });
            }
        }
        None
    }

    fn landmarks(place: &Place) -> Vec<Landmark> {
        let mut edges = Vec::new();
        let mut vertices = Vec::from_iter((1..place.firsts.len()).map(|next| Landmark {
            group: "vertices",
            name: format!("v{}", next - 1),
            kinds: Vec::new(),
        }));
        for (kind, edge) in place.edges.iter().enumerate() {
            vertices[edge.to].kinds.push(kind);
            edges.extend((!edge.name.is_empty()).then(|| Landmark {
                group: "edges",
                name: edge.name.clone(),
                kinds: vec![kind],
            }));
        }
        [edges, vertices].concat()
    }

    fn rust_source(
        commands: &[Self],
        _: &Place,
        _: fugato::runner::WriteCommand<'_>,
    ) -> Option<String> {
        let kinds = Vec::from_iter(commands.iter().map(Go::kind));
        Some(format!("walk({kinds:?})"))
    }
}

/// A ring, and up to three more edges from each vertex, of which some have rules.
pub fn random_graph(random: &mut impl Rng, vertices: usize) -> Place {
    use Rule::{Earn, Free, Rich, Spend};
    let mut edges = Vec::new();
    for from in 0..vertices {
        edges.push((from, (from + 1) % vertices, Free));
        for _ in 0..random.random_range(0..4) {
            let rule = [Free, Free, Earn, Earn, Spend, Rich][random.random_range(0..6)];
            edges.push((from, random.random_range(0..vertices), rule));
        }
    }
    let named = |(kind, (from, to, rule))| (from, to, format!("e{kind}"), rule);
    Place::new(edges.into_iter().enumerate().map(named))
}
