//! Passes that treat the commands of a `ROUTED` model as waypoints.
//!
//! They only delete or reorder; replay bridges the gaps. A span is a *detour* if `route` has a
//! shorter way to the command after it. Nothing can be gained inside a span that is none, which
//! spares most searches and executions.

use super::pass::{Context, chunk_size, pairs};
use crate::choice::Record;
use crate::replay::{Edit, SHORT};

/// How many chunks of a size are looked at, to see if any of that size is a detour.
const SAMPLES: usize = 16;
/// Detours that overlap by all but one part in this many count as one.
const OVERLAP: usize = 16;
/// The longest walk whose pairs of commands are all tried.
const MAX_PAIRED: usize = 48;
/// The most walks that a pass over the state graph offers.
const MAX_WALKS: usize = 200;

/// Most bugs need only the command that fails.
pub(super) fn only_last(&Context { view, .. }: &Context<'_>) -> Vec<Edit> {
    Vec::from_iter((view.len() > 1).then(|| Edit::nearest().without_all(1..view.len())))
}

/// Chunks of halving size, from the back.
pub(super) fn chunks(
    &Context { view, model, .. }: &Context<'_>,
    position: usize,
) -> Option<Vec<Edit>> {
    let (size, body) = (chunk_size(position).filter(|&size| size > 1)?, view.body());
    if 3 * size / 2 > body.len() {
        return Some(Vec::new());
    }
    let ends = (body.start + 1..body.end + 1).rev().step_by(size);
    let chunks = Vec::from_iter(ends.map(|end| end.saturating_sub(size).max(1)..end));
    let samples = chunks.iter().rev().step_by(chunks.len().div_ceil(SAMPLES));
    if !model.has_detour(&Vec::from_iter(samples.cloned())) {
        // If a whole sample has none, smaller chunks will have none either.
        return (chunks.len() < SAMPLES).then(Vec::new);
    }
    let drop = |chunk| Edit::nearest().without_all(chunk);
    Some(chunks.into_iter().map(drop).collect())
}

/// Each smallest detour. If one holds a command that the failure needs, so do
/// all the spans around it, and they need not be tried.
pub(super) fn detour(context: &Context<'_>, position: usize) -> Option<Vec<Edit>> {
    let body = context.view.body();
    let from = body.clone().nth(position)?;
    let (first, last) = context.searched.get();
    if first < from && from <= last {
        return Some(Vec::new());
    }
    let span = context.model.first_detour(from..body.end)?;
    context
        .searched
        .set((from, span.start + span.len() / OVERLAP));
    Some(vec![Edit::nearest().without_all(span)])
}

/// What fails may be the place that the last command reaches, by whatever edge.
pub(super) fn same_place(&Context { view, model, .. }: &Context<'_>) -> Vec<Edit> {
    let take = |(count, kinds): (usize, Vec<usize>)| {
        Edit::ending(&view.recording, count, kinds.into_iter().map(Record::empty))
    };
    model.routes_to_the_end().into_iter().map(take).collect()
}

/// One or two commands, in either order, and then the last.
pub(super) fn few(&Context { view, model, .. }: &Context<'_>) -> Vec<Edit> {
    let last = view.len();
    if !(2..=MAX_PAIRED).contains(&last) {
        return Vec::new();
    }
    if let Some(walks) = model.walks().filter(|walks| walks.is_complete()) {
        let kinds = Vec::from_iter(view.recording.kinds().skip(1));
        let walks = walks.through_few(&kinds).into_iter().take(MAX_WALKS);
        return walks
            .map(|walk| Edit::ending(&view.recording, 0, walk))
            .collect();
    }
    let via = |indexes: &[usize]| {
        let records = indexes
            .iter()
            .chain([&last])
            .map(|&it| view.record(it).clone());
        Edit::ending(&view.recording, 0, records)
    };
    let mut edits = Vec::from_iter((1..last).map(|only| via(&[only])));
    for (first, second) in pairs(1..last) {
        edits.extend([via(&[first, second]), via(&[second, first])]);
    }
    edits
}

/// On a small graph this proves that the walk is the shortest.
pub(super) fn every_shorter(&Context { view, model, .. }: &Context<'_>) -> Vec<Edit> {
    if !(2..=SHORT).contains(&view.len()) {
        return Vec::new();
    }
    let walks = model
        .walks()
        .map(|it| it.shortest(view.len() - 1, MAX_WALKS));
    let walks = walks.into_iter().flatten();
    walks
        .map(|walk| Edit::ending(&view.recording, 0, walk))
        .collect()
}
