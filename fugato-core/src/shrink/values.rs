//! Passes that make arguments simpler.

use super::edit::Edit;
use super::explore::Explore;
use super::passes::Spot;
use super::trace::{Slot, View};
use crate::Var;
use crate::hash::StableMap;
use crate::record::{Answer, Float, Number, Record, Role, elements, past};

/// How many of a pick's simplest options to try.
const OPTIONS: usize = 4;

/// For each domain, all values at once: to the simplest, or else to the simplest
/// that keep them apart.
pub(super) fn simplest(view: &View, _: &dyn Explore, spot: Spot) -> Option<Vec<Edit>> {
    let mut values = view.values_in(view.domains().get(spot.position)?);
    values.retain(|value| view.number(value[0]).is_some());
    let assign = |values: &[Vec<Slot>], step: i128| {
        let set = |edit: Edit, (index, value): (i128, &Vec<Slot>)| match view.number(value[0]) {
            Some(number) => edit.set_all(
                view,
                value,
                &number.with(number.origin().saturating_add(index * step)),
            ),
            None => edit,
        };
        (0..).zip(values).fold(Edit::nearest(), set)
    };
    let mut edits = vec![assign(&values, 0), assign(&values, 1)];
    values.sort_by_key(|value| view.number(value[0]).map(|number| number.value));
    edits.push(assign(&values, 1));
    Some(edits)
}

/// Lowers each value, first together with its equals and then alone.
pub(super) fn lower(view: &View, _: &dyn Explore, spot: Spot) -> Option<Vec<Edit>> {
    let group = view.groups().get(spot.position)?;
    let simpler = match view.answer(group[0]) {
        Answer::Number(number) => simpler_numbers(number, spot.again),
        Answer::Float(float) => simpler_floats(float, spot.again),
        Answer::Kept(kept) => kept.shrink().into_iter().map(Answer::Kept).collect(),
        Answer::Pick(pick) => {
            let options = pick.options().iter().take_while(|&&item| item < pick.item);
            options.take(OPTIONS).map(|&item| pick.with(item)).collect()
        }
        _ => Vec::new(),
    };
    let set = |answer| Edit::nearest().set_all(view, group, answer);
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
    (bit.role == Role::Branch && bit.value > 0).then(|| edit.set(next, number.with(i128::MAX)))
}

/// Exchanges two values wherever they are picked, or wherever they stand, so
/// that the one used first is the simpler.
pub(super) fn exchange(view: &View, _: &dyn Explore, spot: Spot) -> Option<Vec<Edit>> {
    let domain = view.domains().get(spot.position)?;
    let is_pick = |slot: &Slot| matches!(view.answer(*slot), Answer::Pick(_));
    let picks: Vec<_> = domain.iter().copied().filter(is_pick).collect();
    let mut edits = Vec::new();
    for values in [view.values_in(domain), view.values_in(&picks)] {
        edits.extend(values.windows(2).take(OPTIONS).map(|pair| {
            let edit = Edit::nearest().set_all(view, &pair[0], view.answer(pair[1][0]));
            edit.set_all(view, &pair[1], view.answer(pair[0][0]))
        }));
    }
    Some(edits)
}

/// Smaller sizes to try in place of `size`, smallest first.
///
/// A few probes show whether there is anything to gain. If so, a binary search
/// follows, whose probes are fixed by the bits of `size`: it needs no memory,
/// since a probe that was offered before is not offered again.
fn descent(size: u128, search: bool) -> Vec<u128> {
    let bits = || (0..u128::BITS).rev().filter(|bit| size >> bit & 1 == 1);
    let mut sizes = vec![0, 1];
    if search {
        sizes.push(2);
        sizes.extend([4, 8, 16, 32, 64].map(|bits| (1 << bits) - 1));
        sizes.extend(bits().map(|bit| (size >> bit << bit) - 1));
    } else {
        sizes.push(size.saturating_sub(1));
    }
    // Clearing high bits keeps the low ones, on which parity and hashing depend.
    let cleared = bits()
        .take(if search { usize::MAX } else { 1 })
        .map(|bit| size ^ 1 << bit);
    sizes.extend(cleared.chain([size.saturating_sub(2)]));
    sizes.retain(|&smaller| smaller < size);
    sizes
}

fn simpler_numbers(number: &Number, search: bool) -> Vec<Answer> {
    let origin = number.origin();
    let toward = |size| match number.value < origin {
        true => origin.wrapping_sub_unsigned(size),
        false => origin.wrapping_add_unsigned(size),
    };
    let mut values: Vec<_> = descent(number.value.abs_diff(origin), search)
        .into_iter()
        .map(toward)
        .collect();
    if let Some(opposite) = number.value.checked_neg().filter(|&value| value > 0) {
        values.insert(1.min(values.len()), opposite);
    }
    values.retain(|&value| number.contains(value));
    values.into_iter().map(|value| number.with(value)).collect()
}

/// The origin, then shorter decimals nearby, then smaller ones of this length.
fn simpler_floats(float: &Float, search: bool) -> Vec<Answer> {
    let mut values = vec![float.origin(), 1.0, -1.0, float.value.abs()];
    let (size, sign) = (float.value.abs(), float.value.signum());
    for scale in (0..=Float::PLACES).map(|places| 10f64.powi(places)) {
        let scaled = size * scale;
        if scaled.round() / scale == size {
            let smaller = descent(scaled.round() as u128, search).into_iter();
            values.extend(smaller.map(|size| sign * (size as f64 / scale)));
            break;
        }
        values.extend([scaled.floor(), scaled.ceil()].map(|size| sign * (size / scale)));
    }
    // Past 2^53 a step of one changes nothing.
    values.extend([size.sqrt(), size / 2.0].map(|size| sign * size.floor()));
    values.retain(|value| (float.low..=float.high).contains(value));
    values
        .into_iter()
        .map(|value| float.with(value + 0.0))
        .collect()
}

/// Lowers a value and all greater ones of its domain by one amount, which keeps
/// their order and their distances.
pub(super) fn close_gaps(view: &View, _: &dyn Explore, spot: Spot) -> Option<Vec<Edit>> {
    let mut position = spot.position;
    for domain in view.domains() {
        let values = view.values_in(domain).into_iter();
        let mut values: Vec<_> = values
            .filter_map(|v| Some((view.number(v[0])?, v)))
            .collect();
        values.retain(|(number, _)| number.value > number.origin());
        values.sort_by_key(|(number, _)| number.value);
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
                    edit.set_all(view, slots, &number.with(value))
                })
        };
        return Some(descent(gap, spot.again).into_iter().map(shift).collect());
    }
    None
}

/// Moves as much as fits from a number to the next that the same call drew, so
/// that a sum always splits the same way.
pub(super) fn move_amount(view: &View, _: &dyn Explore, spot: Spot) -> Option<Vec<Edit>> {
    let (&from, later) = view.slots().get(spot.position..)?.split_first()?;
    let Some(giver) = view
        .number(from)
        .filter(|n| n.value.abs_diff(n.origin()) > 2)
    else {
        return Some(Vec::new());
    };
    let takers = later
        .iter()
        .rev()
        .filter(|&&to| view.draw(to) == view.draw(from));
    let transfer = |&to: &Slot| {
        let taker = view.number(to)?;
        let filled = taker.value.checked_add(giver.value - giver.origin())?;
        let moved = filled.clamp(taker.low, taker.high) - taker.value;
        let edit = Edit::nearest().set(to, taker.with(taker.value + moved));
        (moved != 0).then(|| edit.set(from, giver.with(giver.value - moved)))
    };
    Some(takers.filter_map(transfer).take(1).collect())
}

/// Deletes elements from a list, in chunks of halving size: first from all
/// equal lists at once, then from this one alone.
pub(super) fn shorten_lists(view: &View, _: &dyn Explore, spot: Spot) -> Option<Vec<Edit>> {
    let lists = || (view.slots().iter().copied()).filter_map(|slot| List::at(view, slot));
    let list = lists().nth(spot.position)?;
    let equals: Vec<_> = lists().filter(|other| other.ids().eq(list.ids())).collect();
    let length = list.starts.len() - 1;
    let spare = length.saturating_sub(list.shortest);
    let sizes = std::iter::successors(Some(spare), |&size| (size > 1).then_some(size / 2));
    let chunks = sizes.filter(|&size| size > 0).flat_map(|size| {
        (size..=length)
            .rev()
            .step_by(size)
            .map(move |end| (end - size, end))
    });
    let chunks: Vec<_> = chunks.collect();
    let cut = |lists: &[List<'_>], (start, end): (usize, usize)| {
        let mut edit = Edit::nearest();
        for lists in lists.chunk_by(|a, b| a.slot.record == b.slot.record) {
            let record = lists[0].record;
            let gone = |index| {
                lists
                    .iter()
                    .any(|l| (l.starts[start]..l.starts[end]).contains(&index))
            };
            let kept = (record.choices.iter().enumerate()).filter(|&(index, _)| !gone(index));
            let choices = kept.map(|(_, choice)| choice.clone()).collect();
            edit = edit.put(lists[0].slot.record, Record::new(record.kind, choices));
        }
        edit
    };
    let together = chunks
        .iter()
        .filter(|_| equals.len() > 1)
        .map(|&chunk| cut(&equals, chunk));
    let alone = chunks
        .iter()
        .map(|&chunk| cut(std::slice::from_ref(&list), chunk));
    Some(together.chain(alone).collect())
}

struct List<'a> {
    slot: Slot,
    record: &'a Record,
    shortest: usize,
    /// Where each element starts, and where the last ends.
    starts: Vec<usize>,
}

impl<'a> List<'a> {
    fn at(view: &'a View, slot: Slot) -> Option<Self> {
        let &Answer::List(shortest) = view.answer(slot) else {
            return None;
        };
        let record = view.record(slot.record);
        let end = past(&record.choices, slot.choice) - 1;
        Some(Self {
            slot,
            record,
            shortest,
            starts: elements(&record.choices, slot.choice)
                .chain([end])
                .collect(),
        })
    }

    fn ids(&self) -> impl Iterator<Item = u64> {
        let choices = &self.record.choices[self.slot.choice..self.starts[self.starts.len() - 1]];
        choices.iter().map(|choice| choice.answer.id())
    }
}

/// Numbers the `Var`s in the order that they are made.
pub(super) fn renumber(view: &View, _: &dyn Explore, spot: Spot) -> Option<Vec<Edit>> {
    spot.only()?;
    let (mut edit, mut names) = (Edit::nearest(), StableMap::default());
    for &slot in view.slots() {
        let answer = view.answer(slot);
        if let Answer::Fresh(_) = answer {
            let var = Var(view.trace.vars.start + names.len() as u32);
            names.insert(answer.id(), Answer::Fresh(var));
        }
        if let Some(name) = names.get(&answer.id()) {
            edit = edit.set_all(view, &[slot], name);
        }
    }
    Some(vec![edit])
}
