//! One interface to an inferred model and a network.

use std::path::Path;

use fugato_graph::Document;

use crate::error::Error;
use crate::inferred::{Inferred, Traces};
use crate::log::Log;
use crate::network::{Executions, Network};
use crate::suite::{
    ListedTest, TestSource, random_cases, random_tests, those_with_values, tour_cases,
};

/// An [`Inferred`] model or a [`Network`], for a program that takes a file of either.
///
/// ```
/// use fugato_infer::{AnyModel, Format, Inferred, Selection};
///
/// let log = Format::new().read_str("open\nclose")?;
/// let model = AnyModel::from_document(&Inferred::new(&log)?.to_document())?;
/// model.check(&log)?;
/// for test in model.tests(Selection::Tour, 1)? {
///     assert_eq!(test.events[1].event, "close");
/// }
/// # Ok::<(), fugato_infer::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum AnyModel {
    /// One machine.
    Inferred(Inferred),
    /// Communicating machines.
    Network(Network),
}

/// Which tests of an [`AnyModel`] to list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Selection {
    /// Endless random ones, by the observed probabilities.
    Random,
    /// Some that together take every edge.
    Tour,
    /// Those that the logs did not have, shortest first.
    Predicted,
}

type Items<'m, T> = Box<dyn Iterator<Item = T> + 'm>;

impl AnyModel {
    /// Reads a file that either was saved to.
    ///
    /// # Errors
    ///
    /// As for [`Document::read`] and [`from_document`](Self::from_document).
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::from_document(&Document::read(path)?)
    }

    /// Reads whichever a document holds.
    ///
    /// # Errors
    ///
    /// As for [`Inferred::from_document`] or [`Network::from_document`].
    pub fn from_document(document: &Document) -> Result<Self, Error> {
        match Network::is_in(document) {
            true => Network::from_document(document).map(Self::Network),
            false => Inferred::from_document(document).map(Self::Inferred),
        }
    }

    /// Checks that the model allows every trace of a log, and every state in them.
    ///
    /// # Errors
    ///
    /// As for [`Inferred::check`] or [`Network::check`].
    pub fn check(&self, log: &Log) -> Result<(), Error> {
        match self {
            Self::Inferred(model) => model.check(log),
            Self::Network(network) => network.check(log),
        }
    }

    /// Like [`check`](Self::check), for the order of events alone.
    ///
    /// # Errors
    ///
    /// With the first line that departs from the model.
    pub fn check_order(&self, log: &Log) -> Result<(), Error> {
        match self {
            Self::Inferred(model) => model.check_order(log),
            Self::Network(network) => network.check_order(log),
        }
    }

    /// Lists the tests of `random`, `tour` or `predicted`. Only the first needs the seed.
    ///
    /// # Errors
    ///
    /// As for those methods of [`Inferred`] or [`Network`].
    pub fn tests(
        &self,
        selection: Selection,
        seed: u64,
    ) -> Result<impl Iterator<Item = ListedTest>, Error> {
        match self {
            Self::Inferred(model) => list(Traces(model), selection, seed),
            Self::Network(network) => list(Executions::of(network)?, selection, seed),
        }
    }

    /// Lists the tests of `concrete_random`, `concrete_tour` or `concrete_predicted`.
    ///
    /// # Errors
    ///
    /// As for those methods of [`Inferred`] or [`Network`].
    pub fn concrete_tests(
        &self,
        selection: Selection,
        seed: u64,
    ) -> Result<impl Iterator<Item = Result<ListedTest, Error>>, Error> {
        match self {
            Self::Inferred(model) => list_concrete(Traces(model), selection, seed),
            Self::Network(network) => list_concrete(Executions::of(network)?, selection, seed),
        }
    }
}

fn list<'m, S: TestSource<'m>>(
    source: S,
    selection: Selection,
    seed: u64,
) -> Result<Items<'m, ListedTest>, Error> {
    let tests: Items<'m, _> = match selection {
        Selection::Random => Box::new(random_tests(source, seed)),
        Selection::Tour => Box::new(source.tour()?.into_iter()),
        Selection::Predicted => Box::new(source.predicted()?),
    };
    Ok(Box::new(tests.map(|test| ListedTest {
        events: S::listed(&test),
        initial: None,
    })))
}

fn list_concrete<'m, S: TestSource<'m>>(
    source: S,
    selection: Selection,
    seed: u64,
) -> Result<Items<'m, Result<ListedTest, Error>>, Error> {
    let cases: Items<'m, _> = match selection {
        Selection::Random => Box::new(random_cases(source, seed)),
        Selection::Tour => Box::new(tour_cases(source, seed)?.into_iter().map(Ok)),
        Selection::Predicted => Box::new(those_with_values::<S>(source.feasible()?, seed)),
    };
    Ok(Box::new(cases.map(move |it| Ok(source.listed_case(&it?)))))
}
