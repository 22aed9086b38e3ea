//! How the watchdog's thread shows a case, if a call hangs or shrinking takes long.

use std::sync::Arc;

use fugato_core::runner::Series;

use crate::check::environment;
use crate::check::repeat::RepeatCommand;
use crate::execute::{Describe, catch};
use crate::report::hang;
use crate::{Commands, Model};

/// `generated` is the series and seed of a case that is newly generated.
///
/// A sequence may not be `Send`, and formatting every new case is too slow. So the watchdog gets
/// the means to generate it again, or failing that the names of its commands.
pub(super) fn describer<C: Model>(
    commands: &Commands<C>,
    generated: Option<(&Series<C>, u64)>,
    repeat: RepeatCommand,
) -> Describe {
    if let Some((series, seed)) = generated
        && let Some(series) = series.portable()
    {
        let generate = move || series().generate(seed);
        let lines = move || generate().map_or(Vec::new(), |again| hang::lines(&again));
        return from_lines(lines, repeat);
    }
    let names_only = generated.is_some() && !environment::repeats();
    if names_only && !C::NAMES.is_empty() {
        let kinds = Vec::from_iter(commands.as_slice().iter().map(Model::kind));
        return from_lines(move || hang::names(C::NAMES, &kinds), repeat);
    }
    let lines = if names_only {
        hang::names_in_state
    } else {
        hang::lines
    };
    let lines = catch(|| lines(commands)).unwrap_or_default();
    from_lines(move || lines.clone(), repeat)
}

/// `lines` gives a line for each command.
pub(super) fn from_lines(
    lines: impl Fn() -> Vec<String> + Send + Sync + 'static,
    repeat: RepeatCommand,
) -> Describe {
    Arc::new(move |position| hang::describe(&lines(), position, &repeat.to_string()))
}
