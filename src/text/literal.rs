//! Rust for the values whose `Debug` text is a single word.

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

/// Rust for a word whose form shows what it is. Where several types have that form,
/// inference chooses among them.
pub(crate) fn any(word: &str) -> Option<String> {
    if is_number(word) || is_quoted(word, '\'') || ["true", "false"].contains(&word) {
        return Some(word.to_owned());
    }
    match word {
        "NaN" => Some("0.0 / 0.0".to_owned()),
        "inf" => Some("1.0 / 0.0".to_owned()),
        "-inf" => Some("-1.0 / 0.0".to_owned()),
        _ if is_string(word) => Some(format!("{word}.into()")),
        _ if word
            .strip_prefix('b')
            .is_some_and(|rest| is_quoted(rest, '"')) =>
        {
            Some(format!("{word}.as_slice().into()"))
        }
        _ if word.parse::<IpAddr>().is_ok() || word.parse::<SocketAddr>().is_ok() => {
            Some(format!("{word:?}.parse().unwrap()"))
        }
        _ => read_duration(word).map(duration),
    }
}

pub(crate) fn is_number(word: &str) -> bool {
    let digits = word.strip_prefix('-').unwrap_or(word);
    digits.starts_with(|c: char| c.is_ascii_digit()) && digits.parse::<f64>().is_ok()
}

/// A path that is not UTF-8 prints with `\x`, which a string literal cannot hold.
pub(crate) fn is_string(word: &str) -> bool {
    is_quoted(word, '"') && !word.replace("\\\\", "").contains("\\x")
}

/// Whether `word` is one quoted literal.
fn is_quoted(word: &str, quote: char) -> bool {
    let inside = word
        .strip_prefix(quote)
        .and_then(|rest| rest.strip_suffix(quote));
    inside.is_some_and(|inside| {
        let unescaped = inside
            .replace("\\\\", "")
            .replace(&format!("\\{quote}"), "");
        !unescaped.contains(quote)
    })
}

pub(crate) fn is_identifier(word: &str) -> bool {
    word.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && word.chars().all(|c| c.is_alphanumeric() || c == '_')
        && word != "_"
}

/// `Debug` leaves the `r#` off a field that is named by a keyword.
pub(crate) fn field_name(name: &str) -> String {
    const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else \
        enum extern false final fn for gen if impl in let loop macro match mod move mut override \
        priv pub ref return static struct trait true try type typeof unsafe unsized use virtual \
        where while yield";
    match KEYWORDS.split(' ').any(|keyword| keyword == name) {
        true => format!("r#{name}"),
        false => name.to_owned(),
    }
}

pub(crate) fn duration(time: Duration) -> String {
    let call = match (
        u64::try_from(time.as_millis()),
        u64::try_from(time.as_nanos()),
    ) {
        (Ok(millis), _) if time.subsec_nanos().is_multiple_of(1_000_000) => {
            format!("from_millis({millis})")
        }
        (_, Ok(nanos)) => format!("from_nanos({nanos})"),
        _ => format!("new({}, {})", time.as_secs(), time.subsec_nanos()),
    };
    format!("std::time::Duration::{call}")
}

/// Reads text such as `1.5ms` as an integer, since a float would round a long duration.
fn read_duration(word: &str) -> Option<Duration> {
    let units = [("ns", 0), ("µs", 3), ("ms", 6), ("s", 9)];
    let (number, places) =
        (units.into_iter()).find_map(|(unit, places)| Some((word.strip_suffix(unit)?, places)))?;
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let nanos: u128 = format!("{whole}{fraction:0<places$}").parse().ok()?;
    let seconds = u64::try_from(nanos / 1_000_000_000).ok()?;
    let time = Duration::new(seconds, (nanos % 1_000_000_000) as u32);
    (format!("{time:?}") == word).then_some(time)
}
