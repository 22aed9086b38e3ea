//! Finds paths together with their values.
//!
//! A walk takes only edges that have values where it stands. That does not bring it to an
//! end, which may need a counter at 20 or every file closed. So it then searches best first,
//! by how far the nearest way out is, in edges and in what its invariants miss by.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap, VecDeque};
use std::sync::Arc;

use fastrand::Rng;
use fugato_core::{Commands, Generator, Model};
use rustc_hash::FxHashSet;

use crate::Error;
use crate::machine::Machine;

/// For each try in turn, how many places a search may visit without getting nearer.
const PATIENCE: [usize; 12] = [32, 32, 32, 32, 32, 32, 64, 64, 64, 128, 128, 256];
/// A search that keeps getting nearer may visit this many times more.
const PERSISTENCE: usize = 64;
/// The tries after which a case that takes a new edge need not come to an end.
const FUSSY_TRIES: usize = 3;
/// How often a path that was found is given values afresh.
const REDRAWS: usize = 4;

/// The commands of a model whose states follow a machine.
pub(crate) trait Mapped: Model {
    fn kind_of(machine: &Machine, edge: usize) -> usize;

    /// How far the values of a state are from letting a kind have any.
    fn gap(state: &Self::State, kind: usize) -> f64;
}

/// Draws a path from the start to an end.
type Paths<'m> = Box<dyn Fn(&mut Rng) -> Vec<usize> + Send + Sync + 'm>;

pub(crate) struct Search<'m, C: Model> {
    machine: &'m Machine,
    paths: Paths<'m>,
    generator: Generator<C>,
    random: Rng,
    /// A tree, whose root is first.
    places: Vec<Place<C>>,
    end: Goal,
}

struct Place<C: Model> {
    vertex: usize,
    state: C::State,
    /// The place before it, and the command from there.
    origin: Option<(usize, C)>,
}

/// Some edges, of which any will do.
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

impl<'m, C: Mapped> Search<'m, C> {
    pub fn new(machine: &'m Machine, generator: Generator<C>, seed: u64) -> Self {
        Self {
            end: Goal::new(machine, |edge| machine.is_final(machine.edges[edge].to)),
            random: Rng::with_seed(seed),
            places: Vec::new(),
            paths: Box::new(|random| machine.random_path(random)),
            machine,
            generator,
        }
    }

    /// Walks along these paths in place of the machine's own random ones.
    pub fn along(self, paths: impl Fn(&mut Rng) -> Vec<usize> + Send + Sync + 'm) -> Self {
        let paths = Box::new(paths);
        Self { paths, ..self }
    }

    /// A whole trace. Where the data allow every edge, it follows the observed probabilities.
    pub fn random_trace(&mut self) -> Result<Commands<C>, Error> {
        for patience in PATIENCE {
            let path = (self.paths)(&mut self.random);
            let tip = self.wander(&path)?;
            if let Some(end) = backing_off(tip).find_map(|it| self.finish(it, patience)) {
                return self.case(end);
            }
        }
        Err(Error::Unsatisfiable(
            "no values were found that lead to the end of a trace".into(),
        ))
    }

    /// Adds cases until they take each of so many kinds. Returns the kinds that none takes.
    pub fn cover(
        &mut self,
        cases: &mut Vec<Commands<C>>,
        kinds: usize,
    ) -> Result<BTreeSet<usize>, Error> {
        let (machine, mut missing) = (self.machine, BTreeSet::from_iter(0..kinds));
        (cases.iter().flat_map(Commands::as_slice)).for_each(|it| _ = missing.remove(&it.kind()));
        for (tries, patience) in PATIENCE.into_iter().enumerate() {
            for kind in missing.clone() {
                if !missing.contains(&kind) {
                    continue;
                }
                let goal = Goal::new(machine, |edge| C::kind_of(machine, edge) == kind);
                let path = (tries > 0).then(|| (self.paths)(&mut self.random));
                let tip = self.wander(&path.unwrap_or_default())?;
                let found = backing_off(tip).find_map(|it| self.reach(it, &goal, patience));
                let end = found.and_then(|it| self.finish(it, patience));
                if let Some(last) = end.or(found.filter(|_| tries >= FUSSY_TRIES)) {
                    let case = self.case(last)?;
                    (case.as_slice().iter()).for_each(|it| _ = missing.remove(&it.kind()));
                    cases.push(case);
                }
            }
        }
        Ok(missing)
    }

    /// Starts afresh, and follows a path. From where that has no values, it takes other edges
    /// for as long. The places then form one line, and it returns the last.
    fn wander(&mut self, path: &[usize]) -> Result<usize, Error> {
        let start = self.generator.following([], self.random.u64(..));
        let start =
            start.map_err(|_| Error::Unsatisfiable("no values fit the initial state".into()))?;
        self.places = vec![Place {
            vertex: 0,
            state: start.initial_state().clone(),
            origin: None,
        }];
        let mut tip = 0;
        while let Some(next) = path.get(tip).and_then(|&edge| self.step(tip, edge)) {
            tip = next;
        }
        while tip < path.len()
            && self.random.f64() >= self.machine.endings[self.places[tip].vertex]
            && let Some(next) = self
                .exits(tip)
                .into_iter()
                .find_map(|it| self.step(tip, it))
        {
            tip = next;
        }
        Ok(tip)
    }

    fn finish(&mut self, from: usize, patience: usize) -> Option<usize> {
        match self.machine.is_final(self.places[from].vertex) {
            true => Some(from),
            false => self.reach(from, &self.end.clone(), patience),
        }
    }

    /// The place after an edge of the goal.
    fn reach(&mut self, from: usize, goal: &Goal, patience: usize) -> Option<usize> {
        let (known, mut seen) = (self.places.len(), FxHashSet::default());
        let mut frontier = BinaryHeap::from([(Reverse(0), 0, from)]);
        let (mut best, mut deadline) = (u64::MAX, patience);
        for visit in 0..PERSISTENCE * patience {
            let Some((.., place)) = frontier.pop().filter(|_| visit < deadline) else {
                break;
            };
            let mut exits = self.exits(place);
            exits.sort_by_key(|&edge| !goal.is_met_by[edge]);
            for edge in exits {
                if goal.is_met_by[edge] {
                    match self.step(place, edge) {
                        None => continue,
                        found => return found,
                    }
                }
                if let Some((last, distance)) = goal.nearest[self.machine.edges[edge].to]
                    && let Some(next) = self.step(place, edge)
                    && seen.insert(C::key(&self.places[next].state))
                {
                    let gap = C::gap(&self.places[next].state, C::kind_of(self.machine, last));
                    // Floats that are not negative have the order of their bits.
                    let score = (distance as f64 + gap).to_bits();
                    if score < best {
                        (best, deadline) = (score, visit + patience);
                    }
                    frontier.push((Reverse(score), self.random.u32(..), next));
                }
            }
        }
        self.places.truncate(known);
        None
    }

    /// The edges from a place, in an order in which each is first with its probability.
    fn exits(&mut self, place: usize) -> Vec<usize> {
        let mut exits = Vec::from_iter(self.machine.exits(self.places[place].vertex));
        exits.sort_by_cached_key(|&edge| {
            (self.random.f64().ln().abs() / self.machine.edges[edge].chance).to_bits()
        });
        exits
    }

    /// A new place, if the edge has values.
    fn step(&mut self, from: usize, edge: usize) -> Option<usize> {
        let generator = (self.generator.clone()).starting_from(self.places[from].state.clone());
        let kind = C::kind_of(self.machine, edge);
        let step = generator.following([kind], self.random.u64(..)).ok()?;
        self.places.push(Place {
            vertex: self.machine.edges[edge].to,
            state: step.final_state().clone(),
            origin: Some((from, step.as_slice()[0].clone())),
        });
        Some(self.places.len() - 1)
    }

    fn case(&mut self, mut place: usize) -> Result<Commands<C>, Error> {
        let mut commands = Vec::new();
        while let Some((before, command)) = &self.places[place].origin {
            commands.push(command.clone());
            place = *before;
        }
        commands.reverse();
        // Values shrink only if they were drawn in one go.
        let redraw = |_| {
            (self.generator)
                .following(commands.iter().map(C::kind), self.random.u64(..))
                .ok()
        };
        match (0..REDRAWS).find_map(redraw) {
            Some(case) => Ok(case),
            None => Commands::new(self.places[0].state.clone(), commands)
                .map_err(|error| Error::Unsatisfiable(error.to_string())),
        }
    }
}

/// The places of a line to search from. Its end may be past the last chance.
fn backing_off(tip: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(tip), |&place| (place > 0).then_some(place / 2))
}
