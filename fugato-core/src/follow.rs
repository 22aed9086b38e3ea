//! The making of a sequence whose kinds are given.

use std::sync::{Arc, OnceLock};

use crate::chooser::Chooser;
use crate::commands::{Origin, Sequence, Tape, kind_refusal};
use crate::draw::{Dice, Random, Source};
use crate::error::brief;
use crate::generator::Settings;
use crate::unwind::guard;
use crate::walk::{INITIAL_STATES, NO_INITIAL_STATE};
use crate::{Draw, Error, Model, unwind};

/// A command of each of `kinds` in turn, and whether any `Var` was made.
pub(crate) fn follow<C: Model>(
    settings: &Settings,
    start: Option<&Arc<C::State>>,
    kinds: &[usize],
    seed: u64,
    first_var: u32,
) -> Result<(Sequence<C>, bool), Error> {
    let dice = Dice::new(Random::new(seed), settings.swarms(), first_var);
    let mut draw = Draw {
        source: Source::Dice(dice),
    };
    let initial = match start {
        Some(start) => Arc::clone(start),
        None => Arc::new(init::<C>(settings, &mut draw)?),
    };
    let (mut state, mut chooser) = (C::State::clone(&initial), Chooser::default());
    let mut drawn = draw.dice().tape.len();
    let mut heads = vec![(0, drawn as u32)];
    let mut commands = Vec::with_capacity(kinds.len());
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
        commands.push(step.map_err(|reason| Error::Refused {
            number: heads.len(),
            command: describe::<C>(&state, kind),
            state: brief(&state),
            reason,
        })?);
        let end = draw.dice().tape.len();
        heads.push((kind as u32, (end - drawn) as u32));
        drawn = end;
    }
    let tape = Tape {
        words: std::mem::take(&mut draw.dice().tape),
        heads,
        first_var,
        rejections: chooser.efforts.rejections(),
        rejections_by_kind: OnceLock::new(),
    };
    let mut settings = settings.clone();
    settings.followed = Some(kinds.iter().copied().collect());
    let sequence = Sequence {
        initial,
        commands,
        last: state,
        settings: Arc::new(settings),
        origin: Origin::Generated(tape),
    };
    Ok((sequence, draw.dice().next_var > first_var))
}

/// An initial state, drawn until it is possible.
pub(crate) fn init<C: Model>(settings: &Settings, draw: &mut Draw) -> Result<C::State, Error> {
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
pub(crate) fn describe<C: Model>(state: &C::State, kind: usize) -> String {
    let name = guard(|| (kind < C::kinds(state)).then(|| C::name(state, kind).to_owned()));
    match name.ok().flatten().filter(|name| !name.is_empty()) {
        Some(name) => format!("{name} (kind {kind})"),
        None => format!("kind {kind}"),
    }
}
