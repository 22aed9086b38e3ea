//! Passes that only delete commands.

use std::ops::Range;

use super::edit::Edit;
use super::explore::Explore;
use super::passes::Spot;
use super::view::{View, group_by, sort_by_number};
use crate::draw::Fit;
use crate::hash::StableSet;

/// The most edits that a pass over pairs of commands proposes.
pub(super) const MAX_EDITS: usize = 600;

/// A bug about one key needs only the commands that name it.
pub(super) fn keep_related(view: &View, _: &dyn Explore, spot: Spot) -> Option<Vec<Edit>> {
    spot.only().filter(|()| view.stepwise && view.len() > 6)?;
    let values = |record| {
        let answers = view.slots_of(record).map(|slot| view.answer(slot));
        answers
            .filter(|answer| answer.is_value())
            .map(|answer| answer.id())
    };
    let wanted: StableSet<u64> = values(view.len()).collect();
    let related = |record| values(record).any(|id| wanted.contains(&id));
    let plain = |record| values(record).next().is_none();
    let strangers = view
        .body()
        .filter(|&record| !related(record) && !plain(record));
    (!wanted.is_empty()).then(|| vec![Edit::exact().without_each(strangers)])
}

/// Many bugs need nothing from long ago.
pub(super) fn keep_suffix(view: &View, _: &dyn Explore, spot: Spot) -> Option<Vec<Edit>> {
    spot.only()?;
    let short = [2, 8, 32]
        .into_iter()
        .filter(|&length| length <= view.len() / 2);
    let suffix = |length: usize| Edit::nearest().without_all(1..view.len() + 1 - length);
    Some(short.map(suffix).collect())
}

/// Most kinds, queries above all, have nothing to do with a given bug.
pub(super) fn drop_kind(view: &View, _: &dyn Explore, spot: Spot) -> Option<Vec<Edit>> {
    spot.only()?;
    let mut kinds = group_by(view.body(), |index| view.record(index).kind as u64);
    kinds.retain(|kind| kind.len() >= 3 && kind.len() >= view.len() / 16);
    sort_by_number(&mut kinds, |kind| -(kind.len() as i128));
    let drop = |kind| Edit::exact().without_each(kind);
    Some(kinds.into_iter().map(drop).collect())
}

/// Chunks of halving size, from the back, since later commands lean on earlier.
pub(super) fn drop_chunks(view: &View, _: &dyn Explore, spot: Spot) -> Option<Vec<Edit>> {
    let size = spot.chunk_size().filter(|&size| size > 1)?;
    let body = view.body();
    let count = if 3 * size / 2 <= body.len() {
        body.len().div_ceil(size)
    } else {
        0
    };
    let chunk = |index| {
        let end: usize = body.end - index * size;
        Edit::exact().without_all(end.saturating_sub(size).max(1)..end)
    };
    Some((0..count).map(chunk).collect())
}

/// Each command from the back, with its dependents dropped or re-pointed.
pub(super) fn drop_one(view: &View, _: &dyn Explore, spot: Spot) -> Option<Vec<Edit>> {
    let index = view.body().nth_back(spot.position)?;
    let fits = [Fit::Exact, Fit::Nearest, Fit::FromTop];
    Some(fits.map(|fit| Edit::new(fit).without(index)).into())
}

/// Pairs of commands to work on, closest first.
pub(super) fn pairs(commands: Range<usize>) -> impl Iterator<Item = (usize, usize)> {
    let Range { start, end } = commands;
    let at_gap = move |gap| {
        (start..end - gap)
            .rev()
            .map(move |first| (first, first + gap))
    };
    (1..commands.len()).flat_map(at_gap)
}

/// Two commands that undo each other can only go together.
pub(super) fn drop_two(view: &View, _: &dyn Explore, spot: Spot) -> Option<Vec<Edit>> {
    spot.only()?;
    let drop = |(first, second)| {
        [Fit::Exact, Fit::Nearest].map(|fit| Edit::new(fit).without(first).without(second))
    };
    Some(pairs(view.body()).flat_map(drop).take(MAX_EDITS).collect())
}

/// A detour of three commands or more.
pub(super) fn drop_span(view: &View, _: &dyn Explore, spot: Spot) -> Option<Vec<Edit>> {
    spot.only()?;
    let spans = pairs(view.body()).filter(|(first, last)| last - first > 1);
    let drop = |(first, last)| Edit::nearest().without_all(first..last + 1);
    Some(spans.map(drop).take(MAX_EDITS).collect())
}

/// Where a test stopped is only a hint, so in the end it is checked.
pub(super) fn drop_last(view: &View, _: &dyn Explore, spot: Spot) -> Option<Vec<Edit>> {
    spot.only().filter(|()| view.stepwise)?;
    Some(vec![Edit::exact().without(view.len())])
}
