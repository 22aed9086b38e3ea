//! Tests from communicating machines.

use std::collections::BTreeSet;
use std::fmt::{self, Debug};
use std::sync::Arc;

use fastrand::Rng;
use fugato_core::Commands;
use fugato_core::runner::chain;

use super::joint::{Joint, Move};
use super::pace::Pace;
use super::{Action, Network, digest};
use crate::machine::Machine;
use crate::suite::predict::Paths;
use crate::suite::search::Search;
use crate::suite::{covering, those_with_values, with_values};
use crate::{Error, Invariant};

/// An abstract test of a [`Network`]: a whole execution, in an order that the channels allow.
#[derive(Clone)]
pub struct Interleaving {
    network: Network,
    kinds: Vec<usize>,
    moves: Vec<Move>,
}

impl Interleaving {
    /// Each step's process and event, with the invariants of the state after it.
    pub fn steps(&self) -> impl ExactSizeIterator<Item = (&str, &str, &[Invariant])> {
        self.moves.iter().map(|step| {
            let edge = self.network.0.processes[step.process].edge(step.edge);
            (
                &*self.network.0.names[step.process],
                edge.event(),
                edge.constraints(),
            )
        })
    }

    /// This test as a case, with values that meet its constraints. It shrinks like any sequence.
    ///
    /// # Errors
    ///
    /// If no values were found.
    pub fn concrete(&self, seed: u64) -> Result<Commands<Action>, Error> {
        with_values(&self.network.generator()?, &self.kinds, seed)
    }

    fn digest(&self) -> u32 {
        let line = |process| {
            self.steps()
                .filter(move |it| it.0 == process)
                .map(|it| it.1)
        };
        digest(self.network.0.names.iter().map(line))
    }
}

impl Debug for Interleaving {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list()
            .entries(self.steps().map(|it| (it.0, it.1)))
            .finish()
    }
}

impl Network {
    fn interleaving(&self, joint: &Joint, machine: &Machine, path: &[usize]) -> Interleaving {
        let kinds = Vec::from_iter(path.iter().map(|&edge| machine.edges[edge].kind as usize));
        Interleaving {
            network: self.clone(),
            moves: kinds.iter().map(|&kind| joint.moves[kind]).collect(),
            kinds,
        }
    }

    fn search(&self, seed: u64) -> Result<Search<'_, Action>, Error> {
        let joint = self.joint()?;
        let pace = Pace::new(self, joint);
        let search = Search::new(&joint.machine, self.generator()?, seed);
        Ok(search.along(move |random| pace.path(random)))
    }

    /// Endless random executions, by each process's observed probabilities, and about as
    /// long as those of the log.
    ///
    /// # Errors
    ///
    /// As for [`generator`](Self::generator).
    pub fn random(&self, seed: u64) -> Result<impl Iterator<Item = Interleaving>, Error> {
        let (joint, mut random) = (self.joint()?, Rng::with_seed(seed));
        let pace = Pace::new(self, joint);
        Ok(std::iter::repeat_with(move || {
            self.interleaving(joint, &joint.machine, &pace.path(&mut random))
        }))
    }

    /// Endless random executions with values, as in
    /// [`Inferred::concrete_random`](crate::Inferred::concrete_random).
    ///
    /// # Errors
    ///
    /// As for [`generator`](Self::generator).
    pub fn concrete_random(
        &self,
        seed: u64,
    ) -> Result<impl Iterator<Item = Result<Commands<Action>, Error>>, Error> {
        let mut search = self.search(seed)?;
        Ok(std::iter::repeat_with(move || search.random_trace()))
    }

    /// Cases with values that take every edge: the tests of the [`tour`](Self::tour) for
    /// which there are values, and other executions for the edges of the rest.
    ///
    /// # Errors
    ///
    /// As for [`tour`](Self::tour), or if some edge was not reached with values that fit.
    pub fn concrete_tour(&self, seed: u64) -> Result<Vec<Commands<Action>>, Error> {
        let moves = &self.joint()?.moves;
        let tour = self.tour()?.into_iter().zip(0..);
        let mut cases =
            Vec::from_iter(tour.filter_map(|(test, index)| test.concrete(chain(seed, index)).ok()));
        let missed = self.search(seed)?.cover(&mut cases, moves.len())?;
        covering(cases, missed.into_iter().map(|it| self.title(moves[it])))
    }

    /// Executions that take every edge of every process. Each goes to the nearest new edge
    /// for as long as there is one.
    ///
    /// # Errors
    ///
    /// As for [`generator`](Self::generator), or if an edge needs deeper channels.
    pub fn tour(&self) -> Result<Vec<Interleaving>, Error> {
        let joint @ Joint { machine, moves } = self.joint()?;
        let (mut missing, mut tour, mut path) = (
            BTreeSet::from_iter(0..moves.len()),
            Vec::new(),
            Vec::<usize>::new(),
        );
        loop {
            let is_new = |&edge: &usize| missing.contains(&(machine.edges[edge].kind as usize));
            let end = |path: &[usize]| path.last().map_or(0, |&edge| machine.edges[edge].to);
            let known = path.len();
            if let Some(route) =
                machine.route(end(&path), |it| machine.exits(it).any(|it| is_new(&it)))
            {
                path.extend(route);
                path.extend(machine.exits(end(&path)).find(is_new));
            } else if path.is_empty() {
                break;
            } else {
                tour.push(self.interleaving(
                    joint,
                    machine,
                    &machine.finished(std::mem::take(&mut path)),
                ));
                continue;
            }
            path[known..]
                .iter()
                .for_each(|&it| _ = missing.remove(&(machine.edges[it].kind as usize)));
        }
        match missing.first().map(|&kind| moves[kind]) {
            Some(Move { process, edge, .. }) => Err(Error::Model(format!(
                "with channels of depth {}, no execution takes {:?} of process {}",
                self.depth(),
                self.0.processes[process].edge(edge),
                self.0.names[process]
            ))),
            None => Ok(tour),
        }
    }

    /// The executions that the machines allow and the logs did not have, shortest first,
    /// each in one of its interleavings.
    ///
    /// # Errors
    ///
    /// As for [`generator`](Self::generator), or if there are too many interleavings.
    pub fn predicted(&self) -> Result<impl Iterator<Item = Interleaving>, Error> {
        let joint @ Joint { machine, moves } = self.joint()?;
        let process = |kind: u32| moves[kind as usize].process;
        // A move that is passed over for one of a later process sleeps until its own has
        // moved. Taking it sooner would only be another order of the same execution.
        let next = |(vertex, asleep): &(usize, BTreeSet<u32>)| {
            let exits = &machine.edges[machine.exits(*vertex)];
            let awake = exits
                .iter()
                .filter(|edge| !asleep.contains(&edge.kind))
                .map(|edge| {
                    let passed = exits
                        .iter()
                        .map(|it| it.kind)
                        .filter(|&it| process(it) < process(edge.kind));
                    let still = asleep
                        .iter()
                        .copied()
                        .filter(|&it| process(it) != process(edge.kind));
                    (edge.kind, (edge.to, still.chain(passed).collect()))
                });
            awake.collect()
        };
        let (room, start) = (4 * self.0.wiring.room(), (0, BTreeSet::new()));
        let distinct = Machine::explore_within(room, start, next, |it| machine.is_final(it.0));
        let distinct = Arc::new(distinct.ok_or_else(|| {
            Error::Model(format!(
                "with channels of depth {} there are too many interleavings to predict from",
                self.depth()
            ))
        })?);
        let tests = Paths::new(Arc::clone(&distinct))
            .map(move |it| self.interleaving(joint, &distinct, &it));
        Ok(tests.filter(|test| !self.0.seen.contains(test.digest())))
    }

    /// The [predicted](Self::predicted) executions for which values are found. If the search
    /// for the next one is given up, the last item is an error.
    ///
    /// # Errors
    ///
    /// As for [`predicted`](Self::predicted).
    pub fn concrete_predicted(
        &self,
        seed: u64,
    ) -> Result<impl Iterator<Item = Result<Commands<Action>, Error>>, Error> {
        Ok(those_with_values(
            self.predicted()?.map(Ok),
            Interleaving::concrete,
            seed,
        ))
    }
}
