//! Passes that make a sequence less parallel.

use super::pass::Context;
use crate::replay::Edit;

/// Runs everything in sequence: the bug may not be a race at all.
pub(super) fn serialize_all(&Context { view, .. }: &Context<'_>) -> Vec<Edit> {
    let part = view.recording.parallel();
    if part.is_empty() {
        return Vec::new();
    }
    vec![part.fold(Edit::exact(), |edit, index| edit.in_branch(index, 0))]
}

/// Moves a branch's first command to the prefix or its last to the suffix, or
/// joins it to an earlier branch.
pub(super) fn serialize_one(
    &Context { view, .. }: &Context<'_>,
    position: usize,
) -> Option<Vec<Edit>> {
    let part = view.recording.parallel();
    let branch = u8::try_from(position + 1).ok()?;
    if part.clone().all(|index| view.record(index).branch < branch) {
        return None;
    }
    let own = Vec::from_iter(
        part.clone()
            .filter(|&index| view.record(index).branch == branch),
    );
    let moves = [(own.first(), part.start), (own.last(), part.end - 1)];
    let moved = moves
        .into_iter()
        .filter_map(|(from, to)| Some(Edit::exact().in_branch(*from?, 0).moving(*from?, to)));
    let join = |earlier| {
        own.iter()
            .fold(Edit::exact(), |edit, &index| edit.in_branch(index, earlier))
    };
    Some(moved.chain((1..branch).map(join)).collect())
}

/// Keeps one command of the branches, in two of them: alone, and after the prefix. A command
/// that is not atomic often shows that against itself, with less to set up.
pub(super) fn against_itself(
    &Context { view, model, .. }: &Context<'_>,
    position: usize,
) -> Option<Vec<Edit>> {
    let part = view.recording.parallel();
    let index = part.clone().nth(position)?;
    if !model.may_invent() || part.len() < 2 || view.len() == 2 {
        return None;
    }
    let (first, record) = (part.start, view.record(index));
    let pair = Edit::nearest()
        .put(first, record.clone())
        .put(first + 1, record.clone())
        .in_branch(first, 1)
        .in_branch(first + 1, 2)
        .without_all(first + 2..view.len() + 1);
    Some(vec![pair.clone().without_all(1..first), pair])
}
