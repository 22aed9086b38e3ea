//! Keeps a written command legal while the commands before it are deleted.
//!
//! Most models say in `args` alone what a command needs, as in picking a key that is there.
//! So a written command stays only where `args` could make it as well as where it was written.

use std::sync::Arc;

use super::inverse::{Inverse, Trial};
use crate::choice::Choice;
use crate::model::Model;

/// The draws with which `args` came closest to a command, in the state that it was written for.
pub(crate) struct Witness {
    closest: Trial,
    /// Unless they make the command exactly: for each, whether it is known to be right.
    confirmed: Vec<bool>,
    /// Whether `Debug` hides what some of them give.
    pub is_hidden: bool,
}

impl Witness {
    pub fn find<C: Model>(command: &C, state: &C::State) -> Self {
        let mut inverse = Inverse::new(command, state, None);
        let closest = inverse.closest(&Arc::default());
        Self {
            is_hidden: closest.is_exact && inverse.hides_a_draw(&closest),
            confirmed: match closest.is_exact {
                true => Vec::new(),
                false => inverse.confirmed(&closest),
            },
            closest,
        }
    }

    pub fn allows<C: Model>(&self, command: &C, state: &C::State) -> bool {
        let (old, mut inverse) = (&self.closest, Inverse::new(command, state, None));
        // Then the true draws are not known, and each must offer just what it did.
        if self.is_hidden {
            return inverse.trial(&old.choices).choices == old.choices;
        }
        if old.is_exact {
            return inverse.closest(&old.choices).is_exact;
        }
        // Where it was written, `args` could make no command at all.
        if old.score.is_none() {
            return true;
        }
        // A draw whose true answer is not known must offer just what it did.
        let new = inverse.trial(&old.choices);
        let holds = |((old, new), &is_confirmed): ((&Choice, &Choice), &bool)| match is_confirmed {
            true => old.answer.id() == new.answer.id(),
            false => old == new,
        };
        let mut pairs = old.choices.iter().zip(&*new.choices).zip(&self.confirmed);
        new.is_exact
            || (new.score == old.score
                && new.choices.len() == old.choices.len()
                && pairs.all(holds))
    }
}
