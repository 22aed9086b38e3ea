//! The machines of a distributed system, and the joint machine that they make.

use std::fmt::{self, Debug};
use std::sync::{Arc, OnceLock};

use super::joint::{JoinError, Joint, Move, Wiring};
use super::verify::Claim;
use crate::digest::{TraceDigests, digest_of};
use crate::error::Error;
use crate::inferred::Inferred;

/// A machine for each process of a distributed system, inferred from a log with vector
/// clocks. Together they accept every trace. Cloning is cheap.
#[derive(Clone)]
pub struct Network(pub(super) Arc<Parts>);

pub(super) struct Parts {
    pub names: Vec<String>,
    pub processes: Vec<Inferred>,
    pub wiring: Wiring,
    pub unestablished: Vec<String>,
    /// The mined invariants between processes. A file of version 2 does not have them all.
    pub invariants: Option<Vec<String>>,
    /// Those of them that a new log must keep.
    pub orders: Vec<Claim>,
    pub seen: TraceDigests,
    pub joint: OnceLock<Result<Joint, JoinError>>,
}

impl Network {
    /// Each process's name and machine.
    pub fn processes(&self) -> impl ExactSizeIterator<Item = (&str, &Inferred)> {
        let names = self.0.names.iter().map(String::as_str);
        names.zip(&self.0.processes)
    }

    /// The most messages that a channel holds, in the check of the invariants and in tests.
    #[must_use]
    pub fn depth(&self) -> usize {
        self.0.wiring.depth
    }

    /// The mined invariants that some joint execution breaks, or that could not be checked.
    /// All others hold on every execution within the [`depth`](Self::depth).
    #[must_use]
    pub fn unestablished(&self) -> &[String] {
        &self.0.unestablished
    }

    /// Such as `"ack" (e3) of 1`.
    pub(super) fn edge_name(&self, Move { process, edge, .. }: Move) -> String {
        let edge = self.0.processes[process].edge(edge);
        format!("{edge:?} of {}", self.0.names[process])
    }

    /// The joint machine, which is built on first use.
    pub(super) fn joint(&self) -> Result<&Joint, Error> {
        let joint = self.0.joint.get_or_init(|| {
            let machines = Vec::from_iter(self.0.processes.iter().map(|it| &it.0.machine));
            let mut joint = self.0.wiring.join(&machines, &mut 0)?;
            for edge in &mut joint.machine.edges {
                let step = joint.moves[edge.symbol as usize];
                edge.chance = machines[step.process].edges[step.edge].chance;
            }
            // All end together about as seldom as the process that is least likely to.
            let endings = machines.iter().flat_map(|it| &it.endings).copied();
            let ending = endings.filter(|&it| it > 0.0).fold(1.0, f64::min).max(0.05);
            (joint.machine.endings.iter_mut()).for_each(|it| *it *= ending);
            Ok(joint)
        });
        joint.as_ref().map_err(|cause| {
            let cause = cause.describe(self.depth());
            Error::Model(format!("the machines give no tests: {cause}"))
        })
    }
}

/// A digest of each process's events, which is the same for all their interleavings.
pub(super) fn execution_digest<'a>(
    processes: impl Iterator<Item: Iterator<Item = &'a str>>,
) -> u32 {
    digest_of(processes.flat_map(|events| events.chain(["\n"])))
}

impl Debug for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Network ")?;
        f.debug_map().entries(self.processes()).finish()
    }
}
