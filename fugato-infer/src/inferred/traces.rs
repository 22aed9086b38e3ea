//! The tests of an inferred model, each of which is a whole trace.

use std::fmt::{self, Debug};
use std::iter::repeat_with;

use fugato_core::Commands;
use fugato_graph::{Document, Graph, Options};

use super::event::Event;
use super::feasible::{Feasible, certain_start};
use super::model::Inferred;
use crate::data::Invariant;
use crate::digest::digest_of;
use crate::error::Error;
use crate::machine::graphwalker;
use crate::suite::{
    ListedEvent, ListedTest, Paths, Search, those_with_values, tour_cases, with_values,
};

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
        let mut known = certain_start(&self.model);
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

    pub(crate) fn listed(self) -> ListedTest {
        let listed = |(event, constraints)| ListedEvent::new(None, event, constraints);
        ListedTest::new(self.steps().map(listed), None)
    }

    fn is_new(&self) -> bool {
        !self.model.0.seen.contains(digest_of(self.events()))
    }
}

impl Debug for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.events()).finish()
    }
}

impl Inferred {
    fn search(&self, seed: u64) -> Search<'_, Event> {
        let machine = &self.0.machine;
        let sampler = Box::new(|random: &mut _| machine.random_path(random));
        Search::new(machine, sampler, self.generator(), seed)
    }

    fn test(&self, edges: Vec<usize>) -> Test {
        let model = self.clone();
        Test { model, edges }
    }

    /// Endless random traces, by the observed probabilities.
    pub fn random(&self, seed: u64) -> impl Iterator<Item = Test> {
        let mut search = self.search(seed);
        repeat_with(move || self.test(search.random_path()))
    }

    /// Endless random traces with values. Each takes only edges that its values allow, and
    /// heads for an end after as many events as one of [`random`](Self::random) would have.
    ///
    /// An item is an error if no values were found that lead to an end.
    pub fn concrete_random(
        &self,
        seed: u64,
    ) -> impl Iterator<Item = Result<Commands<Event>, Error>> {
        let mut search = self.search(seed);
        repeat_with(move || search.random_trace())
    }

    /// Traces that take every edge and every way of ending, with the fewest steps in all.
    ///
    /// # Errors
    ///
    /// If the tour is past the planner's limit.
    pub fn tour(&self) -> Result<Vec<Test>, Error> {
        let document = Document {
            models: vec![graphwalker::write(&self.0.machine, &self.0.types)],
            ..Document::default()
        };
        let tour = Graph::new(&[document], &Options::default())?.tour("edge_coverage(100)")?;
        let edges = tour.steps().filter(|step| step.is_edge());
        // A graph numbers its vertices first, and the edges back to the start last.
        let edges = Vec::from_iter(edges.map(|edge| edge.index() - self.vertex_count()));
        let paths = edges.split(|&edge| edge >= self.edge_count());
        let paths = paths.filter(|path| !path.is_empty());
        let paths = paths.map(|path| self.0.machine.finished(path.to_vec()));
        Ok(paths.map(|path| self.test(path)).collect())
    }

    /// Cases with values that take every edge: the tests of the [`tour`](Self::tour) for
    /// which there are values, and other walks for the edges of the rest.
    ///
    /// # Errors
    ///
    /// If some edge was not reached with values that fit.
    pub fn concrete_tour(&self, seed: u64) -> Result<Vec<Commands<Event>>, Error> {
        let names = Vec::from_iter(self.edges().map(|edge| format!("{edge:?}")));
        let search = |seed| Ok(self.search(seed));
        tour_cases(&self.tour()?, Test::concrete, search, &names, seed)
    }

    /// The traces that the model allows and the logs did not have, shortest first. There
    /// is no end to them if the model has a loop.
    pub fn predicted(&self) -> impl Iterator<Item = Test> {
        let tests = Paths::new(&self.0.machine).map(|edges| self.test(edges));
        tests.filter(Test::is_new)
    }

    /// The [predicted](Self::predicted) traces for which values are found, shortest first.
    ///
    /// If the search for the next one is given up, the last item is an error.
    pub fn concrete_predicted(
        &self,
        seed: u64,
    ) -> impl Iterator<Item = Result<Commands<Event>, Error>> {
        let tests = Feasible::new(self).map(|path| Ok(self.test(path?)));
        let tests = tests.filter(|test| test.as_ref().map_or(true, Test::is_new));
        those_with_values(tests, Test::concrete, seed)
    }
}
