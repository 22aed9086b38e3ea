//! Sequences that a seed decides.

use std::cell::Cell;
use std::sync::Arc;

use super::builder::{Blueprint, Builder, INITIAL_STATES, NO_INITIAL_STATE};
use super::chooser::{Chooser, Function};
use super::guide::Guide;
use super::settings::{DEFAULT_LENGTH, Settings, Turn};
use crate::choice::{Random, Var};
use crate::error::Error;
use crate::hash::chain;
use crate::model::{CloneCheck, Model};
use crate::replay::{Origin, Rules, Sequence};
use crate::technique::uses;
use crate::text::brief;
use crate::unwind::guard;

/// One sequence in this many is checked for a shallow `Clone`, unless a runner's first is.
const CLONE_CHECK_EVERY: u64 = 32;
/// The search for an initial state that allows a command ends after this many rejected draws.
const MAX_REJECTIONS: u64 = 10_000_000;

pub(crate) fn random<C: Model>(
    blueprint: &Blueprint<'_, C>,
    seed: u64,
) -> Result<Sequence<C>, Error> {
    let settings = blueprint.settings;
    let failed = |place, message| Error::Model {
        place,
        message,
        seed,
        settings: format!("{:?}", blueprint.generator),
    };
    let mut random = Random::new(seed);
    let length = draw_length(settings, &mut random);
    let mut draw = blueprint.random_draw(random, settings.swarms());
    if let Some((bias, random)) = draw.random_source().active_bias()
        && settings.is_contended
        && !random.one_in(4)
    {
        bias.contend(random);
    }
    let mut chooser = Chooser::new(Arc::clone(&settings.rules));
    chooser.is_plain = is_plain(settings);

    let (mut last_state, mut rejections) = (None, 0);
    for _ in 0..INITIAL_STATES {
        let initial = blueprint.try_initial(&mut draw);
        let initial = initial.map_err(|message| failed("`init`".to_owned(), message))?;
        let has_drawn = !draw.random_source().tape.is_empty();
        if let Some(initial) = initial {
            let mut builder = Builder::new(blueprint, initial, &mut draw, &mut chooser);
            builder.clone_check = clone_check(settings.turn, seed);
            fill(&mut builder, settings, length).map_err(|it| failed(place(&builder), it))?;
            if !builder.commands.is_empty() || length == 0 {
                builder
                    .clone_check
                    .as_ref()
                    .map_or(Ok(()), CloneCheck::finish)?;
                return Ok(builder.finish());
            }
            last_state = Some(builder.state);
        }
        draw.random_source().rewind(0, blueprint.first_var);
        rejections += chooser.retries.total();
        // If `init` draws nothing, every state will be the same.
        if !has_drawn || rejections > MAX_REJECTIONS {
            break;
        }
    }
    Err(match last_state {
        Some(state) => no_first_command::<C>(&state, &chooser),
        None => Error::Setting(NO_INITIAL_STATE.to_owned()),
    })
}

/// Most bugs are shallow, and a skewed first case would only delay them.
fn is_plain(settings: &Settings) -> bool {
    settings.turn == Turn::First && uses("a plain first case")
}

fn draw_length(settings: &Settings, random: &mut Random) -> usize {
    let (shortest, longest) = settings.lengths();
    // A test stops at the failure, so length costs nothing once it finds one.
    if settings.swarms() && !random.one_in(4) && uses("full length") {
        return longest;
    }
    shortest + random.up_to((longest - shortest) as u128) as usize
}

fn clone_check<C: Model>(turn: Turn, seed: u64) -> Option<CloneCheck<C>> {
    let is_sampled = (chain(seed, 0) >> 32).is_multiple_of(CLONE_CHECK_EVERY);
    match turn {
        Turn::First => CloneCheck::new(true),
        Turn::Unknown if is_sampled => CloneCheck::new(false),
        Turn::Unknown | Turn::Later => None,
    }
}

fn fill<C: Model>(
    builder: &mut Builder<'_, C>,
    settings: &Settings,
    length: usize,
) -> Result<(), String> {
    builder.reserve(length);
    builder.chooser.calling = (Function::Init, 0);
    if let Some(reading) = settings.guidance().filter(|_| uses("guidance"))
        && (is_plain(settings) || !builder.draw.random_source().random.one_in(4))
    {
        builder.guide = guard(|| Guide::new::<C>(reading, &builder.state))?;
    }
    builder.extend(
        length,
        #[inline(always)]
        |it| it.chooser.command::<C>(&it.state, it.draw),
    )
}

/// The model function that was being called, and for which command.
fn place<C: Model>(builder: &Builder<'_, C>) -> String {
    let (function, kind) = builder.chooser.calling;
    let function = match function {
        Function::Init => return "`init`".to_owned(),
        Function::Run => "run",
        Function::Freq => "freq",
        Function::Args => "args",
        Function::Valid => "valid",
        Function::NextState => "next_state",
    };
    let name = builder.name(kind).unwrap_or(format!("kind {kind}"));
    let number = builder.commands.len() + 1;
    format!("`{function}` of {name}, at command {number}")
}

fn no_first_command<C: Model>(state: &C::State, chooser: &Chooser) -> Error {
    let reason = |kind| {
        (
            C::name(state, kind).to_owned(),
            chooser.obstacle::<C>(state, kind),
        )
    };
    Error::NoFirstCommand {
        state: brief(state),
        reasons: C::offered(state).map(reason).collect(),
    }
}

/// A number above those of the `Var`s in a given initial state: those that its `Debug` shows,
/// and hidden ones that a few trial sequences pick from it.
pub(crate) fn first_free_var<C: Model>(state: &Arc<C::State>, rules: &Arc<Rules>) -> u32 {
    const TRIALS: u64 = 8;
    const FIRST_TRIAL_VAR: u32 = 1 << 30;
    let blueprint = Blueprint::<C> {
        settings: &Settings {
            rules: Arc::clone(rules),
            length: Some((DEFAULT_LENGTH, DEFAULT_LENGTH)),
            ..Settings::default()
        },
        start: Some(state),
        first_var: FIRST_TRIAL_VAR,
        generator: &(),
        has_made_vars: Cell::new(false),
    };
    let words = (0..TRIALS).flat_map(|seed| match random(&blueprint, seed).map(|it| it.origin) {
        Ok(Origin::Generated(tape)) => tape.words,
        _ => Vec::new(),
    });
    let shown = Var::first_unused_in(state);
    let picked = words.filter_map(Var::with_id).map(|var| var.0);
    let hidden = picked.filter(|number| (shown..FIRST_TRIAL_VAR).contains(number));
    // The trials may have missed the highest.
    hidden.max().map_or(shown, |highest| 2 * highest + 100)
}
