//! One interface to an inferred model and a network.

use std::collections::BTreeMap;
use std::path::Path;

use fugato_core::Commands;
use fugato_graph::Document;
use serde_json::json;

use crate::error::Error;
use crate::inferred::{Event, Inferred, Test};
use crate::log::Log;
use crate::network::{Action, Interleaving, Network};
use crate::suite::ListedTest;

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
        let tests: Items<'_, _> = match self {
            Self::Inferred(model) => {
                let tests: Items<'_, _> = match selection {
                    Selection::Random => Box::new(model.random(seed)),
                    Selection::Tour => Box::new(model.tour()?.into_iter()),
                    Selection::Predicted => Box::new(model.predicted()),
                };
                Box::new(tests.map(Test::listed))
            }
            Self::Network(network) => {
                let tests: Items<'_, _> = match selection {
                    Selection::Random => Box::new(network.random(seed)?),
                    Selection::Tour => Box::new(network.tour()?.into_iter()),
                    Selection::Predicted => Box::new(network.predicted()?),
                };
                Box::new(tests.map(Interleaving::listed))
            }
        };
        Ok(tests)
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
        let tests: Items<'_, _> = match self {
            Self::Inferred(model) => {
                let cases: Items<'_, _> = match selection {
                    Selection::Random => Box::new(model.concrete_random(seed)),
                    Selection::Tour => Box::new(model.concrete_tour(seed)?.into_iter().map(Ok)),
                    Selection::Predicted => Box::new(model.concrete_predicted(seed)),
                };
                Box::new(cases.map(|case| Ok(list_events(&case?))))
            }
            Self::Network(network) => {
                let cases: Items<'_, _> = match selection {
                    Selection::Random => Box::new(network.concrete_random(seed)?),
                    Selection::Tour => Box::new(network.concrete_tour(seed)?.into_iter().map(Ok)),
                    Selection::Predicted => Box::new(network.concrete_predicted(seed)?),
                };
                Box::new(cases.map(|case| Ok(list_actions(network, &case?))))
            }
        };
        Ok(tests)
    }
}

fn list_events(case: &Commands<Event>) -> ListedTest {
    let initial = json!(case.initial_state().values());
    ListedTest::new(case.iter().map(|event| event.listed(None)), Some(initial))
}

fn list_actions(network: &Network, case: &Commands<Action>) -> ListedTest {
    let values = |(name, _)| Some((name, case.initial_state().stage(name)?.values()));
    let initial = BTreeMap::from_iter(network.processes().filter_map(values));
    let events = case.iter().map(|it| it.event().listed(Some(it.process())));
    ListedTest::new(events, Some(json!(initial)))
}
