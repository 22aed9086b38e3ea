//! State lines: `x = 1, connected = true, msg = ['a','b','c']`.

use std::borrow::Cow;
use std::fmt::{self, Display, Write};
use std::str::FromStr;

use super::builder::StateBuilder;
use super::value::{MAX_DEPTH, Value};
use super::variables::State;
use crate::error::{Error, excerpt, expected};

/// Reads `name = value` pairs with commas between them, and perhaps braces around them.
impl FromStr for State {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        (StateBuilder::default().build(|state| parse_variables(text, state))).map_err(Error::Log)
    }
}

/// Reads what follows `=` in a state line.
impl FromStr for Value {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match Self::parse_prefix(text).map_err(Error::Log)? {
            (value, rest) if rest.trim().is_empty() => Ok(value),
            (_, rest) => Err(Error::Log(expected("one value and no more", rest))),
        }
    }
}

impl Value {
    /// The value that `text` begins with, and the rest. A number or bare word runs to a
    /// comma or to a closing bracket that it did not open.
    pub(crate) fn parse_prefix(text: &str) -> Result<(Self, &str), String> {
        value(text, 0)
    }
}

/// Adds the variables of a state line.
pub(crate) fn parse_variables(text: &str, state: &mut StateBuilder) -> Result<(), String> {
    let mut rest = text.trim();
    if let Some(inner) = rest.strip_prefix('{') {
        let inner = inner.strip_suffix('}');
        rest = inner.ok_or("the state's `{` is not closed")?.trim_start();
    }
    while !rest.is_empty() {
        let (name, after) = if rest.starts_with(['"', '\'']) {
            quoted(rest)?
        } else {
            let (name, after) = rest.split_at(rest.find(ends_name).unwrap_or(rest.len()));
            if name.is_empty() {
                return Err(expected("`name = value`", rest));
            }
            (name.into(), after)
        };
        let after = after.trim_start().strip_prefix('=');
        let (value, after) = value(after.ok_or_else(|| expected("`name = value`", rest))?, 0)?;
        state.add(&name, value);
        rest = match after.trim_start() {
            "" => "",
            more => (more.strip_prefix(',')).ok_or_else(|| expected("a comma", more))?,
        };
        rest = rest.trim_start();
    }
    Ok(())
}

/// Whether a name that holds this character needs quotes.
fn ends_name(c: char) -> bool {
    c.is_whitespace() || matches!(c, '=' | ',' | '"' | '\'' | '{' | '}')
}

fn value(text: &str, depth: usize) -> Result<(Value, &str), String> {
    let text = text.trim_start();
    match text.as_bytes().first() {
        Some(b'"' | b'\'') => quoted(text).map(|(text, rest)| ((*text).into(), rest)),
        Some(b'[') => array(&text[1..], depth + 1),
        _ => bare(text).map(|(word, rest)| (scalar(word), rest)),
    }
}

fn array(mut rest: &str, depth: usize) -> Result<(Value, &str), String> {
    if depth > MAX_DEPTH {
        return Err(format!("arrays nest more than {MAX_DEPTH} deep"));
    }
    let mut elements = Vec::new();
    loop {
        if let Some(rest) = rest.trim_start().strip_prefix(']') {
            return Ok((Value::Array(elements.into()), rest));
        }
        let (element, after) = value(rest, depth)?;
        elements.push(element);
        rest = after.trim_start();
        if !rest.starts_with(']') {
            rest = (rest.strip_prefix(',')).ok_or_else(|| expected("a comma or `]`", rest))?;
        }
    }
}

/// `text` begins with its quote.
fn quoted(text: &str) -> Result<(Cow<'_, str>, &str), String> {
    let quote = text.as_bytes()[0];
    let mut escaped = false;
    let length = text.bytes().skip(1).position(|byte| {
        let closes = byte == quote && !escaped;
        escaped = byte == b'\\' && !escaped;
        closes
    });
    let length = length.ok_or_else(|| format!("the quote of {} is not closed", excerpt(text)))?;
    let inner = &text[1..=length];
    // Backslashes that are not all escapes are those of a path or a pattern.
    let read = inner.contains('\\').then(|| unescape(inner)).flatten();
    Ok((read.map_or(inner.into(), Cow::from), &text[length + 2..]))
}

/// Reads JSON's escapes, and `\'`.
fn unescape(inner: &str) -> Option<String> {
    let (mut json, mut chars) = (String::from('"'), inner.chars());
    while let Some(c) = chars.next() {
        match c {
            '\\' => match chars.next()? {
                '\'' => json.push('\''),
                other => json.extend(['\\', other]),
            },
            '"' | '\0'..' ' => write!(json, "\\u{:04x}", u32::from(c)).ok()?,
            _ => json.push(c),
        }
    }
    serde_json::from_str(&(json + "\"")).ok()
}

/// Reads an unquoted value. Brackets keep the commas of `Some((1, 2))` inside the word.
fn bare(text: &str) -> Result<(&str, &str), String> {
    let (mut open, mut gap, mut end) = (0_usize, false, text.len());
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b',' | b']' | b'}' if open == 0 => {
                end = at;
                break;
            }
            b'(' | b'[' | b'{' => open += 1,
            b')' | b']' | b'}' => open = open.saturating_sub(1),
            b' ' | b'\t' | b';' if open == 0 => gap = true,
            // Otherwise `a=1 b=2` would be read as one variable.
            b'=' if open == 0 && gap => {
                return Err(expected("a comma between the variables", text));
            }
            _ => {}
        }
    }
    match text[..end].trim_end() {
        "" => Err(expected("a value", text)),
        word if open > 0 => Err(format!("a bracket of {} is not closed", excerpt(word))),
        word => Ok(text.split_at(word.len())),
    }
}

fn scalar(word: &str) -> Value {
    match word {
        "true" => Value::Bool(true),
        "false" => Value::Bool(false),
        "null" => Value::Null,
        _ => number(word).unwrap_or_else(|| word.into()),
    }
}

fn number(word: &str) -> Option<Value> {
    let digits = word.strip_prefix(['-', '+']).unwrap_or(word).as_bytes();
    match digits {
        // A leading zero marks a code, such as a PIN.
        [b'0', b'0'..=b'9', ..] => None,
        _ if digits.iter().all(u8::is_ascii_digit) => word.parse().ok().map(Value::Int),
        _ => (word.parse().ok())
            .filter(|float: &f64| float.is_finite())
            .map(Value::Float),
    }
}

/// As a state line: `a = 1, b = "x"`.
impl Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, (name, value)) in self.iter().enumerate() {
            f.write_str(if index > 0 { ", " } else { "" })?;
            match name.is_empty() || name.contains(ends_name) {
                true => write!(f, "{} = {value}", Value::from(name))?,
                false => write!(f, "{name} = {value}")?,
            }
        }
        Ok(())
    }
}
