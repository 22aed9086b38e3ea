//! Passes that make arguments simpler.

use super::pass::{Context, Depth, chunk_size};
use super::simpler::{self, descent};
use crate::choice::{Answer, Number, Role, Var};
use crate::hash::StableMap;
use crate::replay::{Edit, Slot, View, sort_by_number};

/// The most pairs of values to exchange in one domain.
const EXCHANGES: usize = 4;
/// With more numbers than this, it pays to lower them in chunks.
const MANY: usize = 32;

/// For each domain, all values at once: to the simplest, or else to the simplest
/// that keep them apart.
pub(super) fn simplest(&Context { view, .. }: &Context<'_>, position: usize) -> Option<Vec<Edit>> {
    let ascending = view.ascending_numbers(view.domains().get(position)?);
    let mut by_first_use = ascending.clone();
    sort_by_number(&mut by_first_use, |(_, slots)| {
        (slots[0].record as i128) << 64 | slots[0].choice as i128
    });
    let assign = |values: &[(Number, Vec<Slot>)], step: i128| {
        let mut edit = Edit::nearest();
        for (index, (number, slots)) in (0..).zip(values) {
            let value = number.origin().saturating_add(index * step);
            edit = edit.set_all(&view.recording, slots, &number.with(value));
        }
        edit
    };
    Some(vec![
        assign(&by_first_use, 0),
        assign(&by_first_use, 1),
        assign(&ascending, 1),
    ])
}

/// Where there are many numbers, sets chunks of halving size to the simplest.
pub(super) fn clear_chunks(
    &Context { view, .. }: &Context<'_>,
    position: usize,
) -> Option<Vec<Edit>> {
    let size = chunk_size(position).filter(|&size| size > 2)?;
    let raised = |&slot: &Slot| Some((slot, view.number(slot).filter(|n| n.value != n.origin())?));
    let numbers: Vec<_> = view.slots().iter().filter_map(raised).collect();
    let clear = |chunk: &[(Slot, Number)]| {
        let set = |edit: Edit, (slot, number): &(Slot, Number)| {
            edit.set(*slot, number.with(number.origin()))
        };
        chunk.iter().fold(Edit::nearest(), set)
    };
    let chunks = numbers.chunks(size).filter(|_| size < numbers.len());
    (numbers.len() > MANY).then(|| chunks.map(clear).collect())
}

/// Lowers each value, first together with its equals and then alone.
pub(super) fn lower(
    &Context { view, depth, .. }: &Context<'_>,
    position: usize,
) -> Option<Vec<Edit>> {
    let group = view.groups().get(position)?;
    let own = view.answer(group[0]);
    // A value that has equals seldom moves without them.
    let has_equals = |earlier: &Vec<Slot>| earlier.len() > 1 && earlier.contains(&group[0]);
    let depth = match depth {
        Depth::Probe if view.groups()[..position].iter().any(has_equals) => Depth::Glance,
        depth => depth,
    };
    let simpler = simpler::answers(own, depth);
    let set = |answer| {
        Edit::nearest()
            .set_all(&view.recording, group, answer)
            .or_nearby()
    };
    let mut edits: Vec<_> = simpler.iter().map(set).collect();
    edits.extend(borrow(view, group[0]));
    Some(edits)
}

/// Turns a flag off and raises the number after it, as a borrow does in
/// subtraction.
fn borrow(view: &View, flag: Slot) -> Option<Edit> {
    let next = view.slots_of(flag.record).nth(flag.choice + 1)?;
    let (Answer::Number(bit), Some(number)) = (view.answer(flag), view.number(next)) else {
        return None;
    };
    let edit = Edit::nearest().set(flag, bit.with(0));
    (bit.role == Role::Decision && bit.value > 0).then(|| edit.set(next, number.with(i128::MAX)))
}

/// Exchanges two values wherever they are picked, or wherever they stand, so
/// that the one used first is the simpler.
pub(super) fn exchange(&Context { view, .. }: &Context<'_>, position: usize) -> Option<Vec<Edit>> {
    let domain = view.domains().get(position)?;
    let is_pick = |slot: &Slot| matches!(view.answer(*slot), Answer::Pick(_));
    let picks: Vec<_> = domain.iter().copied().filter(is_pick).collect();
    let mut edits = Vec::new();
    for values in [view.values_in(domain), view.values_in(&picks)] {
        edits.extend(values.windows(2).take(EXCHANGES).map(|pair| {
            let edit = Edit::nearest().set_all(&view.recording, &pair[0], view.answer(pair[1][0]));
            edit.set_all(&view.recording, &pair[1], view.answer(pair[0][0]))
        }));
    }
    Some(edits)
}

/// Lowers a value and all greater ones of its domain by one amount, which keeps
/// their order and their distances.
pub(super) fn close_gaps(
    &Context { view, depth, .. }: &Context<'_>,
    mut position: usize,
) -> Option<Vec<Edit>> {
    // Large numbers of different domains may be tied too, as a span's ends are.
    let is_large = |slot: &Slot| view.number(*slot).is_some_and(|number| number.value > 16);
    let large: Vec<_> = view.slots().iter().copied().filter(is_large).collect();
    for domain in view.domains().iter().chain([&large]) {
        let mut values = view.ascending_numbers(domain);
        values.retain(|(number, _)| number.value > number.origin());
        // The greatest value alone is the business of `lower`.
        if let Some(rest) = position.checked_sub(values.len().saturating_sub(1)) {
            position = rest;
            continue;
        }
        let (below, moving) = values.split_at(position);
        let floor = below
            .last()
            .map_or(moving[0].0.origin(), |below| below.0.value);
        let gap = moving[0].0.value.abs_diff(floor);
        let shift = |smaller: u128| {
            moving
                .iter()
                .fold(Edit::nearest(), |edit, (number, slots)| {
                    let value = number.value.saturating_sub_unsigned(gap - smaller);
                    edit.set_all(&view.recording, slots, &number.with(value))
                })
        };
        return Some(descent(gap, depth).into_iter().map(shift).collect());
    }
    None
}

/// Moves as much as fits from a number to the last that the same call drew, or to the last
/// of its command and range, so that a sum always splits the same way.
pub(super) fn move_amount(
    &Context { view, .. }: &Context<'_>,
    position: usize,
) -> Option<Vec<Edit>> {
    let (&from, later) = view.slots().get(position..)?.split_first()?;
    let Some(giver) = view.amount(from).filter(|it| it.value != it.origin()) else {
        return Some(Vec::new());
    };
    let takers = later
        .iter()
        .rev()
        .filter(|&&to| view.argument(to) == view.argument(from));
    let transfer = |&to: &Slot| {
        let taker = view.number(to)?;
        let filled = taker.value.checked_add(giver.value - giver.origin())?;
        let moved = filled.clamp(taker.low, taker.high) - taker.value;
        let edit = Edit::nearest().set(to, taker.with(taker.value + moved));
        (moved != 0).then(|| edit.set(from, giver.with(giver.value - moved)))
    };
    let own = &later[..later.partition_point(|to| to.record == from.record)];
    let peer = (own.iter()).rfind(|&&to| view.answer(to).range() == view.answer(from).range());
    let moves = [takers.filter_map(transfer).next(), peer.and_then(transfer)];
    Some(moves.into_iter().flatten().collect())
}

/// Numbers the `Var`s in the order that they are made.
pub(super) fn renumber(&Context { view, .. }: &Context<'_>) -> Vec<Edit> {
    let (mut edit, mut names) = (Edit::nearest(), StableMap::default());
    for &slot in view.slots() {
        let answer = view.answer(slot);
        if let Answer::Fresh(_) = answer {
            let var = Var(view.recording.vars.start + names.len() as u32);
            names.insert(answer.id(), Answer::Fresh(var));
        }
        if let Some(name) = names.get(&answer.id()) {
            edit = edit.set_all(&view.recording, &[slot], name);
        }
    }
    vec![edit]
}
