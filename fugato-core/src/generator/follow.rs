//! The making of a sequence whose kinds are given.

use std::sync::Arc;

use super::Settings;
use super::chooser::Chooser;
use super::draft::Draft;
use super::walk::{INITIAL_STATES, NO_INITIAL_STATE};
use crate::commands::Sequence;
use crate::draw::{Dice, Random, Source};
use crate::error::brief;
use crate::unwind::guard;
use crate::written::kind_refusal;
use crate::{Draw, Error, Model, unwind};

/// A command of each of `kinds` in turn, and whether any `Var` was made.
pub(super) fn follow<C: Model>(
    settings: &Settings,
    start: Option<&Arc<C::State>>,
    kinds: &[usize],
    seed: u64,
    first_var: u32,
) -> Result<(Sequence<C>, bool), Error> {
    let dice = Dice::new(Random::new(seed), settings.swarms(), first_var);
    let mut draw = Draw::new(Source::Dice(dice), &settings.weights);
    let initial = match start {
        Some(start) => Arc::clone(start),
        None => Arc::new(init::<C>(settings, &mut draw)?),
    };
    let (mut state, mut chooser) = (C::State::clone(&initial), Chooser::default());
    let mut draft = Draft::new(kinds.len(), first_var);
    draft.begin(draw.dice());
    for &kind in kinds {
        let step = guard(|| {
            kind_refusal::<C>(kind, &state).map_or(Ok(()), Err)?;
            let command: Option<C> = chooser.of_kind(&state, kind, &mut draw);
            let command = command.ok_or_else(|| chooser.rejection(kind))?;
            command.next_state(&mut state);
            Ok::<_, &str>(command)
        });
        let step = step.map_err(|message| format!("the model failed: {message}"));
        let step = step.and_then(|step| step.map_err(str::to_owned));
        let command = step.map_err(|reason| Error::Refused {
            number: draft.commands.len() + 1,
            command: describe::<C>(&state, kind),
            state: brief(&state),
            reason,
        })?;
        draft.push(kind, command, draw.dice());
    }
    let mut settings = settings.clone();
    settings.followed = Some(kinds.iter().copied().collect());
    let sequence = draft.finish(
        (initial, state),
        Arc::new(settings),
        draw.dice(),
        &chooser.efforts,
    );
    Ok((sequence, draw.dice().next_var > first_var))
}

/// An initial state, drawn until it is possible.
pub(super) fn init<C: Model>(settings: &Settings, draw: &mut Draw) -> Result<C::State, Error> {
    let first_var = draw.dice().next_var;
    let attempt = |_| {
        let state = unwind::attempt(|| settings.init::<C>(draw));
        if state.is_none() {
            draw.dice().rewind(0, first_var);
        }
        state
    };
    guard(|| (0..INITIAL_STATES).find_map(attempt))
        .map_err(|message| Error::Setting(format!("`init` failed: {message}")))?
        .ok_or_else(|| Error::Setting(NO_INITIAL_STATE.to_owned()))
}

/// The number is there because names may repeat, or be empty.
pub(super) fn describe<C: Model>(state: &C::State, kind: usize) -> String {
    let name = guard(|| (kind < C::kinds(state)).then(|| C::name(state, kind).to_owned()));
    match name.ok().flatten().filter(|name| !name.is_empty()) {
        Some(name) => format!("{name} (kind {kind})"),
        None => format!("kind {kind}"),
    }
}
