//! Passes that put other commands in the place of some.

use super::mutate::is_last_resort;
use super::pass::Context;
use crate::explore::Shortcut;
use crate::replay::{Edit, SHORT, sort_by_number};

/// The most kinds of command to end with in place of the last two.
const ENDINGS: usize = 24;

/// Takes a shorter way to a state that the sequence passes through.
pub(super) fn shortcuts(&Context { view, model, .. }: &Context<'_>) -> Vec<Edit> {
    if !model.may_invent() || view.len() > SHORT {
        return Vec::new();
    }
    let mut shortcuts = model.shortcuts(view);
    let saving = |way: &Shortcut| way.to - way.from - way.records.len();
    sort_by_number(&mut shortcuts, |way| -(saving(way) as i128));
    let take = |way: Shortcut| {
        let edit = Edit::exact().without_all(way.from + 1..way.to + 1);
        let records = (way.from + 1..).zip(way.records);
        records.fold(edit, |edit, (index, record)| edit.put(index, record))
    };
    shortcuts.into_iter().map(take).collect()
}

/// Ends with one command of each kind in place of the last two. The harm is often done
/// early, and another command would show it at once.
pub(super) fn look_sooner(context: &Context<'_>) -> Vec<Edit> {
    let view = context.view;
    if view.len() < 4 || !is_last_resort(context) {
        return Vec::new();
    }
    let count = view.len() - 2;
    let mut moves = context.model.moves_after(view, count);
    moves.dedup_by_key(|record| record.kind);
    let end = |record| Edit::ending(&view.recording, count, [record]);
    moves.into_iter().take(ENDINGS).map(end).collect()
}

/// Puts commands whose order does not matter in the order of their variants.
pub(super) fn sort_neighbours(
    &Context { view, model, .. }: &Context<'_>,
    position: usize,
) -> Option<Vec<Edit>> {
    let first = 1 + position;
    if !model.may_invent() || !view.body().contains(&(first + 1)) {
        return None;
    }
    let [a, b] = [first, first + 1].map(|index| view.record(index).clone());
    // Commands of one kind are put in order by their values, more cheaply.
    let unsorted = a.kind > b.kind || (a.kind == b.kind && view.len() <= 16);
    Some(Vec::from_iter(
        unsorted.then(|| Edit::exact().put(first, b).put(first + 1, a)),
    ))
}
