//! Passes that change one thing so that a command can go, or move commands.

use super::pass::{Context, MAX_EDITS, pairs};
use crate::choice::Number;
use crate::replay::{Edit, Slot, View, sort_by_number};

/// The most other values to try in one slot.
const ALTERNATIVES: usize = 6;

/// Each of `edits` together with each single deletion.
fn and_drop(view: &View, edits: impl Iterator<Item = Edit>) -> Vec<Edit> {
    let each = |edit: Edit| {
        view.body()
            .rev()
            .map(move |index| edit.clone().without(index))
    };
    edits.flat_map(each).take(MAX_EDITS).collect()
}

/// Drops a command and gives its amount to others, or takes it from one.
pub(super) fn merge_amounts(&Context { view, .. }: &Context<'_>) -> Vec<Edit> {
    let numbers = |record| {
        view.slots_of(record)
            .filter_map(|slot| Some((slot, view.number(slot)?)))
    };
    let mut edits = Vec::new();
    let both_ways = pairs(view.commands()).flat_map(|(a, b)| [(a, b), (b, a)]);
    for (giver, taker) in both_ways.take(MAX_EDITS) {
        for (from, amount) in numbers(giver).take(ALTERNATIVES) {
            for (to, number) in numbers(taker).take(ALTERNATIVES) {
                let edit = Edit::nearest().without(giver);
                if view.argument(from) == view.argument(to) {
                    edits.push(pour(view, edit, amount.value, from, to));
                } else if let Some(rest) = number.value.checked_sub(amount.value)
                    && number.contains(rest)
                    && from.choice == to.choice
                {
                    edits.push(edit.set(to, number.with(rest)));
                }
            }
        }
    }
    edits.truncate(MAX_EDITS);
    edits
}

/// Adds `amount` to the slot `to`, and what overflows to the same draw of other
/// commands.
fn pour(view: &View, mut edit: Edit, mut amount: i128, from: Slot, to: Slot) -> Edit {
    let others = view.slots().iter().rev().filter(|&&slot| {
        slot != to && slot.record != from.record && view.argument(slot) == view.argument(from)
    });
    for &slot in [to].iter().chain(others) {
        let Some(
            number @ Number {
                value, low, high, ..
            },
        ) = view.number(slot)
        else {
            continue;
        };
        let filled = value.saturating_add(amount).clamp(low, high);
        amount -= filled - value;
        edit = edit.set(slot, number.with(filled));
        if amount == 0 {
            break;
        }
    }
    edit
}

/// Drops a command and shifts the numbers of another draw, before it or after it,
/// by its amount. That keeps deadlines and offsets where they were.
pub(super) fn shift_and_drop(&Context { view, .. }: &Context<'_>) -> Vec<Edit> {
    let mut edits = Vec::new();
    let droppable = view
        .slots()
        .iter()
        .rev()
        .filter(|slot| view.body().contains(&slot.record));
    for (&from, domain) in
        droppable.flat_map(|from| view.domains().iter().map(move |domain| (from, domain)))
    {
        let Some(amount) = view.amount(from).filter(|_| !domain.contains(&from)) else {
            continue;
        };
        let (before, after) =
            domain.split_at(domain.partition_point(|slot| slot.record < from.record));
        for (slots, amount) in [
            (before, amount.value.saturating_neg()),
            (after, amount.value),
        ] {
            let shift = |edit: Edit, &slot: &Slot| {
                let number = view.amount(slot)?;
                let value = number
                    .value
                    .checked_add(amount)
                    .filter(|&value| number.contains(value))?;
                Some(edit.set(slot, number.with(value)))
            };
            let mut numbers = slots.iter().filter(|&&slot| view.number(slot).is_some());
            edits.extend(numbers.try_fold(Edit::nearest().without(from.record), shift));
        }
        if edits.len() >= MAX_EDITS {
            break;
        }
    }
    edits
}

/// Raises all numbers of a domain to the top, so that fewer commands do as much,
/// and drops one or two.
pub(super) fn raise_and_drop(&Context { view, .. }: &Context<'_>) -> Vec<Edit> {
    let raise = |domain: &Vec<Slot>| {
        let top = |&slot: &Slot| {
            view.number(slot)
                .map(|number| (slot, number.with(number.high)))
        };
        domain
            .iter()
            .filter_map(top)
            .fold(Edit::nearest(), |edit, (slot, top)| edit.set(slot, top))
    };
    let varied =
        |domain: &&Vec<Slot>| view.number(domain[0]).is_some() && view.values_in(domain).len() > 1;
    let raised: Vec<_> = view.domains().iter().filter(varied).map(raise).collect();
    if raised.is_empty() {
        // Or every pair of commands would be visited for nothing.
        return Vec::new();
    }
    let two = |(first, second)| {
        raised
            .iter()
            .map(move |edit| edit.clone().without(first).without(second))
    };
    let mut edits = and_drop(view, raised.iter().cloned());
    edits.extend(pairs(view.body()).flat_map(two).take(MAX_EDITS));
    edits
}

/// Lowers a number of the initial state, such as a capacity, and drops a command.
pub(super) fn lower_start_and_drop(&Context { view, .. }: &Context<'_>) -> Vec<Edit> {
    let lower = |slot| {
        let number = view
            .number(slot)
            .filter(|number| number.value > number.origin())?;
        Some(Edit::nearest().set(slot, number.with(number.value - 1)))
    };
    and_drop(view, view.slots_of(0).filter_map(lower))
}

/// Makes two values one, and drops a command that named one of them.
pub(super) fn equate_and_drop(&Context { view, .. }: &Context<'_>) -> Vec<Edit> {
    let mut edits = Vec::new();
    for domain in view.domains() {
        let values = view.values_in(domain);
        for (old, new) in values
            .iter()
            .flat_map(|a| values.iter().map(move |b| (a, b)))
        {
            if old != new && edits.len() < MAX_EDITS {
                let edit = Edit::nearest().set_all(&view.recording, old, view.answer(new[0]));
                let users = old.iter().chain(new).map(|slot| slot.record);
                let droppable = users.filter(|record| view.body().contains(record));
                edits.extend(droppable.map(|record| edit.clone().without(record)));
            }
        }
    }
    edits
}

/// Points one argument at something else, and drops a command.
pub(super) fn repoint_and_drop(&Context { view, .. }: &Context<'_>) -> Vec<Edit> {
    let edits = view.slots().iter().rev().flat_map(|&slot| {
        let others = view
            .alternatives(view.choice(slot))
            .into_iter()
            .take(ALTERNATIVES);
        others.map(move |answer| Edit::nearest().set(slot, answer))
    });
    and_drop(view, edits)
}

/// Reverses the order of a domain's values, which turns tie-breaks around, and
/// drops a command.
pub(super) fn mirror_and_drop(
    &Context { view, .. }: &Context<'_>,
    position: usize,
) -> Option<Vec<Edit>> {
    let domain = view
        .domains()
        .get(position)
        .filter(|_| position < ALTERNATIVES)?;
    let mut values = view.values_in(domain);
    values.retain(|value| view.number(value[0]).is_some());
    sort_by_number(&mut values, |value| {
        view.number(value[0]).map_or(0, |it| it.value)
    });
    let set = |edit: Edit, (old, new): (&Vec<Slot>, &Vec<Slot>)| {
        edit.set_all(&view.recording, old, view.answer(new[0]))
    };
    let mirrored = values
        .iter()
        .zip(values.iter().rev())
        .fold(Edit::nearest(), set);
    Some(and_drop(
        view,
        (values.len() > 1).then_some(mirrored).into_iter(),
    ))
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
