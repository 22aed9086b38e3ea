//! Finds the invariants of a log.

use super::{Constraint, Domains, Findings};
use crate::Log;

pub(crate) fn infer(_: &Log, _: &[Vec<u32>], edge_count: usize) -> Findings {
    Findings {
        everywhere: Vec::new(),
        initial: Constraint::default(),
        edges: vec![Constraint::default(); edge_count],
        domains: Domains::default(),
    }
}
