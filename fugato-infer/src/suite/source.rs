//! What a model must offer to give tests, and the tests that then follow.

use fugato_core::{Commands, Generator, Model};
use rand::{RngExt, SeedableRng};

use super::listed::{ListedEvent, ListedTest};
use super::search::{MachineCommand, Search};
use crate::error::Error;
use crate::random::RandomSource;

/// How often to draw a test's values afresh, since early ones can rule out later ones.
const DRAWS: u64 = 16;
/// How many predicted tests in a row may have no values before the search ends.
const MAX_SKIPPED: usize = 1000;
/// The most edges that an error names.
const LISTED: usize = 20;

/// A test with values, or why none was found.
pub(crate) type Case<C> = Result<Commands<C>, Error>;

/// A model whose tests are the paths of one machine from its start to an end.
pub(crate) trait TestSource<'m>: Copy + 'm {
    type Command: MachineCommand;
    /// A test without values.
    type Test: 'm;

    fn search(self, seed: u64) -> Search<'m, Self::Command>;
    /// For each kind of command, the name of its edge.
    fn edge_names(self) -> Vec<String>;
    fn test(self, path: Vec<usize>) -> Self::Test;
    fn concrete(test: &Self::Test, seed: u64) -> Case<Self::Command>;
    fn tour(self) -> Result<Vec<Self::Test>, Error>;
    fn predicted(self) -> Result<impl Iterator<Item = Self::Test> + 'm, Error>;
    fn listed(test: &Self::Test) -> Vec<ListedEvent>;
    fn listed_case(self, case: &Commands<Self::Command>) -> ListedTest;

    /// The predicted tests that may have values.
    fn feasible(self) -> Result<impl Iterator<Item = Result<Self::Test, Error>> + 'm, Error> {
        Ok(self.predicted()?.map(Ok))
    }
}

pub(crate) fn random_tests<'m, S: TestSource<'m>>(
    source: S,
    seed: u64,
) -> impl Iterator<Item = S::Test> {
    let mut search = source.search(seed);
    std::iter::repeat_with(move || source.test(search.random_path()))
}

pub(crate) fn random_cases<'m, S: TestSource<'m>>(
    source: S,
    seed: u64,
) -> impl Iterator<Item = Case<S::Command>> {
    let mut search = source.search(seed);
    std::iter::repeat_with(move || search.random_trace())
}

/// The tests of the tour that have values, and other cases for the edges of the rest.
pub(crate) fn tour_cases<'m, S: TestSource<'m>>(
    source: S,
    seed: u64,
) -> Result<Vec<Commands<S::Command>>, Error> {
    let mut seeds = RandomSource::seed_from_u64(seed);
    let concrete = |test| S::concrete(test, seeds.random()).ok();
    let mut cases = Vec::from_iter(source.tour()?.iter().filter_map(concrete));

    let names = source.edge_names();
    let missed = source
        .search(seeds.random())
        .cover(&mut cases, names.len())?;
    if missed.is_empty() {
        return Ok(cases);
    }
    let edges = Vec::from_iter(missed.iter().take(LISTED).map(|&it| &*names[it])).join(", ");
    let cause = format!("no values were found that lead to the edges [{edges}]");
    Err(Error::Unsatisfiable(cause))
}

/// Skips the tests that have no values, and ends after an error.
pub(crate) fn those_with_values<'m, S: TestSource<'m>>(
    mut tests: impl Iterator<Item = Result<S::Test, Error>>,
    seed: u64,
) -> impl Iterator<Item = Case<S::Command>> {
    let mut seeds = RandomSource::seed_from_u64(seed);
    let cases = std::iter::from_fn(move || {
        let mut cause = None;
        for _ in 0..MAX_SKIPPED {
            match tests.next()?.map(|test| S::concrete(&test, seeds.random())) {
                Ok(Err(error)) => cause = Some(error),
                found => return Some(found.flatten()),
            }
        }
        Some(Err(Error::Unsatisfiable(format!(
            "no values were found for {MAX_SKIPPED} tests in a row; the last: {}",
            cause?
        ))))
    });
    let mut cases = Some(cases);
    std::iter::from_fn(move || {
        let case = cases.as_mut()?.next()?;
        if case.is_err() {
            cases = None;
        }
        Some(case)
    })
}

/// A sequence of these kinds, with values that fit.
pub(crate) fn with_values<C: Model>(
    generator: &Generator<C>,
    kinds: &[usize],
    seed: u64,
) -> Case<C> {
    let mut seeds = RandomSource::seed_from_u64(seed);
    let mut draw = || generator.following(kinds.iter().copied(), seeds.random());
    let found = (1..DRAWS).fold(draw(), |found, _| found.or_else(|_| draw()));
    found.map_err(|error| Error::Unsatisfiable(format!("no values fit the test: {error}")))
}
