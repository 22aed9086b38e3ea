use std::fmt::{self, Debug, Display};

/// Why a model could not be loaded or walked. Every message is ready to show.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// A file cannot be read, or does not describe a model.
    File(String),
    /// A generator string or stop condition is wrong, or does not fit the model.
    Generator(String),
    /// A guard or action failed.
    Script(String),
    /// The walk has nowhere to go, or was told to take a step that is not legal.
    Stuck(String),
    /// A coverage goal cannot be met. The message lists what is missing, and why.
    OutOfReach(String),
    /// A derived enum and its graph do not fit together.
    Binding(String),
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(message)
            | Self::Generator(message)
            | Self::Script(message)
            | Self::Stuck(message)
            | Self::OutOfReach(message)
            | Self::Binding(message) => f.write_str(message),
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

/// Text on one line, cut to a length that suits a message.
pub(crate) fn clip(text: &str) -> String {
    const LIMIT: usize = 160;
    let line = Vec::from_iter(text.split_whitespace()).join(" ");
    fugato_core::runner::clip(&line, LIMIT).into_owned()
}

/// The place of a byte offset in `text`. Columns count characters, as editors do.
pub(crate) fn line_and_column(text: &str, offset: usize) -> (usize, usize) {
    let end = (0..=offset.min(text.len())).rfind(|&end| text.is_char_boundary(end));
    let before = &text[..end.unwrap_or(0)];
    let column = before.chars().rev().take_while(|&it| it != '\n').count() + 1;
    (before.split('\n').count(), column)
}

/// An error at a byte offset of `text`.
pub(crate) fn error_at(origin: &str, text: &str, offset: usize, cause: impl Display) -> Error {
    let (line, column) = line_and_column(text, offset);
    Error::File(format!("{origin}:{line}:{column}: {cause}"))
}
