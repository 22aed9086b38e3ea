//! What the derive's expansion needs. Not public API.

use std::any::type_name;
use std::ops::RangeBounds;

use quickcheck::Arbitrary;

use crate::choice::Var;
use crate::draw::{Draw, Scalar};
pub use crate::model::{Declared, FieldTexts, Mention, Variant};
pub use crate::probe::{Maybe, Probe};
pub use crate::returned::{Returned, Tracked};
use crate::unwind::fail;

/// Calls a closure with its arguments in view, so that their types are inferred.
#[inline(always)]
pub fn call<A, R>(arguments: A, closure: impl FnOnce(A) -> R) -> R {
    closure(arguments)
}

/// Draws the parts of a tuple or array as a list of one, so that the whole may repeat an earlier one.
#[track_caller]
pub fn together<T>(draw: &mut Draw, parts: impl FnMut(&mut Draw) -> T) -> T {
    draw.vec(1..=1, parts).swap_remove(0)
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
