//! A kind of command of any model, so that a runner can count nested ones too.

use std::any::type_name;
use std::fmt::{self, Debug, Display};

use crate::Model;

/// One of the [`NAMES`](Model::NAMES) of some model. It displays as `Model::Name`.
#[derive(Clone, Copy, Eq)]
pub struct Kind {
    /// The full name of the model's type, which another process can match too.
    pub model: &'static str,
    /// The names of that model's kinds.
    pub names: &'static [&'static str],
    /// Its number among them.
    pub index: usize,
}

/// The name of a type, without its path and parameters.
pub(crate) fn bare_name(type_name: &str) -> &str {
    let path = type_name.split('<').next().unwrap_or_default();
    path.rsplit("::").next().unwrap_or(path)
}

impl Kind {
    /// The kind with this number in the model `C`.
    #[must_use]
    pub fn of<C: Model>(index: usize) -> Self {
        Self {
            model: type_name::<C>(),
            names: C::NAMES,
            index,
        }
    }

    /// Whether it belongs to the model `C`.
    #[must_use]
    pub fn is_of<C: Model>(self) -> bool {
        self.model == type_name::<C>()
    }

    /// What a user calls it in a check of `C`: with the name of its model only if it is nested.
    #[must_use]
    pub fn name_in<C: Model>(self) -> String {
        match self.is_of::<C>() {
            true => self.name().to_owned(),
            false => self.to_string(),
        }
    }

    fn name(self) -> &'static str {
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
        write!(f, "{}::{}", bare_name(self.model), self.name())
    }
}

impl Debug for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}
