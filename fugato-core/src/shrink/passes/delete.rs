//! Passes that only delete commands.

use super::pass::{Context, MAX_EDITS, chunk_size, pairs};
use crate::draw::Repair;
use crate::hash::StableSet;
use crate::replay::{Edit, group_by, sort_by_number};

/// A bug about one key needs only the commands that name it.
pub(super) fn keep_related(&Context { view, .. }: &Context<'_>) -> Vec<Edit> {
    if !view.stopped_at_last || view.len() <= 6 {
        return Vec::new();
    }
    let values = |record| {
        let answers = view.slots_of(record).map(|slot| view.answer(slot));
        answers
            .filter(|answer| answer.is_value())
            .map(|answer| answer.id())
    };
    let wanted: StableSet<u64> = values(view.len()).collect();
    let related = |record| values(record).any(|id| wanted.contains(&id));
    let plain = |record| values(record).next().is_none();
    let unrelated = view
        .body()
        .filter(|&record| !related(record) && !plain(record));
    Vec::from_iter((!wanted.is_empty()).then(|| Edit::exact().without_each(unrelated)))
}

/// Many bugs need nothing from long ago.
pub(super) fn keep_suffix(&Context { view, .. }: &Context<'_>) -> Vec<Edit> {
    let short = [2, 8, 32]
        .into_iter()
        .filter(|&length| length <= view.len() / 2);
    let suffix = |length: usize| Edit::nearest().without_all(1..view.len() + 1 - length);
    short.map(suffix).collect()
}

/// Most kinds, queries above all, have nothing to do with a given bug.
pub(super) fn drop_kind(&Context { view, .. }: &Context<'_>) -> Vec<Edit> {
    let mut kinds = group_by(view.body(), |index| view.record(index).kind as u64);
    kinds.retain(|kind| kind.len() >= 3 && kind.len() >= view.len() / 16);
    sort_by_number(&mut kinds, |kind| -(kind.len() as i128));
    let drop = |kind| Edit::exact().without_each(kind);
    kinds.into_iter().map(drop).collect()
}

/// Chunks of halving size, from the back, since later commands depend on earlier ones.
pub(super) fn drop_chunks(
    &Context { view, .. }: &Context<'_>,
    position: usize,
) -> Option<Vec<Edit>> {
    let size = chunk_size(position).filter(|&size| size > 1)?;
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
pub(super) fn drop_one(&Context { view, .. }: &Context<'_>, position: usize) -> Option<Vec<Edit>> {
    let index = view.body().nth_back(position)?;
    let repairs = [Repair::Exact, Repair::Nearest, Repair::FromTop];
    Some(
        repairs
            .map(|repair| Edit::new(repair).without(index))
            .into(),
    )
}

/// Two commands that undo each other can only go together.
pub(super) fn drop_two(&Context { view, .. }: &Context<'_>) -> Vec<Edit> {
    let drop = |(first, second)| {
        [Repair::Exact, Repair::Nearest]
            .map(|repair| Edit::new(repair).without(first).without(second))
    };
    pairs(view.body()).flat_map(drop).take(MAX_EDITS).collect()
}

/// Three neighbours or more that undo each other, unseen by the model.
pub(super) fn drop_span(&Context { view, .. }: &Context<'_>) -> Vec<Edit> {
    let spans = pairs(view.body()).filter(|(first, last)| last - first > 1);
    let drop = |(first, last)| Edit::nearest().without_all(first..last + 1);
    spans.map(drop).take(MAX_EDITS).collect()
}

/// Where a test stopped is only a hint, so in the end it is checked.
pub(super) fn drop_last(&Context { view, .. }: &Context<'_>) -> Vec<Edit> {
    Vec::from_iter(
        view.stopped_at_last
            .then(|| Edit::exact().without(view.len())),
    )
}
