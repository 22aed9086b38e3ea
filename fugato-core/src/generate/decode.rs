//! Sequences that a fuzzer's input decides.

use std::sync::Arc;

use super::builder::{Blueprint, Builder};
use super::chooser::Chooser;
use super::nested::read_kind;
use super::random::random;
use super::settings::MAX_LENGTH;
use crate::choice::Random;
use crate::draw::{ByteSource, Draw, Source};
use crate::error::Error;
use crate::model::Model;
use crate::replay::Sequence;
use crate::unwind::attempt;

pub(crate) fn decode<C: Model>(
    blueprint: &Blueprint<'_, C>,
    input: &[u8],
) -> Result<Sequence<C>, Error> {
    let settings = blueprint.settings;
    let mut draw = blueprint.draw(Source::Bytes(ByteSource::new(input, blueprint.first_var)));
    let initial = read_initial(blueprint, &mut draw)?;
    let mut chooser = Chooser::default();
    let mut builder = Builder::new(blueprint, initial, &mut draw, &mut chooser);
    let longest = settings.length.map_or(MAX_LENGTH, |(_, longest)| longest);
    let mut current = None;
    let outcome = builder.extend(longest, |builder| {
        loop {
            current = None;
            let bytes = builder.draw.source.unread()?;
            bytes.depth = 0;
            let next_var = bytes.random.next_var;
            let kind = read_kind::<C>(bytes, &builder.state, &settings.rules)?;
            current = Some(kind);
            let command = attempt(|| C::args(&builder.state, kind, builder.draw));
            if let Some(command) = command.filter(|it| it.valid(&builder.state)) {
                return Some((kind, command));
            }
            // Its bytes stay used, so the later commands keep theirs.
            builder.draw.random_source().rewind(builder.taped, next_var);
            builder.chooser.retries.reject(kind, false);
        }
    });
    outcome.map_err(|message| builder.refused(current, format!("the model failed: {message}")))?;
    if builder.commands.is_empty() && builder.draw.source.unread().is_some() {
        // Nothing could run. If that is always so, fuzzing would test nothing for ever.
        random(blueprint, 0)?;
    }
    Ok(builder.finish())
}

fn read_initial<C: Model>(
    blueprint: &Blueprint<'_, C>,
    draw: &mut Draw,
) -> Result<Arc<C::State>, Error> {
    if let Some(initial) = blueprint.try_initial(draw).map_err(Error::init_failed)? {
        return Ok(initial);
    }
    // The bytes that follow may be no better, so the other tries are random.
    let mut random_draw = blueprint.random_draw(Random::new(0), false);
    let initial = blueprint.initial(&mut random_draw)?;
    std::mem::swap(draw.random_source(), random_draw.random_source());
    Ok(initial)
}
