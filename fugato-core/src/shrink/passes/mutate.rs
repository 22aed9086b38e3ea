//! The last resort: shorter sequences made by random edits.
//!
//! Some minima need several changes at once, and the model cannot tell which. Ranking these
//! edits by the model, as the costly passes do, finds fewer of them.

use super::pass::{Context, Depth};
use crate::choice::{Answer, Random, Record};
use crate::draw::Repair;
use crate::hash::{StableMap, chain};
use crate::replay::{Edit, SHORT, Slot, View};

/// The other passes leave little to gain in a shorter sequence.
const SHORTEST: usize = 5;
const MOST_EDITS: usize = 200;

/// Whether this is a new result, with no branches, for which commands may be made up.
pub(super) fn is_last_resort(context: &Context<'_>) -> bool {
    let view = context.view;
    let suits = view.len() <= SHORT && view.recording.parallel().is_empty();
    suits && context.model.may_invent() && context.depth != Depth::Glance
}

/// Each edit changes some commands or values, drops a few commands and may move others.
pub(super) fn random_edits(context: &Context<'_>) -> Vec<Edit> {
    let Context { view, model, .. } = *context;
    if view.len() < SHORTEST || !is_last_resort(context) {
        return Vec::new();
    }
    let random = &mut Random::new(view.recording.records.iter().map(Record::id).fold(0, chain));
    let place = |random: &mut Random| 1 + random.below(view.body().len() as u64) as usize;
    let mut moves = StableMap::default();
    let mut one = || {
        let mut edit = Edit::new(random.among(&[Repair::Exact, Repair::Nearest, Repair::FromTop]));
        match random.below(5) {
            0 => {
                let count = random.below(view.len() as u64) as usize;
                let moves = moves.entry(count);
                let moves = moves.or_insert_with(|| model.moves_after(view, count));
                if let Some(record) = one_of(random, moves) {
                    edit = edit.put(count + 1, record.clone());
                }
            }
            1 => edit = change_many(view, random, edit),
            _ => {
                while random.one_in(2) {
                    edit = change_one(view, random, edit);
                }
            }
        }
        edit = edit.without(place(random));
        while random.one_in(2) {
            edit = edit.without(place(random));
        }
        while random.one_in(3) {
            edit = edit.moving(place(random), place(random));
        }
        edit
    };
    let count = (view.len().pow(2) / 2).min(MOST_EDITS);
    (0..count).map(|_| one()).collect()
}

/// Changes about one value for each command.
fn change_many(view: &View, random: &mut Random, edit: Edit) -> Edit {
    (0..view.len().min(view.slots().len())).fold(edit, |edit, _| {
        let slot = random.among(view.slots());
        (another(view, random, slot).into_iter()).fold(edit, |edit, answer| edit.set(slot, answer))
    })
}

/// Changes one value, alone or with its equals.
fn change_one(view: &View, random: &mut Random, edit: Edit) -> Edit {
    let Some(group) = one_of(random, view.groups()) else {
        return edit;
    };
    (another(view, random, group[0]).iter()).fold(edit, |edit, answer| {
        edit.set_all(&view.recording, group, answer)
    })
}

/// A neighbour of the slot's number, or a value that it could have.
fn another(view: &View, random: &mut Random, slot: Slot) -> Option<Answer> {
    match view.answer(slot) {
        Answer::Number(number) if random.one_in(2) => {
            Some(number.with(number.value.saturating_add(random.among(&[-1, -1, 1]))))
        }
        _ => one_of(random, &view.alternatives(view.choice(slot))).cloned(),
    }
}

fn one_of<'a, T>(random: &mut Random, items: &'a [T]) -> Option<&'a T> {
    items.get(random.below(items.len() as u64) as usize)
}
