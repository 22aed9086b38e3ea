//! The pass that changes some values so that a command can go.
//!
//! It proposes far more edits than are worth running, and the model ranks them.

use super::pass::{Context, MAX_EDITS};
use crate::replay::{Edit, Slot, View, sort_by_number};

/// The most other values to try in one slot, and the most amounts or domains to work with.
const ALTERNATIVES: usize = 6;
/// The most commands to try without, from the back.
const MAX_DROPPED: usize = 64;

/// Edits that are made only as far as they are wanted, the likeliest first.
type Changes<'a> = Box<dyn Iterator<Item = Edit> + 'a>;

/// The ways to make up for the loss of one command. Each is ranked apart, or the one that
/// changes the state least would crowd out the rest.
const WAYS: [fn(&View, usize) -> Changes<'_>; 5] = [
    substitute,
    pass_amount_on,
    shift_domain,
    mirror_domain,
    raise_domain,
];

pub(super) fn change_and_drop(
    &Context { view, .. }: &Context<'_>,
    position: usize,
) -> Option<Vec<Edit>> {
    let changes = WAYS.get(position)?;
    let droppable = view.body().rev().take(MAX_DROPPED);
    let share = MAX_EDITS / droppable.len().max(1);
    let mut edits = Vec::new();
    for dropped in droppable {
        let own = changes(view, dropped).map(|edit| edit.without(dropped));
        edits.extend((0..).zip(own).take(share));
    }
    // Not all may be ranked, so each command's likeliest come first.
    sort_by_number(&mut edits, |&(place, _)| place);
    Some(edits.into_iter().map(|(_, edit)| edit).collect())
}

/// Gives a value, alone or with its equals, another that it could have.
fn substitute(view: &View, dropped: usize) -> Changes<'_> {
    let others = |group: &[Slot]| {
        let answers = view.alternatives(view.choice(group[0]));
        let set = |answer| Edit::nearest().set_all(&view.recording, group, answer);
        Vec::from_iter(answers.iter().take(ALTERNATIVES).map(set))
    };
    Box::new(groups_around(view, dropped).flat_map(others))
}

/// Shares the dropped command's amount among the same argument of others, or takes it from
/// another argument. It also takes 1 from any number, such as a capacity.
fn pass_amount_on(view: &View, dropped: usize) -> Changes<'_> {
    let edits = move |group: &[Slot]| {
        let pass_on =
            |(from, amount): (Slot, i128)| match view.argument(from) == view.argument(group[0]) {
                true => Some(poured(view, from, group[0], amount)),
                false => shifted(view, group, amount.saturating_neg()),
            };
        let passed = amounts(view, dropped).filter_map(pass_on);
        Vec::from_iter(passed.chain(shifted(view, group, -1)))
    };
    Box::new(groups_around(view, dropped).flat_map(edits))
}

/// Adds `amount` to the slot `to`, and what overflows to the same argument of other commands.
fn poured(view: &View, from: Slot, to: Slot, mut amount: i128) -> Edit {
    let others = view
        .slots()
        .iter()
        .rev()
        .copied()
        .filter(|&slot| slot != to);
    let is_taker =
        |slot: &Slot| slot.record != from.record && view.argument(*slot) == view.argument(from);
    let mut edit = Edit::nearest();
    for slot in [to].into_iter().chain(others).filter(is_taker) {
        if let Some(number) = view.number(slot) {
            let filled = number
                .value
                .saturating_add(amount)
                .clamp(number.low, number.high);
            amount -= filled - number.value;
            edit = edit.set(slot, number.with(filled));
        }
        if amount == 0 {
            break;
        }
    }
    edit
}

/// Shifts the numbers of another domain, before the dropped command or after it, by its amount.
/// That keeps deadlines and offsets where they were.
fn shift_domain(view: &View, dropped: usize) -> Changes<'_> {
    let mut edits = Vec::new();
    for (from, amount) in amounts(view, dropped) {
        let is_other =
            |domain: &&Vec<Slot>| view.amount(domain[0]).is_some() && !domain.contains(&from);
        for domain in view.domains().iter().filter(is_other).take(ALTERNATIVES) {
            let (before, after) = domain.split_at(domain.partition_point(|it| it.record < dropped));
            edits.extend(shifted(view, before, amount.saturating_neg()));
            edits.extend(shifted(view, after, amount));
        }
    }
    Box::new(edits.into_iter())
}

/// Reverses the order of a domain's numbers, which turns tie-breaks around.
fn mirror_domain(view: &View, _: usize) -> Changes<'_> {
    let mirror = |domain: &Vec<Slot>| {
        let values = view.ascending_numbers(domain);
        let mut edit = Edit::nearest();
        for ((_, slots), (opposite, _)) in values.iter().zip(values.iter().rev()) {
            edit = edit.set_all(&view.recording, slots, &opposite.with(opposite.value));
        }
        (values.len() > 1).then_some(edit)
    };
    Box::new(view.domains().iter().take(ALTERNATIVES).filter_map(mirror))
}

/// Raises a domain's numbers to the top, so that fewer commands do as much. A second command
/// may then go too.
fn raise_domain(view: &View, dropped: usize) -> Changes<'_> {
    let varied = view
        .domains()
        .iter()
        .filter(|it| view.values_in(it).len() > 1);
    let raised = varied.filter_map(|domain| shifted(view, domain, i128::MAX));
    let raised = Vec::from_iter(raised.take(ALTERNATIVES)).into_iter();
    let alone = raised.clone();
    let with_second = move |second| raised.clone().map(move |edit| edit.without(second));
    Box::new(alone.chain((1..dropped).rev().flat_map(with_second)))
}

/// The groups of slots that reach outside a command, the nearest first.
fn groups_around(view: &View, record: usize) -> impl Iterator<Item = &[Slot]> {
    let mut groups = Vec::from_iter(view.groups().iter().map(Vec::as_slice));
    groups.retain(|group| group.iter().any(|slot| slot.record != record));
    sort_by_number(&mut groups, |group| {
        let distances = group.iter().map(|slot| slot.record.abs_diff(record));
        distances.min().unwrap_or(0) as i128
    });
    groups.into_iter()
}

/// The first few numbers of a command.
fn amounts(view: &View, record: usize) -> impl Iterator<Item = (Slot, i128)> {
    let amount = |slot| Some((slot, view.number(slot)?.value));
    view.slots_of(record).filter_map(amount).take(ALTERNATIVES)
}

/// Adds `amount` to each number among `slots`, as far as its range allows.
fn shifted(view: &View, slots: &[Slot], amount: i128) -> Option<Edit> {
    let (mut edit, mut has_changed) = (Edit::nearest(), false);
    for &slot in slots {
        if let Some(number) = view.number(slot) {
            let value = number
                .value
                .saturating_add(amount)
                .clamp(number.low, number.high);
            has_changed |= value != number.value;
            edit = edit.set(slot, number.with(value));
        }
    }
    has_changed.then_some(edit)
}
