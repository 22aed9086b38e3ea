//! The origin of every random decision in a model.

use std::fmt::{self, Debug};
use std::hash::Hash;
use std::ops::{Bound, RangeBounds};

use super::random_source::RandomSource;
use super::replay_source::ReplaySource;
use super::scalar::{Request, Scalar};
use super::source::{Source, ask};
use super::weights::Weights;
use crate::choice::{MAX_SIZE, Role, Site, Var};
use crate::unwind::{fail, impossible};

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
        T::draw(Request::new(&mut self.source, Site::caller()), start, end)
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
        ask!(
            self.source,
            pick(Site::caller(), Role::Value, items.into_iter())
        )
    }

    /// An element of `slice`, in constant time. Shrinks toward the first.
    ///
    /// A seed repeats only if the order of the slice does: use
    /// [`pick`](Self::pick) on a `HashMap`, not a `Vec` collected from it.
    #[inline]
    #[track_caller]
    pub fn element<'a, T>(&mut self, slice: &'a [T]) -> &'a T {
        let last = slice.len() as i128 - 1;
        &slice[self.source.integer(Site::caller(), Role::Index, 0, last) as usize]
    }

    /// A [`Var`] that no other command of the sequence has made.
    #[track_caller]
    pub fn fresh(&mut self) -> Var {
        ask!(self.source, fresh(Site::caller()))
    }

    /// `true` or `false`. Shrinks toward `false`.
    #[inline]
    #[track_caller]
    pub fn bool(&mut self) -> bool {
        self.source.integer(Site::caller(), Role::Decision, 0, 1) == 1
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
        let index = ask!(self.source, weighted(Site::caller(), weights));
        options.nth(index).unwrap_or_else(|| impossible()).1
    }

    /// `None`, or `Some` of what `value` draws. Shrinks toward `None`.
    #[track_caller]
    pub fn option<T>(&mut self, value: impl FnOnce(&mut Self) -> T) -> Option<T> {
        // As a list, it shrinks as lists do.
        let mut value = Some(value);
        let mut list = self.vec(0..=1, |draw| value.take().map(|value| value(draw)));
        list.pop().flatten()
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
        let count = ask!(
            self.source,
            open_list(Site::caller(), shortest, longest, false)
        );
        self.elements(count, element)
    }

    /// A collection of up to 100 of what `element` draws, and mostly of a few. Shrinking can
    /// delete any element.
    #[track_caller]
    pub fn many<T, C: FromIterator<T>>(&mut self, element: impl FnMut(&mut Self) -> T) -> C {
        let count = ask!(self.source, open_list(Site::caller(), 0, MAX_SIZE, true));
        self.nest(1);
        let elements = self.elements(count, element);
        self.nest(-1);
        elements.into_iter().collect()
    }

    fn nest(&mut self, change: isize) {
        if let Source::Random(source) = &mut self.source {
            source.nesting = source.nesting.saturating_add_signed(change);
        }
    }

    /// Draws the elements of the list just opened, and closes it.
    fn elements<T>(&mut self, count: usize, mut element: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let mut elements = Vec::with_capacity(count);
        for _ in 0..count {
            if let Source::Replay(source) = &mut self.source {
                source.open_element();
            }
            elements.push(element(self));
        }
        ask!(self.source, close_list());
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
    pub(crate) fn random_source(&mut self) -> &mut RandomSource {
        match &mut self.source {
            Source::Random(source) => source,
            #[cfg(feature = "arbitrary")]
            Source::Bytes(bytes) => &mut bytes.random,
            Source::Replay(_) => unreachable!("replay has no random source"),
        }
    }

    pub(crate) fn replay_source(&mut self) -> &mut ReplaySource {
        match &mut self.source {
            Source::Replay(source) => source,
            _ => unreachable!("only replay has a replay source"),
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
