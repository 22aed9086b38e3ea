//! Tests from an inferred model.

mod event;
pub(crate) mod predict;

use std::collections::BTreeSet;
use std::fmt::{self, Debug};

use fastrand::Rng;
use fugato_core::__private::chain;
use fugato_core::{Commands, Generator, Model};
use fugato_graph::{Document, Graph, Options};

pub use event::{Event, Stage};

use crate::machine::drawing;
use crate::seen::Seen;
use crate::{Error, Inferred, Invariant};

/// How often to draw a test's values afresh, since early ones can rule out later ones.
const DRAWS: u64 = 16;
/// How many walks to try for edges that a tour reaches with no legal values.
const WALKS: u64 = 2000;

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

    /// Endless random traces, by the observed probabilities.
    pub fn random(&self, seed: u64) -> impl Iterator<Item = Test> {
        let mut random = Rng::with_seed(seed);
        std::iter::repeat_with(move || self.test(self.0.machine.random_path(&mut random)))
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
        let mut missing = BTreeSet::from_iter(0..self.edge_count());
        let cover = |case: &Commands<Event>, missing: &mut BTreeSet<_>| {
            case.iter().fold(false, |is_new, event| {
                missing.remove(&event.kind()) | is_new
            })
        };
        cases.iter().for_each(|case| _ = cover(case, &mut missing));
        let generator = self.generator().swarm(true).length(100..=300);
        for index in 0..WALKS {
            if missing.is_empty() {
                return Ok(cases);
            }
            let walk = generator.try_generate(chain(!seed, index)).ok();
            cases.extend(walk.filter(|walk| cover(walk, &mut missing)));
        }
        let missed = Vec::from_iter(missing.into_iter().take(20).map(|index| self.edge(index)));
        Err(Error::Unsatisfiable(format!(
            "no values were found that lead to the edges {missed:?}"
        )))
    }

    /// The traces that the model allows and the logs did not have, shortest first. There
    /// is no end to them if the model has a loop.
    pub fn predicted(&self) -> impl Iterator<Item = Test> {
        let tests = predict::Paths::new(&self.0.machine).map(|edges| self.test(edges));
        tests.filter(|test| !self.0.seen.contains(Seen::digest(test.events())))
    }
}
