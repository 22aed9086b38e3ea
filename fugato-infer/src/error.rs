use std::fmt::{self, Debug, Display};

use crate::credentials::mask;

/// Why logs could not be read, or a model could not be made or used. Every message is
/// ready to show.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// A pattern, option or args file is wrong.
    Format(String),
    /// A log cannot be read, or is past a limit.
    Log(String),
    /// A file does not hold an inferred model.
    Model(String),
    /// A log or test does something that the model does not allow.
    Departure(String),
    /// No values were found that meet the constraints of a test.
    Unsatisfiable(String),
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Format(message)
            | Self::Log(message)
            | Self::Model(message)
            | Self::Departure(message)
            | Self::Unsatisfiable(message) => f.write_str(message),
        }
    }
}

/// The same text as `Display`, so that `unwrap` reads well.
impl Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

impl From<fugato_graph::Error> for Error {
    fn from(error: fugato_graph::Error) -> Self {
        Self::Model(error.to_string())
    }
}

/// The start of some input, for a message. Credentials are masked and control characters escaped.
pub(crate) fn excerpt(text: &str) -> String {
    let mut shown = String::from('`');
    let text = mask(text);
    let mut chars = text.chars();
    for c in chars.by_ref().take(100) {
        match c {
            '"' | '\'' | '\\' => shown.push(c),
            _ => shown.extend(c.escape_debug()),
        }
    }
    shown + if chars.next().is_some() { "`..." } else { "`" }
}

/// A parser's message that `rest` does not begin with `what`.
pub(crate) fn expected(what: &str, rest: &str) -> String {
    match rest.trim() {
        "" => format!("expected {what} at the end"),
        rest => format!("expected {what} at {}", excerpt(rest)),
    }
}

/// The name with the least edit distance from a misspelt one.
pub(crate) fn nearest<'a>(wrong: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let fold = |name: &str| String::from_iter(name.to_lowercase().chars().take(100));
    let wrong = fold(wrong);
    names.min_by_key(|name| strsim::levenshtein(&wrong, &fold(name)))
}
