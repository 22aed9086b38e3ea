//! Draws states that meet a constraint.

use fugato_core::Draw;

use super::{Constraint, Domains};
use crate::State;

impl Constraint {
    pub(crate) fn draw(&self, _: &Domains, _: Option<&State>, _: &mut Draw) -> State {
        State::default()
    }
}
