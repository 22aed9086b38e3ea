//! The source of every random decision in a model.

#[cfg(feature = "arbitrary")]
mod bytes;
mod dice;
mod echo;
mod goal;
mod habits;
mod kept;
mod recent;
mod scalar;
mod script;
mod standard;
mod supply;

use std::any::Any;
use std::fmt::{self, Debug};
use std::hash::Hash;
use std::ops::{Bound, RangeBounds};

use quickcheck::Arbitrary;

#[cfg(feature = "arbitrary")]
pub(crate) use bytes::Bytes;
pub(crate) use dice::{Dice, Random};
pub(crate) use goal::Goal;
pub use goal::Obstacle;
pub(crate) use kept::Kept;
pub use scalar::Scalar;
pub(crate) use scalar::char_number;
pub(crate) use script::{Fit, Script};
pub(crate) use supply::Supply;

use crate::generator::Chooser;
use crate::kind::Kind;
use crate::record::{Role, Site};
use crate::unwind::impossible;
use crate::weights::Weights;
use crate::written::refusal_inside;
use crate::{Model, Var, fail};

/// How far past its minimum a list with no maximum length may grow.
const OPEN_LENGTH: usize = 32;
/// The longest list. Shrinking one takes over 100 bytes for each element.
const MAX_LIST: usize = 100_000_000;

/// Answers the questions that `init` and `args` functions ask.
///
/// During generation the answers are random, and recorded. During shrinking
/// they come from an edited record, so arguments shrink with no further code.
///
/// An empty range or collection means that the command is not possible now: the
/// function is abandoned by unwinding, and another command is tried. A `run`
/// condition says the same faster.
pub struct Draw {
    pub(crate) source: Source,
    /// For the models of [`command`](Self::command).
    pub(crate) weights: Weights,
}

pub(crate) enum Source {
    Dice(Dice),
    Script(Script),
    #[cfg(feature = "arbitrary")]
    Bytes(Bytes),
}

/// Asks whichever source is in use.
macro_rules! ask {
    ($draw:ident.$method:ident($($argument:expr),*)) => {
        match &mut $draw.source {
            Source::Dice(dice) => dice.$method($($argument),*),
            Source::Script(script) => script.$method($($argument),*),
            #[cfg(feature = "arbitrary")]
            Source::Bytes(bytes) if bytes.is_spent() => bytes.dice.$method($($argument),*),
            #[cfg(feature = "arbitrary")]
            Source::Bytes(bytes) => bytes.$method($($argument),*),
        }
    };
}
use ask;

impl Draw {
    pub(crate) fn new(source: Source, weights: &Weights) -> Self {
        Self {
            source,
            weights: weights.clone(),
        }
    }

    /// An integer, float or `char` in `range`. Shrinks toward zero, or the end
    /// nearest it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn range<T: Scalar>(&mut self, range: impl RangeBounds<T>) -> T {
        let (start, end) = (range.start_bound().cloned(), range.end_bound().cloned());
        T::draw(scalar::Request::new(self, Site::caller()), start, end)
    }

    /// One of `items`, in linear time. Shrinking keeps to the same item while it
    /// is there, and prefers small numbers, short strings and early variants.
    ///
    /// The order of the items has no effect, so a `HashMap` repeats from its
    /// seed. Equal items count as one.
    #[inline]
    #[track_caller]
    pub fn pick<I>(&mut self, items: I) -> I::Item
    where
        I: IntoIterator<IntoIter: Clone, Item: Hash>,
    {
        ask!(self.pick(Site::caller(), Role::Value, items.into_iter()))
    }

    /// An element of `slice`, in constant time. Shrinks toward the first.
    ///
    /// A seed repeats only if the order of the slice does: use
    /// [`pick`](Self::pick) on a `HashMap`, not a `Vec` collected from it.
    #[inline]
    #[track_caller]
    pub fn element<'a, T>(&mut self, slice: &'a [T]) -> &'a T {
        &slice[self.integer(Site::caller(), Role::Index, 0, slice.len() as i128 - 1) as usize]
    }

    /// Any value of a [`quickcheck::Arbitrary`] type, shrunk by `T::shrink`. Numbers, `bool`,
    /// `char`, `Duration`, `String` and `Vec<u8>` shrink as the other draws do.
    ///
    /// Integers are drawn as by [`range`](Self::range) over the whole type. So are floats, but
    /// for a few that are infinite or NaN. A `Duration` is under four months. Strings and
    /// collections hold up to 100 items, and most are short.
    #[inline]
    #[track_caller]
    pub fn any<T: Arbitrary>(&mut self) -> T {
        let mut value = None::<T>;
        let slot: &mut dyn Any = &mut value;
        // The usual ones are inlined, and the rest compiled once.
        macro_rules! inline {
            ($($integer:ty)*) => {
                $(if let Some(slot) = slot.downcast_mut::<Option<$integer>>() {
                    *slot = Some(self.range::<$integer>(..));
                } else)* {
                    self.fill_standard(slot);
                }
            };
        }
        inline!(u8 u32 u64 usize i32 i64);
        match value {
            Some(value) => value,
            None => ask!(self.arbitrary(Site::caller())),
        }
    }

    /// A [`Var`] that no other command of the sequence has made.
    #[track_caller]
    pub fn fresh(&mut self) -> Var {
        ask!(self.fresh(Site::caller()))
    }

    /// A command of another model, which obeys that model's `run`, `freq` and
    /// `valid`. Apply it with [`Model::next_state`].
    #[track_caller]
    pub fn command<Sub: Model>(&mut self, state: &Sub::State) -> Sub {
        #[cfg(feature = "arbitrary")]
        if self.unread().is_some() {
            return Bytes::nested(state, self);
        }
        let Source::Script(script) = &mut self.source else {
            return Chooser::nested(state, self).unwrap_or_else(|| impossible());
        };
        if let Some(supply) = &mut script.supply
            && let Some(command) = supply.take::<Sub>()
        {
            supply.refusal = (supply.refusal.take()).or_else(|| refusal_inside(&command, state));
            return command;
        }
        let weights = self.weights.nested::<Sub>();
        let enabled = |&kind: &usize| Sub::run(state, kind) && weights.freq::<Sub>(state, kind) > 0;
        let kinds = Sub::offered(state).filter(enabled);
        let kind = script.pick(Site::caller(), Role::Branch, kinds);
        script.nested.push(Kind::of::<Sub>(kind));
        let command = Sub::args(state, kind, self);
        if !command.valid(state) {
            impossible();
        }
        command
    }

    /// `true` or `false`. Shrinks toward `false`.
    #[inline]
    #[track_caller]
    pub fn bool(&mut self) -> bool {
        self.integer(Site::caller(), Role::Branch, 0, 1) == 1
    }

    /// `true` with the given probability. Shrinks toward `false`.
    ///
    /// # Panics
    ///
    /// If `probability` is not between 0 and 1.
    #[track_caller]
    pub fn chance(&mut self, probability: f64) -> bool {
        assert!(
            (0.0..=1.0).contains(&probability),
            "a probability lies between 0 and 1, and {probability} does not"
        );
        let yes = (probability * f64::from(u32::MAX)).ceil() as u32;
        self.weighted([(u32::MAX - yes, false), (yes, true)])
    }

    /// One of the `(weight, value)` pairs' values, as often as its weight says.
    /// A weight of 0 means never. Shrinks toward the first.
    #[track_caller]
    pub fn weighted<T, I>(&mut self, options: I) -> T
    where
        I: IntoIterator<Item = (u32, T), IntoIter: Clone>,
    {
        let mut options = options.into_iter();
        let weights = options.clone().map(|(weight, _)| weight);
        let index = ask!(self.weighted(Site::caller(), weights));
        options.nth(index).unwrap_or_else(|| impossible()).1
    }

    /// `None`, or `Some` of what `value` draws. Shrinks toward `None`.
    #[track_caller]
    pub fn option<T>(&mut self, value: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let mut value = Some(value);
        self.vec(0..=1, |draw| value.take().map(|value| value(draw)))
            .pop()?
    }

    /// A vector of what `element` draws. Shrinking can delete any element.
    ///
    /// With no upper bound, the length is at most 32 above the lower one. A bound of over
    /// 100 million [fails](crate::fail).
    #[track_caller]
    pub fn vec<T>(
        &mut self,
        length: impl RangeBounds<usize>,
        element: impl FnMut(&mut Self) -> T,
    ) -> Vec<T> {
        let (shortest, longest) = lengths(&length, OPEN_LENGTH).unwrap_or_else(|| impossible());
        if longest > MAX_LIST {
            fail(format_args!(
                "a list may have {longest} elements; the limit is {MAX_LIST}"
            ));
        }
        let count = ask!(self.open_list(Site::caller(), shortest, longest, false));
        self.elements(count, element)
    }

    /// A collection of up to 100 of what `element` draws, and mostly of a few. Shrinking can
    /// delete any element.
    #[track_caller]
    pub fn many<T, C: FromIterator<T>>(&mut self, element: impl FnMut(&mut Self) -> T) -> C {
        let count = ask!(self.open_list(Site::caller(), 0, kept::MAX_SIZE, true));
        self.nest(1);
        let elements = self.elements(count, element);
        self.nest(-1);
        elements.into_iter().collect()
    }

    fn nest(&mut self, change: isize) {
        if let Source::Dice(dice) = &mut self.source {
            dice.nesting = dice.nesting.saturating_add_signed(change);
        }
    }

    /// Draws the elements of the list just opened, and closes it.
    fn elements<T>(&mut self, count: usize, mut element: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let mut elements = Vec::with_capacity(count);
        for _ in 0..count {
            if let Source::Script(script) = &mut self.source {
                script.open_element();
            }
            elements.push(element(self));
        }
        ask!(self.close_list());
        elements
    }

    /// A string of `length` characters from `alphabet`, such as `'a'..='z'`.
    #[track_caller]
    pub fn string(
        &mut self,
        length: impl RangeBounds<usize>,
        alphabet: impl RangeBounds<char>,
    ) -> String {
        let alphabet = (alphabet.start_bound(), alphabet.end_bound());
        let characters = self.vec(length, |draw| draw.range::<char>(alphabet));
        characters.into_iter().collect()
    }

    /// Declares the command not possible now, as an empty range does.
    pub fn reject(&mut self) -> ! {
        impossible()
    }

    #[inline(always)]
    fn integer(&mut self, site: Site, role: Role, low: i128, high: i128) -> i128 {
        if low > high {
            impossible();
        }
        ask!(self.integer(site, role, low, high))
    }

    fn float(&mut self, site: Site, low: f64, high: f64) -> f64 {
        ask!(self.float(site, low, high))
    }

    #[inline(always)]
    pub(crate) fn dice(&mut self) -> &mut Dice {
        match &mut self.source {
            Source::Dice(dice) => dice,
            #[cfg(feature = "arbitrary")]
            Source::Bytes(bytes) => &mut bytes.dice,
            Source::Script(_) => unreachable!("only generation rolls dice"),
        }
    }

    /// A fuzzer's input, if there is one and some of it is left.
    #[cfg(feature = "arbitrary")]
    #[inline(always)]
    pub(crate) fn unread(&mut self) -> Option<&mut Bytes> {
        match &mut self.source {
            Source::Bytes(bytes) if !bytes.is_spent() => Some(bytes),
            _ => None,
        }
    }

    pub(crate) fn script(&mut self) -> &mut Script {
        match &mut self.source {
            Source::Script(script) => script,
            _ => unreachable!("only replay has a script"),
        }
    }
}

impl Debug for Draw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Draw").finish_non_exhaustive()
    }
}

/// The inclusive ends of a range of lengths, or `None` if it is empty. An open
/// range reaches `reach` past its start.
pub(crate) fn lengths(range: &impl RangeBounds<usize>, reach: usize) -> Option<(usize, usize)> {
    let shortest = match range.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(&start) => start.checked_add(1)?,
        Bound::Unbounded => 0,
    };
    let longest = match range.end_bound() {
        Bound::Included(&end) => end,
        Bound::Excluded(&end) => end.checked_sub(1)?,
        Bound::Unbounded => shortest.saturating_add(reach),
    };
    (shortest <= longest).then_some((shortest, longest))
}
