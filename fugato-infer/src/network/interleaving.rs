//! Tests from communicating machines.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Debug};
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
    Case, ListedEvent, ListedTest, MachineCommand, Paths, Search, TestSource, random_cases,
    random_tests, those_with_values, tour_cases, with_values,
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

/// A network that has a joint machine, as a source of tests.
#[derive(Clone, Copy)]
pub(crate) struct Executions<'n> {
    network: &'n Network,
    joint: &'n Joint,
}

impl<'n> Executions<'n> {
    pub fn of(network: &'n Network) -> Result<Self, Error> {
        let joint = network.joint()?;
        Ok(Self { network, joint })
    }

    /// The test of a path of the joint machine, or of another with the same symbols.
    fn along(self, machine: &Machine, path: &[usize]) -> Interleaving {
        let kinds = Vec::from_iter(path.iter().map(|&edge| Action::kind_of(machine, edge)));
        Interleaving {
            network: self.network.clone(),
            moves: kinds.iter().map(|&kind| self.joint.moves[kind]).collect(),
            kinds,
        }
    }
}

impl<'n> TestSource<'n> for Executions<'n> {
    type Command = Action;
    type Test = Interleaving;

    fn search(self, seed: u64) -> Search<'n, Action> {
        let sampler = ExecutionSampler::new(self.network, self.joint);
        let sampler = Box::new(move |random: &mut _| sampler.path(random));
        let generator = self.network.unchecked_generator();
        Search::new(&self.joint.machine, sampler, generator, seed)
    }

    fn edge_names(self) -> Vec<String> {
        let moves = self.joint.moves.iter();
        moves.map(|&it| self.network.edge_name(it)).collect()
    }

    fn test(self, path: Vec<usize>) -> Interleaving {
        self.along(&self.joint.machine, &path)
    }

    fn concrete(test: &Interleaving, seed: u64) -> Case<Action> {
        test.concrete(seed)
    }

    fn tour(self) -> Result<Vec<Interleaving>, Error> {
        self.network.tour()
    }

    fn predicted(self) -> Result<impl Iterator<Item = Interleaving> + 'n, Error> {
        self.network.predicted()
    }

    fn listed(test: &Interleaving) -> Vec<ListedEvent> {
        let listed = |(it, event, constraints)| ListedEvent::new(Some(it), event, constraints);
        test.steps().map(listed).collect()
    }

    fn listed_case(self, case: &Commands<Action>) -> ListedTest {
        let values = |(name, _)| Some((name, case.initial_state().stage(name)?.values()));
        let initial = BTreeMap::from_iter(self.network.processes().filter_map(values));
        ListedTest {
            events: Vec::from_iter(case.iter().map(|it| it.event().listed(Some(it.process())))),
            initial: Some(serde_json::json!(initial)),
        }
    }
}

impl Network {
    /// Endless random executions, by each process's observed probabilities, and about as
    /// long as those of the log.
    ///
    /// # Errors
    ///
    /// As for [`generator`](Self::generator).
    pub fn random(&self, seed: u64) -> Result<impl Iterator<Item = Interleaving>, Error> {
        Ok(random_tests(Executions::of(self)?, seed))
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
        Ok(random_cases(Executions::of(self)?, seed))
    }

    /// Cases with values that take every edge: the tests of the [`tour`](Self::tour) for
    /// which there are values, and other executions for the edges of the rest.
    ///
    /// # Errors
    ///
    /// As for [`tour`](Self::tour), or if some edge was not reached with values that fit.
    pub fn concrete_tour(&self, seed: u64) -> Result<Vec<Commands<Action>>, Error> {
        tour_cases(Executions::of(self)?, seed)
    }

    /// Executions that take every edge of every process. Each goes to the nearest new edge
    /// for as long as there is one.
    ///
    /// # Errors
    ///
    /// As for [`generator`](Self::generator), or if an edge needs deeper channels.
    pub fn tour(&self) -> Result<Vec<Interleaving>, Error> {
        let source = Executions::of(self)?;
        let Joint { machine, moves } = source.joint;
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
                None => tour.push(source.test(machine.finished(std::mem::take(&mut path)))),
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
        let source = Executions::of(self)?;
        let Joint { machine, moves } = source.joint;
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
        let tests = Paths::new(Arc::clone(&distinct)).map(move |it| source.along(&distinct, &it));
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
        Ok(those_with_values::<Executions<'_>>(tests, seed))
    }
}
