//! Turns a range of any primitive type into a range of integers or of `f64`s.

use std::ops::Bound::{self, Excluded, Included, Unbounded};

use super::source::Source;
use crate::choice::{Role, Site};
use crate::unwind::impossible;

/// A type that [`Draw::range`](crate::Draw::range) can give: any integer, float or `char`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be drawn from a range",
    note = "a range gives an integer, a float or a `char`; for other types write a function, such as `|_, draw| Id(draw.range(0..4))`"
)]
pub trait Scalar: Copy {
    #[doc(hidden)]
    fn draw(request: Request<'_>, start: Bound<Self>, end: Bound<Self>) -> Self;
}

/// A draw in progress. Other crates cannot name it, which seals [`Scalar`].
pub struct Request<'a> {
    source: &'a mut Source,
    site: Site,
}

impl<'a> Request<'a> {
    #[inline(always)]
    pub(super) fn new(source: &'a mut Source, site: Site) -> Self {
        Self { source, site }
    }

    #[inline(always)]
    fn integer(&mut self, role: Role, low: i128, high: i128) -> i128 {
        self.source.integer(self.site, role, low, high)
    }

    /// A value that takes `size` bytes of a fuzzer's input.
    #[inline(always)]
    #[cfg_attr(not(feature = "arbitrary"), expect(unused_variables))]
    fn value(&mut self, size: usize, low: i128, high: i128) -> i128 {
        #[cfg(feature = "arbitrary")]
        if let Some(bytes) = self.source.unread() {
            return bytes.value(size, low, high);
        }
        self.integer(Role::Value, low, high)
    }
}

/// The inclusive ends of an integer range.
macro_rules! ends {
    ($type:ty, $start:expr, $end:expr) => {{
        let low = match $start {
            Included(start) => start,
            Excluded(start) => start.checked_add(1).unwrap_or_else(|| impossible()),
            Unbounded => <$type>::MIN,
        };
        let high = match $end {
            Included(end) => end,
            Excluded(end) => end.checked_sub(1).unwrap_or_else(|| impossible()),
            Unbounded => <$type>::MAX,
        };
        (low, high)
    }};
}

macro_rules! integers {
    ($($type:ty)*) => {$(
        impl Scalar for $type {
            #[inline(always)]
            fn draw(mut request: Request<'_>, start: Bound<Self>, end: Bound<Self>) -> Self {
                let (low, high) = ends!(Self, start, end);
                request.value(size_of::<Self>(), low as i128, high as i128) as Self
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 usize i8 i16 i32 i64 i128 isize);

/// The top bit does not fit an `i128`, so it is a draw of its own.
impl Scalar for u128 {
    fn draw(mut request: Request<'_>, start: Bound<Self>, end: Bound<Self>) -> Self {
        const REST: u128 = u128::MAX >> 1;
        let (low, high) = ends!(Self, start, end);
        #[cfg(feature = "arbitrary")]
        if let Some(bytes) = request.source.unread() {
            return bytes.unsigned(low, high);
        }
        let top = request.integer(Role::Decision, (low >> 127) as i128, (high >> 127) as i128);
        let base = (top as Self) << 127;
        let (low, high) = (low.max(base) - base, high.min(base + REST) - base);
        base + request.integer(Role::Value, low as i128, high as i128) as Self
    }
}

const GAP_START: u32 = 0xd800;
const GAP: u32 = 0x800;

/// Characters are numbered without the gap that the surrogates leave.
pub(crate) const fn char_number(c: char) -> u32 {
    c as u32 - if c as u32 > GAP_START { GAP } else { 0 }
}

impl Scalar for char {
    fn draw(mut request: Request<'_>, start: Bound<Self>, end: Bound<Self>) -> Self {
        let end = match end {
            Unbounded => Included(Self::MAX),
            bounded => bounded,
        };
        let (low, high) = ends!(u32, start.map(char_number), end.map(char_number));
        // ASCII text is then itself in a fuzzer's input.
        let size = if high <= 0xff { 1 } else { 4 };
        let drawn = request.value(size, low.into(), high.into()) as u32;
        let code = drawn + if drawn >= GAP_START { GAP } else { 0 };
        Self::from_u32(code).expect("a code outside the gap")
    }
}

macro_rules! floats {
    ($($type:ty)*) => {$(
        impl Scalar for $type {
            fn draw(request: Request<'_>, start: Bound<Self>, end: Bound<Self>) -> Self {
                let low = match start {
                    Included(start) => start,
                    Excluded(start) => start.next_up(),
                    Unbounded => Self::MIN,
                };
                let high = match end {
                    Included(end) => end,
                    Excluded(end) => end.next_down(),
                    Unbounded => Self::MAX,
                };
                if low.is_nan() || high.is_nan() || low > high {
                    impossible();
                }
                let [low, high]: [f64; 2] = [low, high].map(|end| end.clamp(Self::MIN, Self::MAX).into());
                #[cfg(feature = "arbitrary")]
                if let Some(bytes) = request.source.unread() {
                    return bytes.real(size_of::<Self>(), low, high) as Self;
                }
                request.source.float(request.site, low, high) as Self
            }
        }
    )*};
}

floats!(f32 f64);
