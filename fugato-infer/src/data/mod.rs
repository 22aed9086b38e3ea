//! Data invariants: what the states around an event have in common, and new states like them.

mod constraint;
mod disclosure;
mod domains;
mod draw;
mod form;
mod gaps;
mod invariant;
mod mine;
mod number;
mod term;
mod text;

pub(crate) use constraint::Constraint;
pub(crate) use domains::Domains;
pub(crate) use gaps::{Due, Gaps, Shown};
pub use invariant::Invariant;

use crate::Log;
use crate::machine::Machine;

/// All that a log's states show.
pub(crate) struct Findings {
    /// True of every state and every step.
    pub everywhere: Constraint,
    /// For the states before the first event of a trace.
    pub initial: Constraint,
    pub edges: Vec<Constraint>,
    pub domains: Domains,
    /// A file of version 1 does not tell.
    pub gaps: Option<Gaps>,
}

/// `paths` has, for each trace, the edge of each event.
pub(crate) fn infer(log: &Log, machine: &Machine, paths: &[Vec<u32>]) -> Findings {
    let mut findings = mine::infer(log, machine, paths);
    findings.spread(machine, false);
    findings
}
