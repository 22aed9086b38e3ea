//! Dates in the letters of Java's `SimpleDateFormat`.
//!
//! `strptime` differs from Java in the widths of numbers, in `S` and in zones, so the fields
//! are cut out here. The calendar and the English names are jiff's.

use jiff::civil::{Date, DateTime};
use jiff::fmt::strtime::BrokenDownTime;

use super::zone;
use super::zone::split_digits;

pub(super) struct DateFormat(Vec<Token>);

#[derive(Clone, Copy, PartialEq)]
enum Token {
    Literal(char),
    /// A letter, and how often it repeats.
    Field(char, usize),
}

/// What the text of a date says.
#[derive(Default)]
pub(super) struct DateFields {
    pub year: Option<i16>,
    pub month: Option<i8>,
    pub day: Option<i8>,
    pub day_of_year: Option<i16>,
    pub hour: Option<i8>,
    minute: i8,
    second: i8,
    nanosecond: i32,
    pub is_afternoon: Option<bool>,
    /// In seconds east of UTC.
    pub offset: Option<i32>,
    /// How many digits the field `S` had.
    pub fraction_digits: Option<usize>,
}

impl DateFormat {
    pub fn new(java: &str) -> Result<Self, String> {
        let (mut tokens, mut quoted, mut rest) = (Vec::new(), false, java.trim());
        while let Some(c) = rest.chars().next() {
            let mut length = c.len_utf8();
            match c {
                '\'' if rest.starts_with("''") => {
                    tokens.push(Token::Literal(c));
                    length = 2;
                }
                '\'' => quoted = !quoted,
                _ if quoted || !c.is_ascii_alphabetic() => tokens.push(Token::Literal(c)),
                _ if "yMdDEaHhKkmsSZXz".contains(c) => {
                    length = rest.len() - rest.trim_start_matches(c).len();
                    tokens.push(Token::Field(c, length));
                }
                _ => {
                    return Err(format!(
                        "`{c}` is not supported; put literal text in single quotes"
                    ));
                }
            }
            rest = &rest[length..];
        }
        if quoted {
            return Err("a quote is not closed".into());
        }
        if tokens.iter().all(|it| matches!(it, Token::Literal(_))) {
            return Err("it has no fields, such as `HH:mm:ss`".into());
        }
        Ok(Self(tokens))
    }

    /// How often a letter repeats, if the format has it.
    pub fn count(&self, letter: char) -> Option<usize> {
        self.0.iter().find_map(|token| match *token {
            Token::Field(found, count) if found == letter => Some(count),
            _ => None,
        })
    }

    /// The error is the piece of the format at which the text stops fitting.
    pub fn parse(&self, mut text: &str) -> Result<DateFields, String> {
        let (mut parts, mut tokens) = (DateFields::default(), self.0.iter().copied().peekable());
        while let Some(token) = tokens.next() {
            let next = tokens.peek().copied();
            match token {
                Token::Literal(c) if c.is_whitespace() => text = text.trim_start(),
                Token::Literal(c) => match (text.strip_prefix(c), next) {
                    (Some(rest), _) => text = rest,
                    // Python and Java leave out a fraction that is zero.
                    (None, Some(Token::Field('S', _))) if !text.starts_with(['.', ',', ':']) => {
                        tokens.next();
                    }
                    (None, _) => return Err(c.into()),
                },
                Token::Field(letter, count) => {
                    let abuts = next.is_some_and(Token::is_number);
                    let rest = parts.read_field(letter, count, abuts, text.trim_start());
                    text = rest.ok_or_else(|| letter.to_string().repeat(count))?;
                }
            }
        }
        let ends_in_seconds = matches!(self.0.last(), Some(Token::Field('s', _)));
        parts.read_suffix(text, ends_in_seconds);
        Ok(parts)
    }
}

impl Token {
    fn is_number(self) -> bool {
        match self {
            Self::Field('M', count) => count < 3,
            Self::Field(letter, _) => "ydDHhKkmsS".contains(letter),
            Self::Literal(c) => c.is_ascii_digit(),
        }
    }
}

impl DateFields {
    /// Returns the text after the field. A number that `abuts` another has a fixed width.
    fn read_field<'a>(
        &mut self,
        letter: char,
        count: usize,
        abuts: bool,
        text: &'a str,
    ) -> Option<&'a str> {
        if !Token::Field(letter, count).is_number() {
            return self.read_word(letter, text);
        }
        let width = match (letter, count) {
            _ if !abuts => usize::MAX,
            ('y', 2) => 2,
            ('y', _) => 4,
            ('D', _) => 3,
            ('S', _) => count,
            _ => 2,
        };
        let (digits, rest) = split_digits(text, width)?;
        let up_to = |most: i8| digits.parse().ok().filter(|number| *number <= most);
        match letter {
            'y' if count <= 2 && digits.len() == 2 => {
                self.year = BrokenDownTime::parse("%y", digits).ok()?.year();
            }
            'y' => self.year = Some(digits.parse().ok()?),
            'M' => self.month = Some(up_to(12)?),
            'd' => self.day = Some(up_to(31)?),
            'D' => self.day_of_year = Some(digits.parse().ok()?),
            'H' => self.hour = Some(up_to(23)?),
            'k' => self.hour = Some(up_to(24)? % 24),
            'h' | 'K' => self.hour = Some(up_to(12)?),
            'm' => self.minute = up_to(59)?,
            's' => self.second = up_to(60)?,
            _ => {
                self.fraction_digits = Some(digits.len());
                self.nanosecond = match (count, digits.len()) {
                    (1, ..=3) => digits.parse::<i32>().ok()? * 1_000_000,
                    _ => nanoseconds(digits),
                };
            }
        }
        Some(rest)
    }

    fn read_word<'a>(&mut self, letter: char, text: &'a str) -> Option<&'a str> {
        // As in Java, a name may be long or short whatever the count of letters.
        let name = |directives: [&str; 2]| {
            let parse = |directive| BrokenDownTime::parse_prefix(directive, text).ok();
            directives.into_iter().find_map(parse)
        };
        match letter {
            'M' => {
                let (found, length) = name(["%B", "%b"])?;
                self.month = found.month();
                text.get(length..)
            }
            'E' => text.get(name(["%A", "%a"])?.1..),
            'a' => {
                let (word, rest) = text.split_at_checked(2)?;
                self.is_afternoon = match &*word.to_ascii_uppercase() {
                    "AM" => Some(false),
                    "PM" => Some(true),
                    _ => return None,
                };
                Some(rest)
            }
            _ => {
                let (offset, rest) = zone::parse_prefix(text)?;
                self.offset = Some(offset);
                Some(rest)
            }
        }
    }

    /// Text after the date is passed over, as in Java, but for what bears on the order: a
    /// fraction of a second, AM or PM, and a zone.
    fn read_suffix(&mut self, mut text: &str, after_seconds: bool) {
        let fraction = text.strip_prefix(['.', ',']).filter(|_| after_seconds);
        if let Some((digits, rest)) = fraction.and_then(|it| split_digits(it, usize::MAX)) {
            (self.nanosecond, text) = (nanoseconds(digits), rest);
        }
        text = text.trim_start();
        let word_length = text.chars().take_while(|c| c.is_alphanumeric()).count();
        if self.is_afternoon.is_none() && word_length == 2 {
            text = self.read_word('a', text).unwrap_or(text);
        }
        if self.offset.is_none() {
            self.read_word('z', text.trim_start());
        }
    }

    /// The date and time on the writer's clock, if the calendar has them.
    pub fn civil(&self) -> Option<DateTime> {
        // A leap year, since a log without years may have a 29 February.
        let year = self.year.unwrap_or(1972);
        let mut date = Date::new(year, self.month.unwrap_or(1), self.day.unwrap_or(1)).ok()?;
        if let Some(day) = self.day_of_year {
            date = date.with().day_of_year(day).build().ok()?;
        }
        let hour = match (self.hour.unwrap_or(0), self.is_afternoon) {
            (hour @ ..12, Some(true)) => hour + 12,
            (12, Some(false)) => 0,
            (hour, _) => hour,
        };
        Some(match self.second {
            // A leap second comes after all of the second before it.
            60 => date.at(hour, self.minute, 59, 999_999_999),
            second => date.at(hour, self.minute, second, self.nanosecond),
        })
    }
}

/// The value of the digits after a decimal point.
fn nanoseconds(digits: &str) -> i32 {
    let padded = digits.bytes().chain([b'0'; 9]).take(9);
    padded.fold(0, |sum, digit| sum * 10 + i32::from(digit - b'0'))
}
