//! A derived enum whose commands follow a graph.

use std::any::type_name;
use std::collections::BTreeSet;
use std::fmt::{self, Debug};
use std::ops::Range;

use fugato_core::runner::{AnyCommand, WriteCommand, short_name};
use fugato_core::{Commands, Draw, Generator, Key, Landmark, Model, fail};

use super::charted::{Charted, once};
use super::place::Place;
use super::{Move, written};
use crate::error::Error;
use crate::graph::Graph;
use crate::route::Route;

/// A command of the derived enum `C`, at an edge of its [graph](Charted).
///
/// The graph says which edges may come next, and `C` draws their arguments and keeps its
/// own state. An edge belongs to the variant of the same name, apart from case,
/// underscores and a leading `e_`: `e_add_book` is `AddBook`. Both the guard and `run`
/// must allow it.
#[derive(Clone)]
pub struct Bound<C> {
    step: Move,
    command: Option<C>,
}

/// The state of a [`Bound`] enum.
#[derive(Clone)]
pub struct Located<S> {
    /// Where the walk stands.
    pub place: Place,
    /// The enum's own state.
    pub state: S,
    /// For each link, the kind of its variant.
    variants: &'static [Option<usize>],
}

struct Binding {
    graph: Graph,
    variants: Vec<Option<usize>>,
}

fn stem(name: &str) -> String {
    let name = name.strip_prefix("e_").unwrap_or(name);
    name.replace('_', "").to_lowercase()
}

fn bind<C: Model>(graph: Graph) -> Result<Binding, Error> {
    let tables = &*graph.0;
    let stems = Vec::from_iter(C::NAMES.iter().map(|it| stem(it)));
    let variant = |name: &str| stems.iter().position(|it| *it == stem(name));
    let (mut mistakes, mut reported, mut used) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
    let mut by_edge = vec![None; tables.elements.len()];
    let edges = (tables.vertex_count..tables.elements.len()).map(|id| tables.element(id));
    for edge in edges.filter(|edge| !edge.name().is_empty()) {
        if let Some(kind) = variant(edge.name()) {
            used.insert(kind);
            by_edge[edge.id] = Some(kind);
        } else if edge.counts() && reported.insert(edge.name()) {
            mistakes.push(format!("{} has no variant", edge.location()));
        }
    }
    for kind in (0..stems.len()).filter(|kind| !used.contains(kind)) {
        let name = C::NAMES[kind];
        mistakes.push(match variant(name).filter(|&first| first != kind) {
            Some(first) => format!("variants {} and {name} are too alike", C::NAMES[first]),
            None => format!("variant {name} has no edge, which would be named e_{name}"),
        });
    }
    if !mistakes.is_empty() {
        let (name, mistakes) = (type_name::<C>(), mistakes.join("\n  "));
        return Err(Error::Binding(format!(
            "{name} does not fit its graph\n  {mistakes}"
        )));
    }
    let variants = tables
        .links
        .iter()
        .map(|link| by_edge[link.edge?])
        .collect();
    Ok(Binding { graph, variants })
}

impl<C: Model + Charted> Bound<C> {
    /// The command, or `None` at a jump, a start vertex or an edge with no name.
    #[must_use]
    pub fn command(&self) -> Option<&C> {
        self.command.as_ref()
    }

    /// The move in the graph.
    #[must_use]
    pub fn step(&self) -> &Move {
        &self.step
    }

    fn binding() -> Result<&'static Binding, Error> {
        let binding = once::<C, _>(|| C::graph().and_then(bind::<C>));
        binding.as_ref().map_err(Error::clone)
    }

    /// The graph that these commands follow.
    ///
    /// # Errors
    ///
    /// If it cannot be loaded, or a name is missing on either side.
    pub fn graph() -> Result<&'static Graph, Error> {
        Ok(&Self::binding()?.graph)
    }

    /// A [`Graph::suite`] as cases, with arguments drawn from `seed`. It is one tour
    /// wherever one is enough.
    ///
    /// # Errors
    ///
    /// As for [`graph`](Self::graph) and [`Graph::suite`], or if `C` refuses a command
    /// that the guards allow: planning does not see its `run` and `valid`.
    pub fn suite(condition: &str, seed: u64) -> Result<Vec<Commands<Self>>, Error> {
        let name = type_name::<C>();
        let refuse =
            |error| Error::Binding(format!("{name} cannot follow the planned walk: {error}"));
        let follow = |route: &Route| {
            Generator::new()
                .following(route.kinds(), seed)
                .map_err(refuse)
        };
        let routes = Self::graph()?.suite(condition)?;
        routes.iter().map(follow).collect()
    }

    /// A walk from the simplest initial state, with words as in [`Graph::written`].
    ///
    /// # Errors
    ///
    /// If a word means no possible move, or the command does not fit it.
    pub fn written<'a>(
        steps: impl IntoIterator<Item = (&'a str, Option<C>)>,
    ) -> Result<Commands<Self>, Error> {
        let (mut place, mut commands) = (Self::graph()?.start(), Vec::new());
        for (number, (word, command)) in (1..).zip(steps) {
            let step = written::read(&mut place, number, word)?;
            commands.push(Self { step, command });
        }
        (Generator::new().written(commands)).map_err(|error| Error::Binding(error.to_string()))
    }
}

impl<C: Debug> Debug for Bound<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.command {
            Some(command) => command.fmt(f),
            None => self.step.fmt(f),
        }
    }
}

impl<S: Debug> Debug for Located<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Located")
            .field("place", &self.place)
            .field("state", &self.state)
            .finish()
    }
}

impl<C: Model + Charted> Model for Bound<C> {
    type State = Located<C::State>;
    const NAMES: &'static [&'static str] = &[];
    const ROUTED: bool = true;
    const STARTS_OUTSIDE: bool = true;

    fn init(draw: &mut Draw) -> Self::State {
        let binding = Self::binding().unwrap_or_else(|error| fail(error));
        Located {
            place: binding.graph.start(),
            state: C::init(draw),
            variants: &binding.variants,
        }
    }

    fn kinds(here: &Self::State) -> usize {
        Move::kinds(&here.place)
    }

    fn offered(here: &Self::State) -> Range<usize> {
        Move::offered(&here.place)
    }

    fn name(here: &Self::State, kind: usize) -> &str {
        here.variants[kind].map_or("", |variant| C::NAMES[variant])
    }

    fn kind(&self) -> usize {
        self.step.kind()
    }

    fn run(here: &Self::State, kind: usize) -> bool {
        Move::run(&here.place, kind) && here.variants[kind].is_none_or(|it| C::run(&here.state, it))
    }

    fn freq(here: &Self::State, kind: usize) -> u32 {
        let own = here.variants[kind].map_or(1, |it| C::freq(&here.state, it));
        Move::freq(&here.place, kind).saturating_mul(own)
    }

    fn args(here: &Self::State, kind: usize, draw: &mut Draw) -> Self {
        Self {
            step: Move::args(&here.place, kind, draw),
            command: here.variants[kind].map(|it| C::args(&here.state, it, draw)),
        }
    }

    fn valid(&self, here: &Self::State) -> bool {
        self.command().map(C::kind) == here.variants[self.kind()]
            && self.command().is_none_or(|it| it.valid(&here.state))
    }

    fn next_state(&self, here: &mut Self::State) {
        self.step.next_state(&mut here.place);
        if let Some(command) = &self.command {
            command.next_state(&mut here.state);
        }
    }

    fn key(here: &Self::State) -> Option<Key> {
        C::key(&here.state).map(|key| Key::new((Move::key(&here.place), key)))
    }

    fn route(here: &Self::State, kind: usize) -> Option<Vec<usize>> {
        Move::route(&here.place, kind)
    }

    fn landmarks(here: &Self::State) -> Vec<Landmark> {
        Move::landmarks(&here.place)
    }

    fn rust_source(commands: &[Self], _: &Self::State, write: WriteCommand<'_>) -> Option<String> {
        let line = |it: &Self| {
            let command = it
                .command()
                .map(|it| format!("Some({})", write(AnyCommand::of(it))));
            let (word, command) = (it.step.word(), command.unwrap_or("None".into()));
            format!("\n    ({word:?}, {command}),")
        };
        let name = short_name::<C>();
        let lines = String::from_iter(commands.iter().map(line));
        let case = format!("Bound::written([{lines}\n])?");
        Some(format!(
            "Check::<Bound<{name}>>::new().given([{case}]).cases(0)"
        ))
    }
}
