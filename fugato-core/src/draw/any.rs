//! [`Draw::any`], and the standard types that it does not leave to quickcheck.

use std::any::Any;
use std::time::Duration;

use quickcheck::Arbitrary;

use super::draw::Draw;
use super::scalar::{Scalar, char_number};
use super::source::{Source, ask};
use crate::choice::Site;

impl Draw {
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
            None => ask!(self.source, arbitrary(Site::caller())),
        }
    }

    /// Fills `slot` if it is an `Option` of such a type.
    #[track_caller]
    fn fill_standard(&mut self, slot: &mut dyn Any) {
        macro_rules! fill {
            ($($type:ty => $value:expr,)*) => {
                $(if let Some(slot) = slot.downcast_mut::<Option<$type>>() {
                    return *slot = Some($value);
                })*
            };
        }
        fill! {
            bool => self.bool(),
            String => self.text(),
            Vec<u8> => self.bytes(),
            u16 => self.range(..),
            i8 => self.range(..),
            i16 => self.range(..),
            isize => self.range(..),
            u128 => self.range(..),
            i128 => self.range(..),
            f32 => self.real([f32::INFINITY, f32::NEG_INFINITY, f32::NAN, -0.0]),
            f64 => self.real([f64::INFINITY, f64::NEG_INFINITY, f64::NAN, -0.0]),
            char => self.character(),
            Duration => self.duration(),
        }
    }

    /// quickcheck has no floats between -1 and 1.
    #[track_caller]
    fn real<T: Scalar>(&mut self, unusual: [T; 4]) -> T {
        let unusual = unusual.map(|value| (1, Some(value)));
        match self.weighted([(60, None)].into_iter().chain(unusual)) {
            Some(value) => value,
            None => self.range(..),
        }
    }

    /// quickcheck has no round durations, nor short or long ones.
    #[track_caller]
    fn duration(&mut self) -> Duration {
        const SECOND: u64 = 1_000_000_000;
        let scales = [
            (3, (SECOND, 100)),
            (3, (SECOND / 1000, 10_000)),
            (1, (1, 2 * SECOND)),
            (1, (SECOND, 10_000_000)),
        ];
        let (unit, most) = self.weighted(scales);
        Duration::from_nanos(unit * self.range(0..=most))
    }

    /// quickcheck makes good characters and text, and shrinks them badly. So replay reads them
    /// as numbers.
    #[track_caller]
    fn character(&mut self) -> char {
        if let Source::Replay(_) = self.source {
            return self.range(..);
        }
        let character = ask!(self.source, arbitrary(Site::caller()));
        self.random_source().tape.pop();
        self.random_source()
            .tape
            .push(char_number(character).into());
        character
    }

    #[track_caller]
    fn text(&mut self) -> String {
        if let Source::Replay(_) = self.source {
            return self.many(|draw| draw.range::<char>(..));
        }
        let text: String = ask!(self.source, arbitrary(Site::caller()));
        self.random_source()
            .record_as_list(text.chars().map(|c| char_number(c).into()));
        text
    }

    #[track_caller]
    fn bytes(&mut self) -> Vec<u8> {
        if let Source::Replay(_) = self.source {
            return self.many(|draw| draw.range::<u8>(..));
        }
        let bytes: Vec<u8> = ask!(self.source, arbitrary(Site::caller()));
        self.random_source()
            .record_as_list(bytes.iter().map(|&byte| byte.into()));
        bytes
    }
}
