//! Finds the orders of a run's calls that explain their outputs.

use std::cell::RefCell;

use crate::execute::Span;
use crate::history::{Call, Checker, Linearizability, Specification};
use crate::system::Cause;
use crate::{Fault, Verdict};

/// The model as a specification. A state is a node of the interleavings and its
/// depth, so the model's own state needs no `Hash`.
struct ModelSpecification<'a> {
    follow: Follow<'a>,
    findings: RefCell<Findings>,
}

/// Given a node and the index of a command, the next node or why the command's output is refused
/// there. `None` if the command cannot come next.
type Follow<'a> = &'a dyn Fn(usize, usize) -> Option<Verdict<usize>>;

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

impl Specification for ModelSpecification<'_> {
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
        let fault = match (self.follow)(node, index)? {
            Ok(next) => return Some((next, depth + 1)),
            Err(fault) => fault,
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

/// The nodes that the calls from index `first` on may have ended in. If there is none, the
/// command whose output could not be explained, and why.
// `inline` keeps the search out of the build of a user who checks no races.
#[inline]
pub(super) fn judge(
    first: usize,
    spans: &[Span],
    follow: Follow<'_>,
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
    let calls = Vec::from_iter((first..spans.len()).map(call).chain([end]));
    let findings = RefCell::default();
    let checker = Checker::new(ModelSpecification { follow, findings });
    let gave_up = checker.check(&calls) == Linearizability::Unknown;
    let Findings { mut ends, deepest } = checker.specification().findings.take();
    // The checker may come to one end more than once.
    ends.sort_unstable();
    ends.dedup();
    match deepest {
        _ if gave_up => {
            let fault = Fault::unlocated(Cause::Inconclusive, "too many orders to check");
            Err((first, fault))
        }
        Some(Refusal { index, fault, .. }) if ends.is_empty() => Err((index, fault)),
        _ => Ok(ends),
    }
}
