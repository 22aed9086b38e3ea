//! A kind of command of any model, so that a runner can count nested ones too.

use std::fmt::{self, Debug, Display};

/// One of the [`NAMES`](crate::Model::NAMES) of some model. It displays as `Model::Name`.
#[derive(Clone, Copy, Eq)]
pub struct Kind {
    /// The full name of the model's type, which another process can match too.
    pub model: &'static str,
    /// The names of that model's kinds.
    pub names: &'static [&'static str],
    /// Its number among them.
    pub index: usize,
}

impl Kind {
    /// The name of its model's type, without its path and parameters.
    pub(crate) fn model_name(self) -> &'static str {
        let path = self.model.split('<').next().unwrap_or_default();
        path.rsplit("::").next().unwrap_or(path)
    }

    pub(crate) fn name(self) -> &'static str {
        self.names.get(self.index).unwrap_or(&"")
    }

    /// Every named kind of its model.
    pub fn siblings(self) -> impl Iterator<Item = Self> {
        (0..self.names.len()).map(move |index| Self { index, ..self })
    }
}

impl PartialEq for Kind {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index && self.model == other.model
    }
}

impl Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}::{}", self.model_name(), self.name())
    }
}

impl Debug for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}
