//! Tests from communicating machines.

use std::collections::BTreeSet;
use std::fmt::{self, Debug};
use std::iter::repeat_with;
use std::mem::take;
use std::sync::Arc;

use fugato_core::Commands;

use super::action::Action;
use super::joint::{Joint, Move};
use super::model::{Network, execution_digest};
use super::sampler::ExecutionSampler;
use crate::data::Invariant;
use crate::error::Error;
use crate::log::Symbol;
use crate::machine::{Edge, Machine};
use crate::suite::{
    ListedEvent, ListedTest, MachineCommand, Paths, Search, those_with_values, tour_cases,
    with_values,
};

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
            let process = &*self.network.0.names[step.process];
            (process, edge.event(), edge.constraints())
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

    pub(crate) fn listed(self) -> ListedTest {
        let listed = |(it, event, constraints)| ListedEvent::new(Some(it), event, constraints);
        ListedTest::new(self.steps().map(listed), None)
    }

    fn digest(&self) -> u32 {
        let events_of = |name| {
            let own = self.steps().filter(move |&(process, ..)| process == name);
            own.map(|(_, event, _)| event)
        };
        execution_digest(self.network.0.names.iter().map(events_of))
    }
}

impl Debug for Interleaving {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let steps = self.steps().map(|(process, event, _)| (process, event));
        f.debug_list().entries(steps).finish()
    }
}

impl Network {
    fn search(&self, seed: u64) -> Result<Search<'_, Action>, Error> {
        let (joint, generator) = (self.joint()?, self.generator()?);
        let sampler = ExecutionSampler::new(self, joint);
        let sampler = Box::new(move |random: &mut _| sampler.path(random));
        Ok(Search::new(&joint.machine, sampler, generator, seed))
    }

    /// The test of a path of the joint machine, or of another whose symbols are its `moves`.
    fn test(&self, machine: &Machine, moves: &[Move], path: &[usize]) -> Interleaving {
        let kinds = Vec::from_iter(path.iter().map(|&edge| Action::kind_of(machine, edge)));
        Interleaving {
            network: self.clone(),
            moves: kinds.iter().map(|&kind| moves[kind]).collect(),
            kinds,
        }
    }

    /// Endless random executions, by each process's observed probabilities, and about as
    /// long as those of the log.
    ///
    /// # Errors
    ///
    /// As for [`generator`](Self::generator).
    pub fn random(&self, seed: u64) -> Result<impl Iterator<Item = Interleaving>, Error> {
        let (Joint { machine, moves }, mut search) = (self.joint()?, self.search(seed)?);
        let paths = repeat_with(move || search.random_path());
        Ok(paths.map(|path| self.test(machine, moves, &path)))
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
        Ok(repeat_with(move || search.random_trace()))
    }

    /// Cases with values that take every edge: the tests of the [`tour`](Self::tour) for
    /// which there are values, and other executions for the edges of the rest.
    ///
    /// # Errors
    ///
    /// As for [`tour`](Self::tour), or if some edge was not reached with values that fit.
    pub fn concrete_tour(&self, seed: u64) -> Result<Vec<Commands<Action>>, Error> {
        let names = Vec::from_iter(self.joint()?.moves.iter().map(|&it| self.edge_name(it)));
        let search = |seed| self.search(seed);
        tour_cases(&self.tour()?, Interleaving::concrete, search, &names, seed)
    }

    /// Executions that take every edge of every process. Each goes to the nearest new edge
    /// for as long as there is one.
    ///
    /// # Errors
    ///
    /// As for [`generator`](Self::generator), or if an edge needs deeper channels.
    pub fn tour(&self) -> Result<Vec<Interleaving>, Error> {
        let Joint { machine, moves } = self.joint()?;
        let mut missing = BTreeSet::from_iter(0..moves.len());
        let (mut tour, mut path) = (Vec::new(), Vec::new());
        loop {
            let is_new = |&edge: &usize| missing.contains(&Action::kind_of(machine, edge));
            let new_exit = |vertex| machine.exits(vertex).find(is_new);
            let known = path.len();
            match machine.route(machine.end_of(&path), |it| new_exit(it).is_some()) {
                Some(route) => {
                    path.extend(route);
                    path.extend(new_exit(machine.end_of(&path)));
                    for &edge in &path[known..] {
                        missing.remove(&Action::kind_of(machine, edge));
                    }
                }
                None if path.is_empty() => break,
                None => tour.push(self.test(machine, moves, &machine.finished(take(&mut path)))),
            }
        }
        let Some(Move { process, edge, .. }) = missing.first().map(|&kind| moves[kind]) else {
            return Ok(tour);
        };
        let (depth, name) = (self.depth(), &self.0.names[process]);
        let edge = self.0.processes[process].edge(edge);
        Err(Error::Model(format!(
            "with channels of depth {depth}, no execution takes {edge:?} of process {name}"
        )))
    }

    /// The executions that the machines allow and the logs did not have, shortest first,
    /// each in one of its interleavings.
    ///
    /// # Errors
    ///
    /// As for [`generator`](Self::generator), or if there are too many interleavings.
    pub fn predicted(&self) -> Result<impl Iterator<Item = Interleaving>, Error> {
        let Joint { machine, moves } = self.joint()?;
        let process = |symbol: Symbol| moves[symbol as usize].process;
        // These are sleep sets. A move that is passed over for one of a later process sleeps
        // until its own process has moved, since it would only reorder the same execution.
        let next = |(vertex, asleep): &(usize, BTreeSet<Symbol>)| {
            let exits = &machine.edges[machine.exits(*vertex)];
            let successor = |edge: &Edge| {
                let mover = process(edge.symbol);
                let passed = (exits.iter().map(|it| it.symbol)).filter(|&it| process(it) < mover);
                let still = asleep.iter().copied().filter(|&it| process(it) != mover);
                (edge.symbol, (edge.to, still.chain(passed).collect()))
            };
            let awake = exits.iter().filter(|edge| !asleep.contains(&edge.symbol));
            awake.map(successor).collect()
        };
        let (limit, start) = (4 * self.0.wiring.max_states(), (0, BTreeSet::new()));
        let distinct = Machine::explore_within(limit, start, next, |(it, _)| machine.is_final(*it));
        let distinct = Arc::new(distinct.ok_or_else(|| {
            Error::Model(format!(
                "with channels of depth {} there are too many interleavings to predict from",
                self.depth()
            ))
        })?);
        let tests =
            Paths::new(Arc::clone(&distinct)).map(move |it| self.test(&distinct, moves, &it));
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
        let tests = self.predicted()?.map(Ok);
        Ok(those_with_values(tests, Interleaving::concrete, seed))
    }
}
