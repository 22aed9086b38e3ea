//! Dates in the letters of Java's `SimpleDateFormat`.

use jiff::civil::Date;
use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::Offset;

use super::format::Setting;
use crate::error::excerpt;

pub(super) struct DateFormat {
    java: String,
    strftime: String,
}

impl DateFormat {
    pub fn new(format: &Setting) -> Result<Self, String> {
        Ok(Self {
            strftime: translate(&format.text).map_err(|it| format.blame("date format", &it))?,
            java: format.text.clone(),
        })
    }

    /// Since 1970.
    pub fn nanoseconds(&self, text: &str) -> Result<i128, String> {
        self.parse(text).map_err(|cause| {
            let (text, java) = (excerpt(text), excerpt(&self.java));
            format!("the time {text} does not fit the date format {java}: {cause}")
        })
    }

    fn parse(&self, text: &str) -> Result<i128, jiff::Error> {
        let utc = text.strip_suffix('Z').filter(|_| self.java.ends_with('X'));
        let utc = utc.map(|local| format!("{local}+00:00"));
        // As in Java, text after the date is passed over.
        let (mut parts, _) =
            BrokenDownTime::parse_prefix(&self.strftime, utc.as_deref().unwrap_or(text))?;
        // A leap year, since a log without years may have a 29 February.
        let year = parts.year().unwrap_or(1972);
        let mut date = Date::new(year, parts.month().unwrap_or(1), parts.day().unwrap_or(1))?;
        if let Some(day) = parts.day_of_year() {
            date = date.with().day_of_year(day).build()?;
        }
        if parts.hour().is_none() {
            parts.set_hour(Some(0))?;
        }
        parts.set_minute(parts.minute().or(Some(0)))?;
        parts.set_second(parts.second().or(Some(0)))?;
        let offset = parts.offset().unwrap_or(Offset::UTC);
        Ok((offset.to_timestamp(date.to_datetime(parts.to_time()?))?).as_nanosecond())
    }
}

fn translate(java: &str) -> Result<String, String> {
    let (mut strftime, mut quoted, mut rest) = (String::new(), false, java);
    let mut fields = 0;
    while let Some(c) = rest.chars().next() {
        let mut length = c.len_utf8();
        match c {
            '\'' if rest.starts_with("''") => {
                strftime.push(c);
                length = 2;
            }
            '\'' => quoted = !quoted,
            '%' => strftime.push_str("%%"),
            _ if quoted || !c.is_ascii_alphabetic() => strftime.push(c),
            _ => {
                length = rest.len() - rest.trim_start_matches(c).len();
                let unknown =
                    || format!("`{c}` is not supported; put literal text in single quotes");
                strftime.push_str(directive(c, length).ok_or_else(unknown)?);
                fields += 1;
            }
        }
        rest = &rest[length..];
    }
    match (quoted, fields) {
        (true, _) => Err("a quote is not closed".into()),
        (_, 0) => Err("it has no fields, such as `HH:mm:ss`".into()),
        _ => Ok(strftime),
    }
}

fn directive(letter: char, count: usize) -> Option<&'static str> {
    Some(match (letter, count) {
        ('y', 2) => "%y",
        ('y', _) => "%Y",
        ('M', 1 | 2) => "%m",
        ('M', 3) => "%b",
        ('M', _) => "%B",
        ('d', _) => "%d",
        ('D', _) => "%j",
        ('E', 1..=3) => "%a",
        ('E', _) => "%A",
        ('a', _) => "%p",
        ('H', _) => "%H",
        ('h', _) => "%I",
        ('m', _) => "%M",
        ('s', _) => "%S",
        ('S', _) => "%f",
        ('Z', _) | ('X', 2) => "%z",
        ('X', 1) => "%:::z",
        ('X', 3) => "%:z",
        _ => return None,
    })
}
