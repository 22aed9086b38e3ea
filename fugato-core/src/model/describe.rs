//! Descriptions of a model and its commands that do not mention its type.

use std::any::type_name;

use super::declared::{AnyCommand, Declared};
use super::model::Model;
use crate::choice::Kind;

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
}

impl Declared {
    /// Describes a model.
    #[must_use]
    pub fn model<C: Model>() -> Self {
        Self {
            variants: C::__VARIANTS,
            ..Self::of::<C>()
        }
    }
}

impl<'a> AnyCommand<'a> {
    /// Describes a command.
    pub fn of<C: Model>(command: &'a C) -> Self {
        Self {
            value: command,
            declared: Declared::model::<C>(),
            kind: command.kind(),
            fields: command.__fields(),
        }
    }
}
