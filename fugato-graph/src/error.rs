use std::fmt::{self, Debug, Display};

/// Why a model could not be loaded or walked. Every message is ready to show.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// A file cannot be read, or does not describe a model.
    File(String),
    /// A generator string or stop condition is wrong, or does not fit the model.
    Generator(String),
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(message) | Self::Generator(message) => f.write_str(message),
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
