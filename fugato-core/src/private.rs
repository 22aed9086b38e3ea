//! What the derive's expansion and the `fugato` crate need. Not public API.

use std::any::type_name;
use std::fmt::Debug;
use std::marker::PhantomData;
use std::ops::RangeBounds;

use quickcheck::Arbitrary;

use crate::error::brief;
use crate::hash::identity;
pub use crate::shrink::{Interleavings, Node, interleavings, parallel_part};
pub use crate::unwind::panic_message;
use crate::{Draw, Model, Scalar, Var, fail};

/// Calls a closure with its arguments in view, so that their types are inferred.
#[inline(always)]
pub fn call<A, R>(arguments: A, closure: impl FnOnce(A) -> R) -> R {
    closure(arguments)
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
        let matters = O::IS_STATE && size_of::<C::State>() > 0;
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
        Returned(result, PhantomData)
    }

    /// Fails if another state was returned and this one is unchanged.
    #[inline(always)]
    pub fn check(self, outcome: O, state: &C::State) {
        if let Some(before) = self.before
            && outcome.differs_from(before)
            && digest::<C>(state) == before
        {
            dropped_state(self.command, state);
        }
    }
}

#[cold]
fn dropped_state(command: &dyn Debug, state: &dyn Debug) -> ! {
    fail(format_args!(
        "for {} it returned a new state, which is dropped, and left the state at {}: \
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

/// The result of a `next_state`, told apart by type in the way of [`MaybeHash`].
pub struct Returned<C, R>(R, PhantomData<C>);

impl<C: Model> Returned<C, C::State> {
    /// Reads the returned state.
    #[inline]
    pub fn outcome(&self) -> IsState {
        let has_data = size_of::<C::State>() > 0;
        IsState(if has_data { digest::<C>(&self.0) } else { 0 })
    }
}

impl<C, R> std::ops::Deref for Returned<C, R> {
    type Target = NotState;

    #[inline(always)]
    fn deref(&self) -> &NotState {
        &NotState
    }
}

/// Stands for code that the derive has reported as a mistake.
pub fn stub<T>() -> T {
    unreachable!("a stub comes with a compile error")
}

/// Answers a call of `Model::args` with a kind that no variant has.
#[cold]
#[track_caller]
pub fn no_such_kind(kind: usize) -> ! {
    panic!("this model has no kind {kind}")
}

/// The initial state of a model that has no `init`.
#[diagnostic::on_unimplemented(
    message = "no initial state of type `{Self}`",
    label = "this model has no `init`",
    note = "add `#[model(init = |draw| ..)]` to the enum, or implement `Default` for `{Self}`"
)]
pub trait Init {
    /// Makes the state.
    fn default() -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Default> Init for T {
    #[inline]
    fn default() -> T {
        Default::default()
    }
}

/// The generator of a field that has no `args`.
#[diagnostic::on_unimplemented(
    message = "no generator for a field of type `{Self}`",
    label = "this field has no `args`",
    note = "add `#[model(args = |state, draw| ..)]` to the field or its variant, or implement `quickcheck::Arbitrary` for `{Self}`"
)]
pub trait Field {
    /// Draws the field.
    #[track_caller]
    fn draw(draw: &mut Draw) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Arbitrary> Field for T {
    #[inline]
    fn draw(draw: &mut Draw) -> T {
        // The derive refuses these too, but it cannot see through an alias.
        if std::mem::needs_drop::<T>() && type_name::<T>().contains("std::path::PathBuf") {
            fail("a `PathBuf` field needs `args`: arbitrary paths leave the test's folder");
        }
        draw.any()
    }
}

#[diagnostic::do_not_recommend]
impl Field for Var {
    #[inline]
    fn draw(draw: &mut Draw) -> Self {
        draw.fresh()
    }
}

/// Marks a value used as it is.
pub struct Constant;
/// Marks a function to call.
pub struct Function;
/// Marks a function to call with no arguments.
pub struct Constructor;

/// An `init` whose syntax does not show whether it is a state or a function.
#[diagnostic::on_unimplemented(
    message = "`init` must be a `{State}`, a `fn() -> {State}` or a `fn(&mut Draw) -> {State}`",
    label = "this is a `{Self}`",
    note = "to pass arguments or convert the result, write `init = |draw| ..`"
)]
pub trait Start<State, Marker> {
    /// Makes the state.
    fn start(self, draw: &mut Draw) -> State;
}

#[diagnostic::do_not_recommend]
impl<State> Start<State, Constant> for State {
    #[inline]
    fn start(self, _: &mut Draw) -> State {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<State, F: FnOnce() -> State> Start<State, Constructor> for F {
    #[inline]
    fn start(self, _: &mut Draw) -> State {
        self()
    }
}

#[diagnostic::do_not_recommend]
impl<State, F: FnOnce(&mut Draw) -> State> Start<State, Function> for F {
    #[inline]
    fn start(self, draw: &mut Draw) -> State {
        self(draw)
    }
}

/// A `freq` whose syntax does not show whether it is a number or a function.
#[diagnostic::on_unimplemented(
    message = "`freq` must be an integer or a `fn(&State) -> u32`",
    label = "this is a `{Self}`"
)]
pub trait Freq<State, Marker> {
    /// The frequency in this state.
    fn freq(self, state: &State) -> u32;
}

macro_rules! constant_freqs {
    ($($integer:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<State> Freq<State, Constant> for $integer {
            #[inline]
            fn freq(self, _: &State) -> u32 {
                let freq = u32::try_from(i128::try_from(self).unwrap_or(-1));
                freq.unwrap_or_else(|_| fail(format_args!("{self} does not fit a `u32`")))
            }
        }
    )*};
}

constant_freqs!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

#[diagnostic::do_not_recommend]
impl<State, F: FnOnce(&State) -> u32> Freq<State, Function> for F {
    #[inline]
    fn freq(self, state: &State) -> u32 {
        self(state)
    }
}

/// A field's `args` whose syntax does not show whether it is a range or a
/// function.
#[diagnostic::on_unimplemented(
    message = "`args` must be a range of `{T}` or a `fn(&State, &mut Draw) -> {T}`",
    label = "this is a `{Self}`",
    note = "a range gives an integer, a float or a `char`; a function can call `draw.vec`, `draw.string` or `draw.option`"
)]
pub trait Args<State, T, Marker> {
    /// Draws the field.
    #[track_caller]
    fn args(self, state: &State, draw: &mut Draw) -> T;
}

#[diagnostic::do_not_recommend]
impl<State, T: Scalar, R: RangeBounds<T>> Args<State, T, Constant> for R {
    #[inline]
    fn args(self, _: &State, draw: &mut Draw) -> T {
        draw.range(self)
    }
}

#[diagnostic::do_not_recommend]
impl<State, T, F: FnOnce(&State, &mut Draw) -> T> Args<State, T, Function> for F {
    #[inline]
    fn args(self, state: &State, draw: &mut Draw) -> T {
        self(state, draw)
    }
}

/// Adds a word to a running hash that is the same in every run.
#[must_use]
pub fn chain(hash: u64, word: u64) -> u64 {
    crate::hash::chain(hash, word)
}

/// Hashes a state if its type is `Hash`, with no bound that says so: an inherent
/// method is found first, and where its bound fails, that of the `Deref` target.
pub struct MaybeHash<'a, T>(pub &'a T);

impl<T: std::hash::Hash> MaybeHash<'_, T> {
    /// The hash and size.
    #[must_use]
    pub fn measure(&self) -> Option<(u64, usize)> {
        Some(crate::hash::measured(self.0))
    }
}

/// What [`MaybeHash`] dereferences to.
pub struct NoHash;

impl NoHash {
    /// Nothing.
    #[must_use]
    pub const fn measure(&self) -> Option<(u64, usize)> {
        None
    }
}

impl<T> std::ops::Deref for MaybeHash<'_, T> {
    type Target = NoHash;

    fn deref(&self) -> &NoHash {
        &NoHash
    }
}

/// A type's name without module paths.
#[must_use]
pub fn short_name<T>() -> String {
    let parts = type_name::<T>().split_inclusive(['<', ' ', '(', '[', '&']);
    parts
        .map(|part| part.rsplit("::").next().unwrap_or(part))
        .collect()
}

/// What it takes to write a command of any model as Rust.
pub struct Erased<'a> {
    /// The command.
    pub value: &'a dyn Debug,
    /// The short name of its type.
    pub type_name: String,
    /// Its kind.
    pub kind: usize,
    /// The model's `FIELD_TYPES`.
    pub field_types: &'static [(usize, usize, &'static str)],
}

impl<'a> Erased<'a> {
    /// Describes a command.
    pub fn of<C: Model>(command: &'a C) -> Self {
        Self {
            value: command,
            type_name: short_name::<C>(),
            kind: command.kind(),
            field_types: C::FIELD_TYPES,
        }
    }
}

/// Writes a command as Rust.
pub type Spell<'a> = &'a dyn Fn(Erased<'_>) -> String;
