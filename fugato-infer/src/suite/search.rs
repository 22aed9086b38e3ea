//! Finds paths together with their values.
//!
//! A rollout takes only edges that have values in its current state. That does not bring it
//! to an end, which may need a counter at 20 or every file closed. So a best-first search
//! follows, guided by the distance to the nearest goal edge plus that edge's shortfall.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap, VecDeque};
use std::sync::Arc;

use fugato_core::{Commands, Generator, Model};
use rand::{RngExt, SeedableRng};
use rustc_hash::FxHashSet;

use crate::error::Error;
use crate::machine::Machine;
use crate::random::RandomSource;

/// For each attempt in turn, how many nodes a search may visit without getting nearer.
const PATIENCE: [usize; 12] = [32, 32, 32, 32, 32, 32, 64, 64, 64, 128, 128, 256];
/// A search that keeps getting nearer may visit this many times more.
const MAX_VISITS_FACTOR: usize = 64;
/// The attempts after which a case that takes a new edge need not come to an end.
const COMPLETE_ATTEMPTS: usize = 3;
/// How often a path that was found is given values afresh.
const REDRAWS: usize = 4;

/// The commands of a model whose states follow a machine.
pub(crate) trait MachineCommand: Model {
    /// The kind of the command that takes an edge.
    fn kind_of(machine: &Machine, edge: usize) -> usize;

    /// How far a state is from allowing any values for a kind of command.
    fn shortfall(state: &Self::State, kind: usize) -> f64;
}

/// Draws a path from the start to an end.
type Sampler<'m> = Box<dyn Fn(&mut RandomSource) -> Vec<usize> + Send + Sync + 'm>;

pub(crate) struct Search<'m, C: Model> {
    machine: &'m Machine,
    sampler: Sampler<'m>,
    generator: Generator<C>,
    random: RandomSource,
    /// A tree, whose root is first.
    nodes: Vec<Node<C>>,
    end: Goal,
}

struct Node<C: Model> {
    vertex: usize,
    state: C::State,
    /// Its parent, and the command from there.
    origin: Option<(usize, C)>,
}

/// A set of edges, of which a search must take one.
#[derive(Clone)]
struct Goal {
    is_met_by: Arc<[bool]>,
    /// For each vertex, the nearest of them, and how many edges come before it.
    nearest: Arc<[Option<(usize, usize)>]>,
}

impl Goal {
    fn new(machine: &Machine, is_wanted: impl Fn(usize) -> bool) -> Self {
        let is_met_by = Vec::from_iter((0..machine.edges.len()).map(is_wanted));
        let (sources, mut nearest) = (machine.sources(), vec![None; machine.endings.len()]);
        let wanted = (0..is_met_by.len()).filter(|&edge| is_met_by[edge]);
        let mut queue = VecDeque::from_iter(wanted.map(|it| (machine.edges[it].from, it, 0)));
        while let Some((vertex, edge, distance)) = queue.pop_front() {
            if nearest[vertex].is_none() {
                nearest[vertex] = Some((edge, distance));
                queue.extend(sources[vertex].iter().map(|&it| (it, edge, distance + 1)));
            }
        }
        let (is_met_by, nearest) = (is_met_by.into(), nearest.into());
        Self { is_met_by, nearest }
    }
}

impl<'m, C: MachineCommand> Search<'m, C> {
    pub fn new(
        machine: &'m Machine,
        sampler: Sampler<'m>,
        generator: Generator<C>,
        seed: u64,
    ) -> Self {
        Self {
            end: Goal::new(machine, |edge| machine.is_final(machine.edges[edge].to)),
            random: RandomSource::seed_from_u64(seed),
            nodes: Vec::new(),
            sampler,
            machine,
            generator,
        }
    }

    pub fn random_path(&mut self) -> Vec<usize> {
        (self.sampler)(&mut self.random)
    }

    /// A whole trace. Where the data allow every edge, it follows the observed probabilities.
    pub fn random_trace(&mut self) -> Result<Commands<C>, Error> {
        for patience in PATIENCE {
            let path = self.random_path();
            let leaf = self.rollout(&path)?;
            if let Some(end) = backing_off(leaf).find_map(|it| self.finish(it, patience)) {
                return self.case(end);
            }
        }
        let cause = "no values were found that lead to the end of a trace";
        Err(Error::Unsatisfiable(cause.into()))
    }

    /// Adds cases until they take each of so many kinds. Returns the kinds that none takes.
    pub fn cover(
        &mut self,
        cases: &mut Vec<Commands<C>>,
        kinds: usize,
    ) -> Result<BTreeSet<usize>, Error> {
        let (machine, mut missing) = (self.machine, BTreeSet::from_iter(0..kinds));
        for command in cases.iter().flat_map(Commands::as_slice) {
            missing.remove(&command.kind());
        }
        for (attempt, patience) in PATIENCE.into_iter().enumerate() {
            for kind in missing.clone() {
                if !missing.contains(&kind) {
                    continue;
                }
                let goal = Goal::new(machine, |edge| C::kind_of(machine, edge) == kind);
                let path = (attempt > 0).then(|| self.random_path());
                let leaf = self.rollout(&path.unwrap_or_default())?;
                let found = backing_off(leaf).find_map(|it| self.reach(it, &goal, patience));
                let end = found.and_then(|it| self.finish(it, patience));
                if let Some(last) = end.or(found.filter(|_| attempt >= COMPLETE_ATTEMPTS)) {
                    let case = self.case(last)?;
                    for command in case.as_slice() {
                        missing.remove(&command.kind());
                    }
                    cases.push(case);
                }
            }
        }
        Ok(missing)
    }

    /// Starts a new tree and follows a path. Once an edge has no values, it takes random edges
    /// up to the same length. The tree is then a chain, and it returns the last node.
    fn rollout(&mut self, path: &[usize]) -> Result<usize, Error> {
        let start = self.generator.following([], self.random.random());
        let start =
            start.map_err(|_| Error::Unsatisfiable("no values fit the initial state".into()))?;
        self.nodes = vec![Node {
            vertex: 0,
            state: start.initial_state().clone(),
            origin: None,
        }];
        let mut leaf = 0;
        while let Some(next) = path.get(leaf).and_then(|&edge| self.step(leaf, edge)) {
            leaf = next;
        }
        while leaf < path.len()
            && self.random.random::<f64>() >= self.machine.endings[self.nodes[leaf].vertex]
            && let Some(next) = (self.exits(leaf).into_iter()).find_map(|it| self.step(leaf, it))
        {
            leaf = next;
        }
        Ok(leaf)
    }

    fn finish(&mut self, from: usize, patience: usize) -> Option<usize> {
        match self.machine.is_final(self.nodes[from].vertex) {
            true => Some(from),
            false => self.reach(from, &self.end.clone(), patience),
        }
    }

    /// Searches for an edge of the goal, and returns the node after it.
    fn reach(&mut self, from: usize, goal: &Goal, patience: usize) -> Option<usize> {
        let (known, mut seen) = (self.nodes.len(), FxHashSet::default());
        let mut frontier = BinaryHeap::from([(Reverse(0), 0, from)]);
        let (mut best, mut deadline) = (u64::MAX, patience);
        for visit in 0..MAX_VISITS_FACTOR * patience {
            let Some((.., node)) = frontier.pop().filter(|_| visit < deadline) else {
                break;
            };
            let mut exits = self.exits(node);
            exits.sort_by_key(|&edge| !goal.is_met_by[edge]);
            for edge in exits {
                if goal.is_met_by[edge] {
                    match self.step(node, edge) {
                        None => continue,
                        found => return found,
                    }
                }
                let Some((last, distance)) = goal.nearest[self.machine.edges[edge].to] else {
                    continue;
                };
                if let Some(next) = self.step(node, edge)
                    && seen.insert(C::key(&self.nodes[next].state))
                {
                    let shortfall =
                        C::shortfall(&self.nodes[next].state, C::kind_of(self.machine, last));
                    // Floats that are not negative have the order of their bits.
                    let score = (distance as f64 + shortfall).to_bits();
                    if score < best {
                        (best, deadline) = (score, visit + patience);
                    }
                    frontier.push((Reverse(score), self.random.random::<u32>(), next));
                }
            }
        }
        self.nodes.truncate(known);
        None
    }

    /// The edges from a node in a weighted shuffle: each comes first with its probability.
    fn exits(&mut self, node: usize) -> Vec<usize> {
        let mut exits = Vec::from_iter(self.machine.exits(self.nodes[node].vertex));
        exits.sort_by_cached_key(|&edge| {
            (self.random.random::<f64>().ln().abs() / self.machine.edges[edge].chance).to_bits()
        });
        exits
    }

    /// A new node, if the edge has values.
    fn step(&mut self, from: usize, edge: usize) -> Option<usize> {
        let generator = (self.generator.clone()).starting_from(self.nodes[from].state.clone());
        let kind = C::kind_of(self.machine, edge);
        let step = generator.following([kind], self.random.random()).ok()?;
        self.nodes.push(Node {
            vertex: self.machine.edges[edge].to,
            state: step.final_state().clone(),
            origin: Some((from, step.as_slice()[0].clone())),
        });
        Some(self.nodes.len() - 1)
    }

    fn case(&mut self, mut node: usize) -> Result<Commands<C>, Error> {
        let mut commands = Vec::new();
        while let Some((before, command)) = &self.nodes[node].origin {
            commands.push(command.clone());
            node = *before;
        }
        commands.reverse();
        // Values shrink only if they were drawn in one go.
        let kinds = commands.iter().map(C::kind);
        let seeds = (0..REDRAWS).map(|_| self.random.random());
        let mut redrawn = seeds.flat_map(|seed| self.generator.following(kinds.clone(), seed));
        match redrawn.next() {
            Some(case) => Ok(case),
            None => Commands::new(self.nodes[0].state.clone(), commands)
                .map_err(|error| Error::Unsatisfiable(error.to_string())),
        }
    }
}

/// The nodes of a chain to search from, halving each time, since the goal may be out of
/// reach from its end.
fn backing_off(leaf: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(leaf), |&node| (node > 0).then_some(node / 2))
}
