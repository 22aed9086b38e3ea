//! The ways to make a machine of some traces.

use super::Machine;
use super::merge::{Merger, Priority, Veto};
use super::monitor::Monitor;
use super::unfold::{Memory, unfold};
use crate::Log;
use crate::log::TypeId;
use crate::temporal::Miner;

/// Some traces, with their invariants. Its machines are not yet weighed, and are `None` if
/// there is too much to remember.
pub(crate) struct Sample {
    pub traces: Vec<Vec<TypeId>>,
    types: usize,
    monitor: Monitor,
}

impl Sample {
    pub fn of(log: &Log) -> Self {
        Self::new(log.kinds(), log.types.len())
    }

    fn new(traces: Vec<Vec<TypeId>>, types: usize) -> Self {
        let monitor = Monitor::new(&Miner::of(&traces, types));
        Self {
            traces,
            types,
            monitor,
        }
    }

    fn merger(&self, memory: Memory) -> Option<Merger<'_>> {
        // So that the order of the log's traces breaks no tie.
        let mut traces = Vec::from_iter(self.traces.iter().map(Vec::as_slice));
        traces.sort_unstable();
        Some(Merger::new(
            unfold(&traces, &self.monitor, memory)?,
            &self.monitor,
        ))
    }

    /// A deterministic machine whose vertices know this much of the past.
    pub fn unfolded(&self, memory: Memory) -> Option<Machine> {
        Some(self.merger(memory)?.machine())
    }

    /// That machine, merged as far as the invariants and `veto` allow.
    pub fn merged_while(&self, memory: Memory, veto: &mut Veto<'_>) -> Option<Machine> {
        let mut merger = self.merger(memory)?;
        merger.run(Priority::Busiest, veto);
        Some(merger.machine())
    }

    /// The smallest machine that was found.
    pub fn smallest(&self) -> Option<Machine> {
        let (forward, was_hard) = self.merged()?;
        // Some logs take fewer vertices to say what will happen than what has.
        let reversed = self
            .traces
            .iter()
            .map(|it| it.iter().rev().copied().collect());
        let backward = (!was_hard).then(|| Self::new(reversed.collect(), self.types).merged());
        let backward = backward.flatten().map(|(backward, _)| backward);
        let backward = backward.filter(|it| it.endings.len() < forward.endings.len());
        Some(backward.map_or(forward, |backward| backward.reversed()))
    }

    /// Also says whether merging ran out of effort.
    fn merged(&self) -> Option<(Machine, bool)> {
        let (mut machines, mut was_hard) = (Vec::new(), false);
        // No order is best on every log.
        for priority in [Priority::Busiest, Priority::Latest] {
            let mut merger = self.merger(Memory::default())?;
            merger.run(priority, &mut |_| Some(true));
            machines.push(merger.machine());
            was_hard = merger.is_exhausted;
            if was_hard {
                break;
            }
        }
        let smallest = (machines.into_iter()).min_by_key(|it| (it.endings.len(), it.edges.len()));
        Some((smallest?, was_hard))
    }
}
