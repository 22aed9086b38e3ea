//! The check on what `next_state` returns, for the derive's expansion.

use std::any::TypeId;
use std::cell::RefCell;
use std::fmt::Debug;
use std::marker::PhantomData;

use crate::hash::{StableMap, identity};
use crate::text::brief;
use crate::{Model, fail};

/// How often a kind may return another state without ever changing the state. A sound one
/// does so now and then, as a read of no bytes from a pipe does.
const SUSPICIOUS_CALLS: u32 = 200;

thread_local! {
    /// For each model and kind, its suspicious calls, or `None` once it has changed a state.
    static RECORDS: RefCell<StableMap<(TypeId, usize), Option<u32>>> = RefCell::default();
}

fn with_record<C: Model, T>(command: &C, visit: impl FnOnce(&mut Option<u32>) -> T) -> T {
    let key = (TypeId::of::<C>(), command.kind());
    RECORDS.with_borrow_mut(|records| visit(records.entry(key).or_insert(Some(0))))
}

/// Catches a `next_state` that returns a new state in place of changing the old
/// one. Types cannot tell, since `mem::take` returns a state too.
///
/// `O` is inferred from the later [`check`](Self::check), so it is known before
/// the call whether the state needs reading.
pub struct Watch<'a, C, O> {
    command: &'a C,
    before: Option<u64>,
    outcome: PhantomData<O>,
}

impl<'a, C: Model, O: Outcome> Watch<'a, C, O> {
    /// Notes the state before the call.
    #[inline(always)]
    pub fn new(command: &'a C, state: &C::State) -> Self {
        let matters = O::IS_STATE
            && size_of::<C::State>() > 0
            && with_record(command, |record| record.is_some());
        Self {
            command,
            before: if matters {
                Some(digest::<C>(state))
            } else {
                None
            },
            outcome: PhantomData,
        }
    }

    /// Takes what the call returned.
    #[inline(always)]
    pub fn result<R>(&self, result: R) -> Returned<C, R> {
        Returned(result, self.before.is_some(), PhantomData)
    }

    /// Fails if this kind keeps returning other states, and has never changed one.
    #[inline(always)]
    pub fn check(self, outcome: O, state: &C::State) {
        let Some(before) = self.before else {
            return;
        };
        let is_unchanged = digest::<C>(state) == before;
        let calls = with_record(self.command, |record| {
            let more = u32::from(outcome.differs_from(before));
            *record = record
                .filter(|_| is_unchanged)
                .map(|calls| calls.saturating_add(more));
            *record
        });
        if calls >= Some(SUSPICIOUS_CALLS) {
            dropped_state(self.command, state);
        }
    }
}

#[cold]
fn dropped_state(command: &dyn Debug, state: &dyn Debug) -> ! {
    fail(format_args!(
        "for {} it returned a new state, which is dropped, and left the state at {}, \
         as it does every time: \
         assign it, as in `|state, ..| *state = ..`, \
         or call it in a closure whose body ends with `;` if dropping is meant",
        brief(command),
        brief(state)
    ))
}

/// Not a clone, which would share whatever is behind an `Rc`.
fn digest<C: Model>(state: &C::State) -> u64 {
    C::__hash(state).map_or_else(|| identity(&format!("{state:?}")), |(hash, _)| hash)
}

/// What a [`Watch`] learns of a result.
pub trait Outcome {
    /// Whether the result has the state's type.
    const IS_STATE: bool;

    /// Whether it is a state with another digest.
    fn differs_from(self, digest: u64) -> bool;
}

/// The digest of a result that has the state's type.
pub struct IsState(u64);

impl Outcome for IsState {
    const IS_STATE: bool = true;

    #[inline]
    fn differs_from(self, digest: u64) -> bool {
        self.0 != digest
    }
}

/// Any other result, and what [`Returned`] dereferences to.
pub struct NotState;

impl Outcome for NotState {
    const IS_STATE: bool = false;

    #[inline]
    fn differs_from(self, _: u64) -> bool {
        false
    }
}

impl NotState {
    /// Itself.
    #[inline(always)]
    #[must_use]
    pub const fn outcome(&self) -> Self {
        Self
    }
}

/// The result of a `next_state`, told apart by type in the way of `MaybeHash`, and whether it
/// needs reading.
pub struct Returned<C, R>(R, bool, PhantomData<C>);

impl<C: Model> Returned<C, C::State> {
    /// Reads the returned state.
    #[inline]
    pub fn outcome(&self) -> IsState {
        IsState(if self.1 { digest::<C>(&self.0) } else { 0 })
    }
}

impl<C, R> std::ops::Deref for Returned<C, R> {
    type Target = NotState;

    #[inline(always)]
    fn deref(&self) -> &NotState {
        &NotState
    }
}
