//! Random executions that are as long as those of the log.
//!
//! Processes seldom choose to end at the same moment. So each chooses by its own
//! probabilities, and from then on rests at its final vertices unless the others need it.

use rand::{RngExt, SeedableRng};

use super::joint::{Effect, Joint};
use super::model::Network;
use crate::machine::{MAX_RANDOM_LENGTH, Machine};
use crate::random::RandomSource;

/// How many lengths are drawn to learn what a long one is.
const SAMPLES: usize = 64;

pub(super) struct ExecutionSampler<'n> {
    joint: &'n Joint,
    machines: Vec<&'n Machine>,
    effects: &'n [Vec<Effect>],
    /// For each joint state, the fewest moves to an end.
    distances: Vec<usize>,
    /// Past this length an execution goes straight to an end, which chance may never reach.
    limit: usize,
}

impl<'n> ExecutionSampler<'n> {
    pub fn new(network: &'n Network, joint: &'n Joint) -> Self {
        let mut sampler = Self {
            joint,
            machines: network.0.processes.iter().map(|it| &it.0.machine).collect(),
            effects: &network.0.wiring.effects,
            distances: joint.machine.distances_to_end(),
            limit: 0,
        };
        let (mut random, mut longest) = (RandomSource::seed_from_u64(0), 0);
        for _ in 0..SAMPLES {
            if 2 * longest < MAX_RANDOM_LENGTH {
                longest = longest.max(sampler.length(&mut random));
            }
        }
        sampler.limit = MAX_RANDOM_LENGTH.min(2 * longest);
        sampler
    }

    /// A length whose mean is that of the log's traces.
    fn length(&self, random: &mut RandomSource) -> usize {
        let lengths = self.machines.iter().map(|it| it.random_path(random).len());
        lengths.sum()
    }

    /// Edges of the joint machine, from its start to an end.
    pub fn path(&self, random: &mut RandomSource) -> Vec<usize> {
        let Joint { machine, moves } = self.joint;
        let step = |edge: usize| moves[machine.edges[edge].symbol as usize];
        let (mut path, mut state) = (Vec::new(), 0);
        let mut vertices = vec![0; self.machines.len()];
        let mut done = Vec::from_iter(
            self.machines
                .iter()
                .map(|it| random.random::<f64>() < it.endings[0]),
        );
        let (usual, mut is_lockstep) = (self.length(random), false);
        while path.len() < self.limit {
            // Processes that move in lockstep would all go on until the last one chose to end.
            if is_lockstep && path.len() >= usual {
                done.fill(true);
            }
            let rests = |it: usize| done[it] && self.machines[it].is_final(vertices[it]);
            let is_active = |edge: usize| !rests(step(edge).process);
            if machine.is_final(state) && !machine.exits(state).any(is_active) {
                break;
            }
            let exits = machine.exits(state).filter(|&edge| {
                is_active(edge)
                    || self.is_receipt(step(edge).process, step(edge).edge)
                    || self.distances[machine.edges[edge].to] < self.distances[state]
            });
            let Some(edge) = machine.choose(exits, 0.0, random) else {
                break;
            };
            let process = step(edge).process;
            let own = self.machines[process];
            // A resting process that had to move shows lockstep, unless it can only receive.
            is_lockstep |= rests(process)
                && (own.exits(vertices[process])).any(|it| !self.is_receipt(process, it));
            vertices[process] = own.edges[step(edge).edge].to;
            done[process] |= random.random::<f64>() < own.endings[vertices[process]];
            state = machine.edges[edge].to;
            path.push(edge);
        }
        machine.finished(path)
    }

    fn is_receipt(&self, process: usize, edge: usize) -> bool {
        let symbol = self.machines[process].edges[edge].symbol;
        matches!(self.effects[process][symbol as usize], Effect::Receive(..))
    }
}
