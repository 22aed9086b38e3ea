//! Finds machines for the processes whose joint behaviour keeps the invariants.
//!
//! The smallest machines are tried first. If they break an invariant, vertices are told
//! apart by ever more of their past, and then merged back wherever the check allows.

use std::cell::Cell;

use super::joint::{Obstacle, Wiring};
use super::verify::{Claim, Verifier};
use crate::log::TypeId;
use crate::machine::{Machine, Memory, Sample};

/// The work for refining and again for merging, in about 25 ns: this much, and this much
/// more for each event.
const EFFORT: (usize, usize) = (20_000_000, 2000);
/// One check of all claims may take that many times over.
const CHECK_BUDGETS: usize = 4;

pub(super) struct Refiner<'a> {
    pub wiring: &'a Wiring,
    /// For each process, its traces and its number of types.
    pub samples: &'a [Sample],
    pub effort: Cell<usize>,
}

impl Refiner<'_> {
    fn traces(&self) -> impl Iterator<Item = &Vec<TypeId>> {
        self.samples.iter().flat_map(|sample| &sample.traces)
    }

    fn budget(&self) -> usize {
        EFFORT.0 + EFFORT.1 * self.traces().map(Vec::len).sum::<usize>()
    }

    /// The claims that were not shown to hold, or with `is_quick`, the first of them.
    pub fn broken(
        &self,
        machines: &[Machine],
        claims: &[Claim],
        is_quick: bool,
    ) -> Result<Vec<Claim>, Obstacle> {
        let mut effort = self.effort.get();
        let joint = self.wiring.join(&Vec::from_iter(machines), &mut effort);
        self.effort.set(effort);
        let joint = joint?;
        let mut verifier = Verifier::new(self.wiring, &joint, CHECK_BUDGETS * self.budget());
        let broken = claims
            .iter()
            .copied()
            .filter(|&claim| verifier.holds(claim) != Some(true));
        let broken = broken.take(if is_quick { 1 } else { usize::MAX }).collect();
        self.effort.set(effort + verifier.effort);
        Ok(broken)
    }

    /// Machines that break as few claims as could be arranged, and those claims. They are
    /// `first`, or finer ones that know at least `history` events.
    pub fn refine(
        &self,
        first: Vec<Machine>,
        broken: Vec<Claim>,
        claims: &[Claim],
        history: Option<usize>,
    ) -> (Vec<Machine>, Vec<Claim>) {
        let budget = self.budget();
        let longest = self.traces().map(Vec::len).max().unwrap_or(0);
        let least = history.unwrap_or(0);
        let grow = |&size: &usize| Some(size + (size / 2).max(1)).filter(|&it| it <= 4 * longest);
        let mut best = (first, broken, None);
        for size in std::iter::successors(Some(0), grow) {
            if best.1.is_empty() || self.effort.get() > budget {
                break;
            }
            let memory = Memory {
                events: least.saturating_add(size / 2),
                types: 2 * size,
            };
            let machines = self.samples.iter().map(|it| it.unfolded(memory));
            let Some(machines) = machines.collect::<Option<Vec<_>>>() else {
                break;
            };
            match self.broken(&machines, claims, false) {
                Ok(broken) if broken.len() < best.1.len() => {
                    best = (machines, broken, Some(memory))
                }
                Ok(_) => {}
                Err(Obstacle::NoEnd) => {}
                Err(Obstacle::TooManyStates) => break,
            }
        }
        let (mut machines, broken, Some(memory)) = best else {
            return (best.0, best.1);
        };
        if history.is_none() {
            self.effort.set(0);
            let mut kept = Vec::from_iter(claims.iter().copied().filter(|it| !broken.contains(it)));
            for (process, sample) in self.samples.iter().enumerate() {
                let share = budget / self.samples.len() * (process + 1);
                let mut trial = machines.clone();
                let merged = sample.merged_while(memory, &mut |machine| {
                    (self.effort.get() < share).then_some(())?;
                    trial[process] = machine();
                    let broken = self.broken(&trial, &kept, true);
                    // What one merge breaks, the next is likely to break too.
                    if let Ok([culprit]) = broken.as_deref() {
                        kept.sort_by_key(|claim| claim.0 != culprit.0);
                    }
                    Some(broken.is_ok_and(|broken| broken.is_empty()))
                });
                machines[process] = merged.unwrap_or_else(|| machines[process].clone());
            }
        }
        (machines, broken)
    }
}
