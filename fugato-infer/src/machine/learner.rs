//! The ways to make a machine of some traces.

use super::automaton::Machine;
use super::merge::{Decide, Decision, Merger, Priority};
use super::monitor::Monitor;
use super::unfold::{Lookback, unfold};
use crate::log::{Log, Symbol};
use crate::temporal::Miner;

/// Makes machines of some traces. Their chances are not yet set, and they are `None` if they
/// would take too much memory.
pub(crate) struct Learner {
    pub traces: Vec<Vec<Symbol>>,
    types: usize,
    monitor: Monitor,
}

impl Learner {
    pub fn of(log: &Log) -> Self {
        Self::new(log.symbols(), log.types.len())
    }

    fn new(traces: Vec<Vec<Symbol>>, types: usize) -> Self {
        let monitor = Monitor::new(&Miner::of(&traces, types));
        Self {
            traces,
            types,
            monitor,
        }
    }

    fn merger(&self, lookback: Lookback) -> Option<Merger<'_>> {
        // Sorting makes the result independent of the order of the traces.
        let mut traces = Vec::from_iter(self.traces.iter().map(Vec::as_slice));
        traces.sort_unstable();
        let nodes = unfold(&traces, &self.monitor, lookback)?;
        Some(Merger::new(nodes, &self.monitor))
    }

    /// A deterministic machine whose vertices know this much of the past.
    pub fn unfolded(&self, lookback: Lookback) -> Option<Machine> {
        Some(self.merger(lookback)?.machine())
    }

    /// That machine, merged as far as the invariants and `decide` allow.
    pub fn merged_while(&self, lookback: Lookback, decide: &mut Decide<'_>) -> Option<Machine> {
        let mut merger = self.merger(lookback)?;
        merger.run(Priority::Busiest, decide);
        Some(merger.machine())
    }

    /// The smallest machine that was found.
    pub fn smallest(&self) -> Option<Machine> {
        let (forward, is_exhausted) = self.merged()?;
        if is_exhausted {
            return Some(forward);
        }
        // Some logs take fewer vertices to say what will happen than what has.
        let reversed = (self.traces.iter()).map(|it| it.iter().rev().copied().collect());
        Some(match Self::new(reversed.collect(), self.types).merged() {
            Some((backward, _)) if backward.endings.len() < forward.endings.len() => {
                backward.reversed()
            }
            _ => forward,
        })
    }

    /// The smallest machine of any order of merging, and whether the budget ran out.
    fn merged(&self) -> Option<(Machine, bool)> {
        let (mut machines, mut is_exhausted) = (Vec::new(), false);
        // No order is best on every log.
        for priority in [Priority::Busiest, Priority::Latest] {
            let mut merger = self.merger(Lookback::default())?;
            merger.run(priority, &mut |_| Decision::Keep);
            machines.push(merger.machine());
            is_exhausted = merger.is_exhausted;
            if is_exhausted {
                break;
            }
        }
        let smallest = (machines.into_iter()).min_by_key(|it| (it.endings.len(), it.edges.len()));
        Some((smallest?, is_exhausted))
    }
}
