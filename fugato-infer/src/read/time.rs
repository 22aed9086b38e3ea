//! Times, as integers that have their order.

use super::dates::Dates;
use super::error::LineError;
use crate::error::excerpt;

/// Comparable only with a time that was read in the same way.
pub(super) type Time = i128;

/// The most significant digits of a decimal time.
const DIGITS: u32 = 32;
/// The bound of its power of ten. With the digits, it fills an `i128`.
const POWER: i64 = 100_000;

/// The time field of a pattern.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TimeField {
    Int,
    Long,
    Decimal,
    Date,
    /// A vector clock, which orders events only partly and is read elsewhere.
    Vector,
}

impl TimeField {
    pub fn named(field: &str) -> Option<Self> {
        match field {
            "TIME" => Some(Self::Int),
            "LTIME" => Some(Self::Long),
            "FTIME" | "DTIME" => Some(Self::Decimal),
            "DATETIME" => Some(Self::Date),
            "VTIME" => Some(Self::Vector),
            _ => None,
        }
    }

    pub fn read(self, text: &str, dates: &mut Dates) -> Result<Time, LineError> {
        let text = text.trim();
        let (time, what) = match self {
            Self::Int => (
                text.parse::<i32>().ok().map(Time::from),
                "a 32-bit integer; LTIME has 64 bits, and DTIME is a decimal",
            ),
            Self::Long => (text.parse::<i64>().ok().map(Time::from), "a 64-bit integer"),
            Self::Decimal => (
                decimal(text),
                "a decimal number of at most 32 digits, with a power of ten under 100000",
            ),
            Self::Vector => return Ok(0),
            Self::Date => return dates.nanoseconds(text),
        };
        time.ok_or_else(|| {
            LineError::Unmatched(format!("the time {} is not {what}", excerpt(text)))
        })
    }
}

/// Reads a number such as `-1.25e3` exactly.
pub(super) fn decimal(text: &str) -> Option<Time> {
    let (number, power) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let unsigned = number.strip_prefix(['-', '+']).unwrap_or(number);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let digits = [whole, fraction].concat();
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let significant = digits.trim_end_matches('0');
    let power =
        i64::from(power.parse::<i32>().ok()?) + whole.len() as i64 - significant.len() as i64;
    let size = match significant {
        "" => 0,
        _ => scaled(significant.parse().ok()?, power)?,
    };
    Some(if number.starts_with('-') { -size } else { size })
}

/// Encodes `digits` times ten to the `power`. As in a float, the exponent takes the high
/// places and the digits the low ones, so that the encodings have the order of the numbers.
pub(super) fn scaled(digits: i128, power: i64) -> Option<Time> {
    let Some(log) = digits.unsigned_abs().checked_ilog10() else {
        return Some(0);
    };
    let aligned = digits * 10_i128.pow(DIGITS.checked_sub(log + 1)?);
    let magnitude = Some(power + i64::from(log)).filter(|it| it.abs() < POWER)? + POWER;
    Some(digits.signum() * i128::from(magnitude) * 10_i128.pow(DIGITS) + aligned)
}
