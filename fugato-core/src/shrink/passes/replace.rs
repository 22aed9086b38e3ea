//! Passes that ask the model for other commands.

use super::mutate::is_last_resort;
use super::pass::{Context, MAX_EDITS, pairs};
use crate::choice::Record;
use crate::explore::Shortcut;
use crate::hash::StableMap;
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

/// Replaces two commands by any one that the model allows in place of either.
pub(super) fn two_by_one(&Context { view, model, .. }: &Context<'_>) -> Vec<Edit> {
    if !model.may_invent() || view.len() > SHORT {
        return Vec::new();
    }
    let (mut edits, mut moves) = (Vec::new(), StableMap::default());
    for (first, second) in pairs(view.commands()) {
        for (kept, dropped) in [(first, second), (second, first)] {
            // Next to each other, both ways give the same sequence.
            if kept == dropped + 1 {
                continue;
            }
            let moves = moves
                .entry(kept)
                .or_insert_with(|| model.moves_after(view, kept - 1));
            let replace = |it: &Record| Edit::nearest().put(kept, it.clone()).without(dropped);
            edits.extend(moves.iter().map(replace));
        }
        if edits.len() >= MAX_EDITS {
            break;
        }
    }
    edits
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
