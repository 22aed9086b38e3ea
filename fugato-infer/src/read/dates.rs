//! Puts the dates of a log on one time line.

use jiff::civil::{self, DateTime};
use jiff::fmt::temporal::Pieces;

use super::date_format::{DateFields, DateFormat};
use super::error::LineError;
use super::format::Setting;
use crate::error::excerpt;

const SECOND: i128 = 1_000_000_000;
const DAY: i128 = 86_400 * SECOND;

/// What needs no format besides strict ISO 8601: Apache's dates, and ISO dates whose zone
/// is a word of its own.
const USUAL: [&str; 3] = [
    "dd/MMM/yyyy:HH:mm:ss",
    "yyyy-MM-dd HH:mm:ss",
    "yyyy-MM-dd'T'HH:mm:ss",
];

pub(super) struct Dates {
    /// The user's format, with its text.
    given: Option<(DateFormat, String)>,
    usual: Vec<DateFormat>,
    /// The last time that had no year.
    previous: Option<i128>,
    /// The whole periods that have passed since the first such time.
    elapsed: i128,
    starts_file: bool,
    /// The fewest and the most digits that `S` has had.
    fraction_digits: (usize, usize),
}

impl Dates {
    pub fn new(setting: Option<&Setting>) -> Result<Self, String> {
        let parse = |it: &Setting| match DateFormat::new(&it.text) {
            Ok(format) => Ok((format, it.text.clone())),
            Err(cause) => Err(it.blame("date format", &cause)),
        };
        Ok(Self {
            given: setting.map(parse).transpose()?,
            usual: Result::from_iter(USUAL.map(DateFormat::new))?,
            previous: None,
            elapsed: 0,
            starts_file: true,
            fraction_digits: (usize::MAX, 0),
        })
    }

    pub fn has_format(&self) -> bool {
        self.given.is_some()
    }

    /// Starts the next file.
    pub fn open(&mut self) {
        self.starts_file = true;
    }

    /// The nanoseconds since 1970 of the next date of the log.
    pub fn nanoseconds(&mut self, text: &str) -> Result<i128, LineError> {
        let Some((format, java)) = &self.given else {
            return self.without_format(text).ok_or_else(|| {
                LineError::Unmatched(format!(
                    "the time {} is not a date in ISO 8601 or as `{}`; give a date format",
                    excerpt(text),
                    USUAL[0]
                ))
            });
        };
        let blame = |cause: &str| {
            let (text, java) = (excerpt(text), excerpt(java));
            format!("the time {text} does not fit the date format {java}: {cause}")
        };
        let parts = format.parse(text);
        let parts =
            parts.map_err(|at| LineError::Unmatched(blame(&format!("it differs at `{at}`"))))?;
        let time =
            instant(&parts).ok_or_else(|| LineError::Unmatched(blame("there is no such date")))?;
        if parts.is_afternoon.is_none() && format.count('h').or(format.count('K')).is_some() {
            return Err(LineError::Invalid(blame(
                "a 12-hour clock needs `a` for AM or PM; write `H` for a 24-hour clock",
            )));
        }
        if let Some(digits) = parts.fraction_digits {
            let (fewest, most) = self.fraction_digits;
            self.fraction_digits = (fewest.min(digits), most.max(digits));
            if is_ambiguous(format.count('S'), self.fraction_digits) {
                return Err(LineError::Invalid(blame(
                    "the digits after the seconds vary in number; write `S` if they count \
                     milliseconds, or `SSSSSS` if they are a decimal fraction",
                )));
            }
        }
        Ok(self.across_rollovers(time, &parts))
    }

    fn without_format(&self, text: &str) -> Option<i128> {
        let by = |format: &DateFormat| instant(&format.parse(text).ok()?);
        self.usual.iter().find_map(by).or_else(|| {
            let pieces = Pieces::parse(text).ok()?;
            let time = pieces.time().unwrap_or(civil::Time::midnight());
            let offset = pieces.to_numeric_offset().map_or(0, |it| it.seconds());
            Some(since_1970(pieces.date().to_datetime(time), offset))
        })
    }

    /// A date with no year starts again each year, one with no month each month, and a time
    /// with no date each day. This chooses the period by the date before it.
    fn across_rollovers(&mut self, time: i128, parts: &DateFields) -> i128 {
        // A step back by more than `furthest_back` is a step into the next period.
        let (period, furthest_back) = match parts {
            DateFields { year: Some(_), .. } => return time,
            _ if parts.month.is_some() || parts.day_of_year.is_some() => (366 * DAY, 183 * DAY),
            DateFields { day: Some(_), .. } => (31 * DAY, 23 * DAY),
            DateFields { hour: Some(_), .. } => (DAY, DAY * 3 / 4),
            _ => return time,
        };
        // A line may be a little late, and a file may start well before the last one ended.
        let lateness = match std::mem::take(&mut self.starts_file) {
            true => period / 4,
            false => period / 48,
        };
        let step = time - self.previous.replace(time).unwrap_or(time);
        if step < -furthest_back {
            self.elapsed += period;
        } else if step > period - lateness {
            self.elapsed -= period;
        }
        time + self.elapsed
    }
}

/// Whether Java's milliseconds and a decimal fraction could give different orders, as for
/// `99` and `606`, and the count of `S` does not say which is meant.
fn is_ambiguous(letters: Option<usize>, (fewest, most): (usize, usize)) -> bool {
    match letters {
        Some(1) => fewest < 3 && most > 3,
        Some(2 | 3) => fewest < 3 && most > fewest,
        _ => false,
    }
}

fn instant(parts: &DateFields) -> Option<i128> {
    Some(since_1970(parts.civil()?, parts.offset.unwrap_or(0)))
}

fn since_1970(time: DateTime, offset: i32) -> i128 {
    let epoch = civil::date(1970, 1, 1).at(0, 0, 0, 0);
    time.duration_since(epoch).as_nanos() - i128::from(offset) * SECOND
}
