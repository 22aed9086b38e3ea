//! Rejects, at compile time, a `next_state` that returns a new state and leaves the old one.
//!
//! The derive writes `Returned::<State, _>::new(call).check(evidence)`. The type of the call's
//! result selects a `check` method, and only the one for a state asks that `evidence` be
//! [`ChangesState`]. None of this does anything at run time.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

/// Evidence that a `next_state` borrows the state mutably: either the function itself, or the
/// `Access` of a [`Tracked`] state.
#[diagnostic::on_unimplemented(
    message = "`next_state` returns a new state, which is dropped",
    label = "this leaves the state as it was",
    note = "assign the result, as in `|state, ..| *state = ..`",
    note = "if dropping it is meant, end a closure's body with `;`, as in `|state, ..| {{ ..; }}`"
)]
pub trait ChangesState<Signature> {}

macro_rules! functions_that_take_mut {
    ($first:ident $($field:ident)*) => {
        #[diagnostic::do_not_recommend]
        impl<'a, Function, State: ?Sized + 'a, Output, $($field),*>
            ChangesState<(&'a mut State, $($field),*)> for Function
        where
            Function: FnOnce(&'a mut State, $($field),*) -> Output,
        {
        }
        functions_that_take_mut!($($field)*);
    };
    () => {};
}

functions_that_take_mut!(A B C D E F G H I J K L M N O P Q);

/// A `&mut State` whose type records whether a closure borrows it mutably.
///
/// `Access` starts as the open type of an integer literal. A mutable borrow needs `DerefMut`,
/// which fixes it as `u8`. Otherwise it falls back to `i32`.
pub struct Tracked<'a, State, Access> {
    state: &'a mut State,
    access: PhantomData<Access>,
}

#[diagnostic::do_not_recommend]
impl ChangesState<()> for u8 {}

// With only one impl for integers, the bound itself would fix `Access` as `u8`.
#[diagnostic::do_not_recommend]
impl ChangesState<()> for u16 {}

impl<'a, State, Access> Tracked<'a, State, Access> {
    /// Wraps the state.
    #[inline(always)]
    pub fn new(state: &'a mut State, _: Access) -> Self {
        let access = PhantomData;
        Self { state, access }
    }
}

// The target is the reference, so that a method of `&mut State` itself is found too.
impl<'a, State, Access> Deref for Tracked<'a, State, Access> {
    type Target = &'a mut State;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.state
    }
}

impl<State> DerefMut for Tracked<'_, State, u8> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.state
    }
}

/// The type of a result. Where it has no `check` method, that of its `Deref` target is found.
pub struct Returned<State, Output>(NotUnit<State, Output>);
/// What [`Returned`] dereferences to.
pub struct NotUnit<State, Output>(PhantomData<fn(State, Output)>);
/// What [`NotUnit`] dereferences to.
pub struct NotState;

impl<State, Output> Returned<State, Output> {
    /// Drops the result.
    #[inline(always)]
    pub fn new(_: Output) -> Self {
        Self(NotUnit(PhantomData))
    }
}

impl<State> Returned<State, ()> {
    /// Accepts no result, even if the state is `()`. A call that never returns comes here too.
    #[inline(always)]
    pub fn check(&self, _: impl Sized) {}
}

impl<State> NotUnit<State, State> {
    /// Accepts a state only from a function that can change the old one.
    #[inline(always)]
    pub fn check<Signature>(&self, _: impl ChangesState<Signature>) {}
}

impl<State> NotUnit<State, Option<State>> {
    /// Accepts an optional state only from a function that can change the old one.
    #[inline(always)]
    pub fn check<Signature>(&self, _: impl ChangesState<Signature>) {}
}

impl NotState {
    /// Accepts any other result.
    #[inline(always)]
    pub fn check(&self, _: impl Sized) {}
}

impl<State, Output> Deref for Returned<State, Output> {
    type Target = NotUnit<State, Output>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<State, Output> Deref for NotUnit<State, Output> {
    type Target = NotState;

    #[inline(always)]
    fn deref(&self) -> &NotState {
        &NotState
    }
}
