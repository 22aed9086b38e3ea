//! Finds the orders of a run's calls that explain their outputs.

use std::cell::RefCell;

use super::plan::Plan;
use crate::execute::Span;
use crate::history::{Call, Checker, Linearizability, Specification};
use crate::system::Cause;
use crate::{Fault, Model, Verdict};

/// The model as a specification. A state is a node of the interleavings and its
/// depth, so the model's own state needs no `Hash`.
struct ModelSpecification<'a, C: Model, F> {
    plan: &'a Plan<C>,
    explains: F,
    findings: &'a RefCell<Findings>,
}

#[derive(Default)]
struct Findings {
    /// The nodes at which whole orders ended.
    ends: Vec<usize>,
    /// The refusal that came latest in its order.
    deepest: Option<Refusal>,
}

/// An output that a postcondition refused, after `depth` calls of an order.
struct Refusal {
    depth: usize,
    index: usize,
    fault: Fault,
}

impl<C: Model, F: Fn(usize, &C::State, &C::State) -> Verdict> Specification
    for ModelSpecification<'_, C, F>
{
    type State = (usize, usize);
    /// The index of a command, or `None` for the end of the run.
    type Operation = Option<usize>;

    fn init(&self) -> (usize, usize) {
        (0, 0)
    }

    fn step(
        &self,
        &(node, depth): &(usize, usize),
        operation: &Option<usize>,
    ) -> Option<(usize, usize)> {
        let Some(index) = *operation else {
            // Refusing the end makes the checker go on to every other order.
            self.findings.borrow_mut().ends.push(node);
            return None;
        };
        let nodes = &self.plan.interleavings.nodes;
        let &(_, next) = nodes[node]
            .next
            .iter()
            .find(|&&(command, _)| command == index)?;
        let Err(fault) = (self.explains)(index, &nodes[node].state, &nodes[next].state) else {
            return Some((next, depth + 1));
        };
        let deepest = &mut self.findings.borrow_mut().deepest;
        if deepest.as_ref().is_none_or(|deepest| deepest.depth < depth) {
            *deepest = Some(Refusal {
                depth,
                index,
                fault,
            });
        }
        None
    }
}

/// The nodes that the run may have ended in. If there is none, the
/// command whose output could not be explained, and why.
pub(super) fn judge<C: Model>(
    plan: &Plan<C>,
    spans: &[Span],
    explains: impl Fn(usize, &C::State, &C::State) -> Verdict,
) -> Result<Vec<usize>, (usize, Fault)> {
    let call = |index: usize| Call {
        operation: Some(index),
        start: spans[index].start.unwrap_or(0),
        end: spans[index].end,
    };
    let end = Call {
        operation: None,
        start: u64::MAX - 1,
        end: Some(u64::MAX - 1),
    };
    let calls = Vec::from_iter((plan.parallel.start..spans.len()).map(call).chain([end]));
    let findings = RefCell::default();
    let specification = ModelSpecification {
        plan,
        explains,
        findings: &findings,
    };
    let gave_up = matches!(
        Checker::new(specification).check(&calls),
        Linearizability::Unknown
    );
    let Findings { mut ends, deepest } = findings.into_inner();
    // The checker may come to one end more than once.
    ends.sort_unstable();
    ends.dedup();
    match deepest {
        _ if gave_up => {
            let fault = Fault::unlocated(Cause::Inconclusive, "too many orders to check");
            Err((plan.parallel.start, fault))
        }
        Some(Refusal { index, fault, .. }) if ends.is_empty() => Err((index, fault)),
        _ => Ok(ends),
    }
}
