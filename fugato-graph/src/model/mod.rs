//! A graph as a model of fugato. Each link is a kind of command.

mod bound;
mod charted;
mod landmarks;
mod place;
mod written;

use std::fmt::{self, Debug};
use std::ops::Range;

pub use bound::{Bound, Located};
pub use charted::{Charted, Walk};
use fugato_core::runner::WriteCommand;
use fugato_core::{Commands, Draw, Generator, Key, Landmark, Model, fail};
pub use place::Place;

use crate::graph::{Element, Graph, Link, LinkId};
use crate::plan::Router;
use crate::route::Route;

/// A second jump in a row is this many times rarer than a first.
const SECOND_JUMP: u32 = 64;

/// A command of a graph: an edge, a jump between shared states, or the arrival at a
/// start vertex. Its state is a [`Place`].
#[derive(Clone, PartialEq, Eq)]
pub struct Move {
    graph: Graph,
    link: LinkId,
}

impl Move {
    /// The name of the edge. It is `""` if there is none, and then nothing is to be done.
    #[must_use]
    pub fn name(&self) -> &str {
        self.edge().map_or("", Element::name)
    }

    /// The edge, unless this is a jump or the arrival at a start vertex.
    #[must_use]
    pub fn edge(&self) -> Option<Element<'_>> {
        self.link().edge.map(|edge| self.graph.0.element(edge))
    }

    /// The vertex that it leads to.
    #[must_use]
    pub fn target(&self) -> Element<'_> {
        self.graph.0.element(self.link().to)
    }

    fn new(graph: &Graph, link: LinkId) -> Self {
        let graph = graph.clone();
        Self { graph, link }
    }

    fn link(&self) -> &Link {
        &self.graph.0.links[self.link]
    }

    /// A word that means this move where it can be made: its name if that is enough.
    fn word(&self) -> String {
        let exits = self.graph.0.exits(self.link().from);
        let namesakes = exits.filter(|&link| Self::new(&self.graph, link).name() == self.name());
        match !self.name().is_empty() && namesakes.count() == 1 {
            true => self.name().to_owned(),
            false => self.exact_word(),
        }
    }

    fn exact_word(&self) -> String {
        let element = self.edge().unwrap_or(self.target());
        let enters_model = self.edge().is_none() || self.link().from == self.graph.0.root();
        match enters_model && self.graph.0.models.len() > 1 {
            true => format!("{}#{}", element.model().index() + 1, element.id()),
            false => format!("#{}", element.id()),
        }
    }
}

impl Debug for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.edge() {
            Some(edge) if edge.name().is_empty() => write!(f, "{edge}"),
            Some(edge) => write!(f, "{}", edge.name().escape_debug()),
            None if self.link().from == self.graph.0.root() => f.write_str("start"),
            None => write!(f, "jump to {}", self.target().model()),
        }
    }
}

impl Graph {
    /// The place before the first move, once the models' actions have run.
    #[must_use]
    pub fn start(&self) -> Place {
        Place::new(self, self.0.start.clone())
    }

    /// A generator of walks from the start, by the edges' weights. The models' generator
    /// strings play no part.
    #[must_use]
    pub fn generator(&self) -> Generator<Move> {
        Generator::new().starting_from(self.start())
    }
}

impl Route {
    /// The kind of each [`Move`], for [`Generator::following`].
    pub fn kinds(&self) -> impl Iterator<Item = usize> {
        self.links.iter().copied()
    }

    /// This walk as a case, which shrinks like a generated one.
    ///
    /// # Panics
    ///
    /// If a script that ran in planning now runs out of time.
    #[must_use]
    pub fn commands(&self) -> Commands<Move> {
        let start = self.graph.0.set_up(self.seed);
        let start = Place::new(&self.graph, start.unwrap_or_else(|error| panic!("{error}")));
        let case = Generator::new()
            .starting_from(start)
            .following(self.kinds(), 0);
        case.unwrap_or_else(|error| panic!("{error}"))
    }
}

impl Model for Move {
    type State = Place;
    const NAMES: &[&str] = &[];
    const ROUTED: bool = true;
    const STARTS_OUTSIDE: bool = true;

    fn init(_: &mut Draw) -> Place {
        fail("a `Move` needs a graph: use `Graph::generator`, or `Walk` in `quickcheck!`")
    }

    fn kinds(place: &Place) -> usize {
        let tables = place.tables();
        tables.exits(tables.root()).end
    }

    #[inline]
    fn offered(place: &Place) -> Range<usize> {
        place.tables().exits(place.position.vertex)
    }

    fn name(place: &Place, kind: usize) -> &str {
        let edge = place.tables().links[kind].edge;
        edge.map_or("", |edge| place.tables().element(edge).name())
    }

    fn kind(&self) -> usize {
        self.link
    }

    #[inline]
    fn run(place: &Place, kind: usize) -> bool {
        let is_open = || place.tables().is_open(kind, &place.position.variables);
        Self::offered(place).contains(&kind) && is_open().unwrap_or_else(|error| fail(error))
    }

    #[inline]
    fn freq(place: &Place, kind: usize) -> u32 {
        let link = &place.tables().links[kind];
        match link.edge.is_none() && place.has_jumped {
            true => link.freq / SECOND_JUMP,
            false => link.freq,
        }
    }

    #[inline]
    fn args(place: &Place, kind: usize, _: &mut Draw) -> Self {
        Self::new(&place.graph, kind)
    }

    #[inline]
    fn valid(&self, place: &Place) -> bool {
        self.graph == place.graph
    }

    #[inline]
    fn next_state(&self, place: &mut Place) {
        let tables = &*self.graph.0;
        place.has_jumped = self.link().edge.is_none() && place.position.vertex != tables.root();
        (tables.advance(self.link, &mut place.position)).unwrap_or_else(|error| fail(error));
    }

    fn key(place: &Place) -> Option<Key> {
        Some(Key::new(place.position.clone()))
    }

    fn route(place: &Place, kind: usize) -> Option<Vec<usize>> {
        let mut router = Router::quick(place.tables());
        let mut links = router.shortest(&place.position, kind).ok()??;
        links.pop();
        Some(links)
    }

    fn landmarks(place: &Place) -> Vec<Landmark> {
        landmarks::of(&place.graph)
    }

    fn rust_source(moves: &[Self], _: &Place, _: WriteCommand<'_>) -> Option<String> {
        let words = Vec::from_iter(moves.iter().map(|it| format!("{:?}", it.word())));
        let case = format!("graph.written([{}])?", words.join(", "));
        Some(format!(
            "Check::with(graph.generator()).given([{case}]).cases(0)"
        ))
    }
}
