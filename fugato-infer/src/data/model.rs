//! The data half of an inferred model.

use super::constraint::Constraint;
use super::domains::Domains;
use super::gaps::Gaps;

/// All that a log's states show.
pub(crate) struct DataModel {
    /// True of every state and every step.
    pub everywhere: Constraint,
    /// For the states before the first event of a trace.
    pub initial: Constraint,
    pub edges: Vec<Constraint>,
    pub domains: Domains,
    pub gaps: Gaps,
}
