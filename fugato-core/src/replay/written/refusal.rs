//! What the model says of a command that was written or loaded, and so has no record.

use super::inverse::Inverse;
use crate::draw::Supply;
use crate::model::Model;
use crate::text::brief;

/// Why no command of this kind can run, whatever its `freq`.
pub(crate) fn kind_refusal<C: Model>(kind: usize, state: &C::State) -> Option<&'static str> {
    if kind >= C::kinds(state) {
        Some("there is no such kind of command")
    } else if !C::offered(state).contains(&kind) {
        Some("it is not offered there")
    } else if !C::run(state, kind) {
        Some("`run` is false")
    } else {
        None
    }
}

/// Why `run` or `valid` refuses the command itself.
pub(crate) fn own_refusal<C: Model>(command: &C, state: &C::State) -> Option<&'static str> {
    kind_refusal::<C>(command.kind(), state)
        .or_else(|| (!command.valid(state)).then_some("`valid` is false"))
}

/// Why `run` or `valid` refuses the command, or one that it holds.
pub(crate) fn refusal<C: Model>(command: &C, state: &C::State) -> Option<String> {
    // The nested commands come before `valid`, which may count on their being legal.
    (kind_refusal::<C>(command.kind(), state).map(str::to_owned))
        .or_else(|| nested_refusal(command, state))
        .or_else(|| own_refusal(command, state).map(str::to_owned))
}

/// The reason for refusing the command that holds this one.
pub(crate) fn nested_reason<Sub: Model>(command: &Sub, state: &Sub::State) -> Option<String> {
    let reason = refusal(command, state)?;
    Some(format!("for the nested {}, {reason}", brief(command)))
}

/// Only `args` knows which state a nested command is for, so it is run with the draws that
/// make this command again.
fn nested_refusal<C: Model>(command: &C, state: &C::State) -> Option<String> {
    let mut has_fields = false;
    command.__nested_fields(&mut |_| has_fields = true);
    if !has_fields {
        return None;
    }
    let copy = command.clone();
    let supply = Supply::new(move |visit| copy.__nested_fields(visit));
    let mut inverse = Inverse::new(command, state, Some(supply));
    let closest = inverse.closest(&Default::default());
    // If the other draws were not found, the refusal must hold whatever they were.
    let is_certain = closest.is_exact || inverse.refused_always();
    closest.refusal.filter(|_| is_certain)
}
