//! The values that are still open to one unknown.

use crate::data::number::{Number, ROUNDING};
use crate::state::Value;

#[derive(Clone, PartialEq)]
pub(super) enum Space {
    Any,
    /// More than one number.
    Range(Interval),
    /// Sorted. With none, the rules are in conflict.
    Options(Vec<Value>),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Interval {
    pub low: Number,
    pub high: Number,
    pub is_whole: bool,
}

impl Space {
    pub const NONE: Self = Self::Options(Vec::new());

    pub fn only(value: Value) -> Self {
        Self::Options(vec![value])
    }

    pub fn of(values: impl IntoIterator<Item = Value>) -> Self {
        let mut values = Vec::from_iter(values);
        values.sort();
        values.dedup();
        Self::Options(values)
    }

    pub fn numbers(is_whole: bool) -> Self {
        Self::between(Number::Float(f64::MIN), Number::Float(f64::MAX), is_whole)
    }

    pub fn between(low: Number, high: Number, is_whole: bool) -> Self {
        // A sum of huge numbers may have come to infinity, or to no number at all.
        let low = Number::Float(f64::MIN).max(low);
        let high = Number::Float(f64::MAX).min(high);
        let (low, high) = match is_whole {
            true => (
                low.ceil().max(Number::Int(i64::MIN.into())),
                high.floor().min(Number::Int(i64::MAX.into())),
            ),
            false => (Number::Float(low.float()), Number::Float(high.float())),
        };
        match low < high {
            true => Self::Range(Interval {
                low,
                high,
                is_whole,
            }),
            false if low == high => Self::only(low.value()),
            false => Self::NONE,
        }
    }

    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Options(values) if values.is_empty())
    }

    /// The one value that is left.
    pub fn fixed(&self) -> Option<&Value> {
        match self {
            Self::Options(values) if values.len() == 1 => values.first(),
            _ => None,
        }
    }

    /// Its least and greatest number.
    pub fn ends(&self) -> Option<(Number, Number)> {
        match self {
            Self::Any => Self::numbers(false).ends(),
            Self::Range(it) => Some((it.low, it.high)),
            Self::Options(values) => {
                let mut numbers = values.iter().filter_map(Number::of);
                numbers.clone().next().zip(numbers.next_back())
            }
        }
    }

    /// Roughly how many values it has.
    pub fn size(&self) -> f64 {
        match self {
            Self::Any => f64::INFINITY,
            Self::Range(it) => (it.high - it.low).float() + 1.0,
            Self::Options(values) => values.len() as f64,
        }
    }

    pub fn contains(&self, value: &Value) -> bool {
        match self {
            Self::Any => true,
            Self::Range(range) => {
                Number::of(value).is_some_and(|it| range.low <= it && it <= range.high)
                    && (!range.is_whole
                        || value.as_int().is_some()
                        || matches!(value, Value::Int(_)))
            }
            Self::Options(values) => values.binary_search(value).is_ok(),
        }
    }

    fn filtered(values: &[Value], keep: impl Fn(&Value) -> bool) -> Self {
        Self::Options(values.iter().filter(|it| keep(it)).cloned().collect())
    }

    /// The values that are in both.
    pub fn meet(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Any, space) | (space, Self::Any) => space.clone(),
            (Self::Options(values), space) | (space, Self::Options(values)) => {
                Self::filtered(values, |it| space.contains(it))
            }
            (Self::Range(a), Self::Range(b)) => {
                let is_whole = a.is_whole || b.is_whole;
                Self::between(a.low.max(b.low), a.high.min(b.high), is_whole)
            }
        }
    }

    /// Keeps the numbers between two ends, which were worked out from numbers as large as
    /// `magnitude`. What misses them by a rounding error is kept too.
    pub fn clipped(&self, from: Number, to: Number, magnitude: f64) -> Self {
        let slack = Number::Float((magnitude * ROUNDING).min(f64::MAX));
        let loosen = |end: Number, by| if end.is_int() { end } else { end + by };
        let (loose_from, loose_to) = (loosen(from, -slack), loosen(to, slack));
        match *self {
            Self::Any => Self::between(from, to, false),
            Self::Range(it) => {
                match Self::between(it.low.max(from), it.high.min(to), it.is_whole) {
                    clipped if !clipped.is_empty() || it.is_whole => clipped,
                    _ if it.high < from && it.high >= loose_from => Self::only(it.high.value()),
                    _ if it.low > to && it.low <= loose_to => Self::only(it.low.value()),
                    _ => Self::NONE,
                }
            }
            Self::Options(ref values) => {
                let is_out = |number| number < loose_from || number > loose_to;
                Self::filtered(values, |it| Number::of(it).is_some_and(|it| !is_out(it)))
            }
        }
    }

    /// Leaves out a value, unless that would make a hole in a range.
    pub fn without(&self, value: &Value) -> Self {
        match *self {
            Self::Options(ref values) => Self::filtered(values, |it| it != value),
            Self::Range(it) if Number::of(value) == Some(it.low) => {
                Self::between(next_up(it.low), it.high, it.is_whole)
            }
            Self::Range(it) if Number::of(value) == Some(it.high) => {
                Self::between(it.low, -next_up(-it.high), it.is_whole)
            }
            _ => self.clone(),
        }
    }
}

/// The next integer, or a float that is greater by more than a rounding error.
pub(super) fn next_up(number: Number) -> Number {
    match number {
        Number::Int(_) => number + Number::ONE,
        Number::Float(float) => Number::Float(float + (float.abs() * 8.0 * ROUNDING).max(1e-9)),
    }
}
