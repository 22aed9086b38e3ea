//! Times, as integers that have their order.

use super::Refusal;
use super::dates::Dates;
use crate::error::excerpt;

/// Comparable only with a time that was read in the same way.
pub(super) type Time = i128;

/// The most significant digits of a decimal time.
const DIGITS: u32 = 32;
/// The bound of its power of ten. With the digits, it fills an `i128`.
const POWER: i64 = 100_000;

/// The time field of a pattern.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Clock {
    Int,
    Long,
    Decimal,
    Date,
    /// A vector clock, which is no one time.
    Vector,
}

impl Clock {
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

    pub fn read(self, text: &str, dates: &mut Dates) -> Result<Time, Refusal> {
        let text = text.trim();
        let (time, kind) = match self {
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
        time.ok_or_else(|| Refusal::Unmatched(format!("the time {} is not {kind}", excerpt(text))))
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

/// `digits` times ten to the `power`. As in a float, the magnitude is above the digits.
pub(super) fn scaled(digits: i128, power: i64) -> Option<Time> {
    let Some(log) = digits.unsigned_abs().checked_ilog10() else {
        return Some(0);
    };
    let aligned = digits * 10_i128.pow(DIGITS.checked_sub(log + 1)?);
    let magnitude = Some(power + i64::from(log)).filter(|it| it.abs() < POWER)? + POWER;
    Some(digits.signum() * i128::from(magnitude) * 10_i128.pow(DIGITS) + aligned)
}
