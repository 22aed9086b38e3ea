//! Sequences whose kinds are given.

use std::sync::Arc;

use super::builder::{Blueprint, Builder};
use super::chooser::Chooser;
use crate::choice::Random;
use crate::error::Error;
use crate::model::Model;
use crate::replay::{Sequence, kind_refusal};

/// A command of each of `kinds` in turn.
pub(crate) fn follow<C: Model>(
    blueprint: &Blueprint<'_, C>,
    kinds: &[usize],
    seed: u64,
) -> Result<Sequence<C>, Error> {
    let mut draw = blueprint.random_draw(Random::new(seed), blueprint.settings.swarms());
    let initial = blueprint.initial(&mut draw)?;
    let mut chooser = Chooser::default();
    let mut builder = Builder::new(blueprint, initial, &mut draw, &mut chooser);
    builder.reserve(kinds.len());
    let mut refusal = None;
    let outcome = builder.extend(kinds.len(), |builder| {
        let kind = kinds[builder.commands.len()];
        refusal = kind_refusal::<C>(kind, &builder.state);
        if refusal.is_some() {
            return None;
        }
        let command = builder.chooser.of_kind(&builder.state, kind, builder.draw);
        refusal = command.is_none().then(|| builder.chooser.rejection(kind));
        Some((kind, command?))
    });
    let panic = outcome.err().map(|it| format!("the model failed: {it}"));
    if let Some(reason) = panic.or(refusal.map(str::to_owned)) {
        return Err(builder.refused(Some(kinds[builder.commands.len()]), reason));
    }
    let mut sequence = builder.finish();
    Arc::make_mut(&mut sequence.rules).followed = Some(kinds.iter().copied().collect());
    Ok(sequence)
}
