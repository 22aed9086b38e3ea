//! What the checker needs to know about the object.

use std::hash::Hash;

/// How an object behaves when its operations run one at a time.
///
/// The provided methods are hints, which only make a check faster. Their defaults
/// are always right; a hint that breaks its contract can cause a wrong `No`.
pub trait Specification {
    /// The object's state. Equal states must allow the same futures, and the
    /// more states are equal, the faster the check.
    type State: Clone + Hash + Eq;
    /// A call together with its output, or with none if the outcome is unknown.
    type Operation;

    /// The state before any call.
    fn init(&self) -> Self::State;

    /// The state after `operation`, or `None` if the operation, with its output,
    /// is not legal in `state`. Must give equal results for equal arguments.
    fn step(&self, state: &Self::State, operation: &Self::Operation) -> Option<Self::State>;

    /// Whether `operation` leaves unchanged *every* state in which it is legal,
    /// as a read or a failed compare-and-swap does. A write of the value that
    /// happens to be there does not qualify. The default is `false`.
    fn is_read_only(&self, operation: &Self::Operation) -> bool {
        let _ = operation;
        false
    }

    /// Whether [`step`](Self::step) treats `a` and `b` alike in every state, for
    /// which `a == b` is enough. Asked only about calls with an unknown outcome.
    /// The default is `false`.
    fn interchangeable(&self, a: &Self::Operation, b: &Self::Operation) -> bool {
        let _ = (a, b);
        false
    }

    /// Whether the read-only operation `read` might be legal in `state`, or after
    /// further operations of which none [`resets`](Self::resets) the object. If
    /// those can only append, say, then `state` must be a prefix of what was read.
    ///
    /// Answer `false` only if it is impossible. The default is `true`.
    fn can_reach(&self, state: &Self::State, read: &Self::Operation) -> bool {
        let _ = (state, read);
        true
    }

    /// The state that `operation` leaves whenever it is legal, if that does not
    /// depend on the state before. It matters only to
    /// [`can_reach`](Self::can_reach). The default is `None`.
    fn resets(&self, operation: &Self::Operation) -> Option<Self::State> {
        let _ = operation;
        None
    }
}
