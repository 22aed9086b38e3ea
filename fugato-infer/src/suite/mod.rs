//! Tests from an inferred model.

mod event;
mod feasible;
pub(crate) mod predict;
pub(crate) mod search;

use std::fmt::{self, Debug};

use fastrand::Rng;
use fugato_core::runner::chain;
use fugato_core::{Commands, Generator, Model};
use fugato_graph::{Document, Graph, Options};

pub use event::{Event, Stage};
use feasible::Feasible;
use search::Search;

use crate::machine::drawing;
use crate::seen::Seen;
use crate::{Error, Inferred, Invariant, State};

/// How often to draw a test's values afresh, since early ones can rule out later ones.
const DRAWS: u64 = 16;
/// How many predicted tests in a row may have no values before the search ends.
const MAX_SKIPPED: usize = 1000;
/// The most edges that an error names.
const LISTED: usize = 20;

/// An abstract test: the events of a whole trace, with their constraints.
#[derive(Clone)]
pub struct Test {
    model: Inferred,
    edges: Vec<usize>,
}

impl Test {
    /// Each event, with the invariants of the state after it.
    pub fn steps(&self) -> impl ExactSizeIterator<Item = (&str, &[Invariant])> {
        let edges = self.edges.iter().map(|&index| self.model.edge(index));
        edges.map(|edge| (edge.event(), edge.constraints()))
    }

    /// Each event.
    pub fn events(&self) -> impl ExactSizeIterator<Item = &str> {
        self.steps().map(|(event, _)| event)
    }

    /// This test with values that meet its constraints. It shrinks like any sequence.
    ///
    /// # Errors
    ///
    /// If none were found. The order of events is inferred without the data, so it can
    /// allow what the data rule out, such as more pops than pushes.
    pub fn concrete(&self, seed: u64) -> Result<Commands<Event>, Error> {
        // What the equations rule out needs no draws to tell.
        let mut known = self.model.certain_start();
        for (number, edge) in (1..).zip(self.edges.iter().map(|&it| self.model.edge(it))) {
            known = edge.constraint().consequences(&known).map_err(|broken| {
                let event = edge.event();
                Error::Unsatisfiable(format!(
                    "no values fit the test: at command {number}, {event:?}, `{broken}` cannot hold"
                ))
            })?;
        }
        with_values(&self.model.generator(), &self.edges, seed)
    }

    /// This test with any values of the right types.
    ///
    /// # Errors
    ///
    /// If an edited model has a variable of no known type.
    pub fn unconstrained(&self, seed: u64) -> Result<Commands<Event>, Error> {
        with_values(&self.model.generator_with(false), &self.edges, seed)
    }

    fn is_new(&self) -> bool {
        !self.model.0.seen.contains(Seen::digest(self.events()))
    }
}

/// A sequence of these kinds, with values that fit.
pub(crate) fn with_values<C: Model>(
    generator: &Generator<C>,
    kinds: &[usize],
    seed: u64,
) -> Result<Commands<C>, Error> {
    let draw = |attempt| generator.following(kinds.iter().copied(), chain(seed, attempt));
    let found = (1..DRAWS).fold(draw(0), |found, attempt| found.or_else(|_| draw(attempt)));
    found.map_err(|error| Error::Unsatisfiable(format!("no values fit the test: {error}")))
}

/// Passes over the tests that have no values, and ends after an error.
pub(crate) fn those_with_values<T, C>(
    mut tests: impl Iterator<Item = Result<T, Error>>,
    concrete: impl Fn(&T, u64) -> Result<C, Error>,
    seed: u64,
) -> impl Iterator<Item = Result<C, Error>> {
    let mut seeds = Rng::with_seed(seed);
    let mut next = move || {
        let mut cause = None;
        for _ in 0..MAX_SKIPPED {
            match tests.next()?.map(|test| concrete(&test, seeds.u64(..))) {
                Ok(Err(error)) => cause = Some(error),
                found => return Some(found.flatten()),
            }
        }
        Some(Err(Error::Unsatisfiable(format!(
            "no values were found for {MAX_SKIPPED} tests in a row; the last: {}",
            cause?
        ))))
    };
    let mut has_failed = false;
    std::iter::from_fn(move || {
        (!has_failed)
            .then(&mut next)?
            .inspect(|it| has_failed = it.is_err())
    })
}

/// The cases of a tour, unless some edges were missed.
pub(crate) fn covering<T>(cases: T, missed: impl Iterator<Item = String>) -> Result<T, Error> {
    match Vec::from_iter(missed.take(LISTED)).join(", ") {
        none if none.is_empty() => Ok(cases),
        edges => Err(Error::Unsatisfiable(format!(
            "no values were found that lead to the edges [{edges}]"
        ))),
    }
}

impl Debug for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.events()).finish()
    }
}

impl Inferred {
    fn test(&self, edges: Vec<usize>) -> Test {
        let model = self.clone();
        Test { model, edges }
    }

    /// The initial values that leave no choice.
    fn certain_start(&self) -> State {
        (self.0.data.initial.consequences(&State::default())).unwrap_or_default()
    }

    /// Endless random traces, by the observed probabilities.
    pub fn random(&self, seed: u64) -> impl Iterator<Item = Test> {
        let mut random = Rng::with_seed(seed);
        std::iter::repeat_with(move || self.test(self.0.machine.random_path(&mut random)))
    }

    /// Endless random traces with values. Each takes only edges that its values allow, and
    /// heads for an end after as many events as one of [`random`](Self::random) would have.
    ///
    /// An item is an error if no values were found that lead to an end.
    pub fn concrete_random(
        &self,
        seed: u64,
    ) -> impl Iterator<Item = Result<Commands<Event>, Error>> {
        let mut search = Search::new(&self.0.machine, self.generator(), seed);
        std::iter::repeat_with(move || search.random_trace())
    }

    /// Traces that take every edge and every way of ending, with the fewest steps in all.
    ///
    /// # Errors
    ///
    /// If the tour is past the planner's limit.
    pub fn tour(&self) -> Result<Vec<Test>, Error> {
        let document = Document {
            models: vec![drawing::draw(&self.0.machine, &self.0.types)],
            ..Document::default()
        };
        let tour = Graph::new(&[document], &Options::default())?.tour("edge_coverage(100)")?;
        let edges = tour.steps().filter(|step| step.is_edge());
        let edges = Vec::from_iter(edges.map(|edge| edge.index() - self.vertex_count()));
        let paths = edges.split(|&edge| edge >= self.edge_count());
        let paths = paths.filter(|path| !path.is_empty());
        Ok(Vec::from_iter(
            paths.map(|it| self.test(self.0.machine.finished(it.to_vec()))),
        ))
    }

    /// Cases with values that take every edge: the tests of the [`tour`](Self::tour) for
    /// which there are values, and other walks for the edges of the rest.
    ///
    /// # Errors
    ///
    /// If some edge was not reached with values that fit.
    pub fn concrete_tour(&self, seed: u64) -> Result<Vec<Commands<Event>>, Error> {
        let tour = self.tour()?.into_iter().zip(0..);
        let concrete = |(test, index): (Test, _)| test.concrete(chain(seed, index)).ok();
        let mut cases = Vec::from_iter(tour.filter_map(concrete));
        let mut search = Search::new(&self.0.machine, self.generator(), seed);
        let missed = search.cover(&mut cases, self.edge_count())?;
        covering(
            cases,
            missed.into_iter().map(|it| format!("{:?}", self.edge(it))),
        )
    }

    /// The traces that the model allows and the logs did not have, shortest first. There
    /// is no end to them if the model has a loop.
    pub fn predicted(&self) -> impl Iterator<Item = Test> {
        let tests = predict::Paths::new(&self.0.machine).map(|edges| self.test(edges));
        tests.filter(Test::is_new)
    }

    /// The [predicted](Self::predicted) traces for which values are found, shortest first.
    ///
    /// If the search for the next one is given up, the last item is an error.
    pub fn concrete_predicted(
        &self,
        seed: u64,
    ) -> impl Iterator<Item = Result<Commands<Event>, Error>> {
        let tests = Feasible::new(self).map(|path| path.map(|edges| self.test(edges)));
        let tests = tests.filter(|test| test.as_ref().map_or(true, Test::is_new));
        those_with_values(tests, Test::concrete, seed)
    }
}
