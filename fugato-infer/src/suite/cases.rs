//! Gives tests their values.

use fugato_core::{Commands, Generator, Model};
use rand::{RngExt, SeedableRng};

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
type Case<C> = Result<Commands<C>, Error>;

/// The tests of a tour that have values, and other cases for the edges of the rest. `names`
/// has the edge of each kind of command.
pub(crate) fn tour_cases<'m, T, C: MachineCommand>(
    tour: &[T],
    concrete: fn(&T, u64) -> Case<C>,
    search: impl FnOnce(u64) -> Result<Search<'m, C>, Error>,
    names: &[String],
    seed: u64,
) -> Result<Vec<Commands<C>>, Error> {
    let mut seeds = RandomSource::seed_from_u64(seed);
    let concrete = |test| concrete(test, seeds.random()).ok();
    let mut cases = Vec::from_iter(tour.iter().filter_map(concrete));
    let missed = search(seeds.random())?.cover(&mut cases, names.len())?;
    if missed.is_empty() {
        return Ok(cases);
    }
    let edges = Vec::from_iter(missed.iter().take(LISTED).map(|&it| &*names[it])).join(", ");
    let cause = format!("no values were found that lead to the edges [{edges}]");
    Err(Error::Unsatisfiable(cause))
}

/// Skips the tests that have no values, and ends after an error.
pub(crate) fn those_with_values<T, C: Model>(
    mut tests: impl Iterator<Item = Result<T, Error>>,
    concrete: fn(&T, u64) -> Case<C>,
    seed: u64,
) -> impl Iterator<Item = Case<C>> {
    let mut seeds = RandomSource::seed_from_u64(seed);
    let cases = std::iter::from_fn(move || {
        let mut cause = None;
        for _ in 0..MAX_SKIPPED {
            match tests.next()?.map(|test| concrete(&test, seeds.random())) {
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
