//! Finds machines for the processes whose joint behaviour keeps the invariants.
//!
//! The smallest machines are tried first. If they break an invariant, vertices are told
//! apart by ever more of their past, and then merged back wherever the check allows.

use std::cell::Cell;

use super::joint::{JoinError, Wiring};
use super::verify::{Claim, Verifier};
use crate::log::Symbol;
use crate::machine::{Decision, Learner, Lookback, Machine};

/// The budget for refining, and again for merging, in units of about 25 ns.
const BUDGET: usize = 20_000_000;
const BUDGET_PER_EVENT: usize = 2000;
/// One check of all claims may take that many times over.
const CHECK_BUDGETS: usize = 4;

pub(super) struct Refiner<'a> {
    wiring: &'a Wiring,
    /// One for each process.
    learners: &'a [Learner],
    cost: Cell<usize>,
}

impl<'a> Refiner<'a> {
    pub fn new(wiring: &'a Wiring, learners: &'a [Learner]) -> Self {
        Self {
            wiring,
            learners,
            cost: Cell::new(0),
        }
    }
    fn traces(&self) -> impl Iterator<Item = &Vec<Symbol>> {
        self.learners.iter().flat_map(|learner| &learner.traces)
    }

    fn budget(&self) -> usize {
        BUDGET + BUDGET_PER_EVENT * self.traces().map(Vec::len).sum::<usize>()
    }

    /// The claims that were not shown to hold, up to `limit` of them.
    fn broken(
        &self,
        machines: &[Machine],
        claims: &[Claim],
        limit: usize,
    ) -> Result<Vec<Claim>, JoinError> {
        let mut cost = self.cost.get();
        let joint = self.wiring.join(&Vec::from_iter(machines), &mut cost);
        self.cost.set(cost);
        let joint = joint?;
        let mut verifier = Verifier::new(self.wiring, &joint, CHECK_BUDGETS * self.budget());
        let is_broken = |&claim: &Claim| verifier.holds(claim) != Some(true);
        let broken = Vec::from_iter(claims.iter().copied().filter(is_broken).take(limit));
        self.cost.set(cost + verifier.cost);
        Ok(broken)
    }

    /// Machines that break as few claims as could be arranged, and those claims. They are
    /// the given `machines`, or finer ones that know at least `history` events.
    pub fn refine(
        &self,
        mut machines: Vec<Machine>,
        claims: &[Claim],
        history: Option<usize>,
    ) -> (Vec<Machine>, Vec<Claim>) {
        let Ok(mut broken) = self.broken(&machines, claims, usize::MAX) else {
            return (machines, claims.to_vec());
        };
        let longest = self.traces().map(Vec::len).max().unwrap_or(0);
        let least = history.unwrap_or(0);
        let grow = |&size: &usize| Some(size + (size / 2).max(1)).filter(|&it| it <= 4 * longest);
        let mut best_lookback = None;
        for size in std::iter::successors(Some(0), grow) {
            if broken.is_empty() || self.cost.get() > self.budget() {
                break;
            }
            let lookback = Lookback {
                events: least.saturating_add(size / 2),
                types: 2 * size,
            };
            let finer = self.learners.iter().map(|it| it.unfolded(lookback));
            let Some(finer) = finer.collect::<Option<Vec<_>>>() else {
                break;
            };
            match self.broken(&finer, claims, usize::MAX) {
                Ok(fewer) if fewer.len() < broken.len() => {
                    (machines, broken, best_lookback) = (finer, fewer, Some(lookback));
                }
                Ok(_) | Err(JoinError::NoEnd) => {}
                Err(JoinError::TooManyStates) => break,
            }
        }
        if let (Some(lookback), None) = (best_lookback, history) {
            let kept = claims.iter().copied().filter(|it| !broken.contains(it));
            self.coarsen(&mut machines, lookback, kept.collect());
        }
        (machines, broken)
    }

    /// Merges the vertices of each machine for as long as the `kept` claims hold.
    fn coarsen(&self, machines: &mut [Machine], lookback: Lookback, mut kept: Vec<Claim>) {
        self.cost.set(0);
        for (process, learner) in self.learners.iter().enumerate() {
            let share = self.budget() / self.learners.len() * (process + 1);
            let mut trial = machines.to_vec();
            let merged = learner.merged_while(lookback, &mut |machine| {
                if self.cost.get() >= share {
                    return Decision::Stop;
                }
                trial[process] = machine();
                match self.broken(&trial, &kept, 1).as_deref() {
                    Ok([]) => return Decision::Keep,
                    // What one merge breaks, the next is likely to break too.
                    Ok([(culprit, ..), ..]) => kept.sort_by_key(|(first, ..)| first != culprit),
                    Err(_) => {}
                }
                Decision::Undo
            });
            if let Some(merged) = merged {
                machines[process] = merged;
            }
        }
    }
}
