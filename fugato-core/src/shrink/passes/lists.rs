//! Passes that change the shape of an argument: its lists, strings and nested parts.

use std::ops::Range;

use super::pass::Context;
use crate::choice::{Answer, Number, Record, elements, past, siblings};
use crate::draw::Repair;
use crate::replay::{Edit, Slot, View};

/// The positions of one list: all that it can spare, then each size of chunk.
const LEVELS: usize = 32;
/// How many of a command's lists are tried for a merge.
const MERGED_LISTS: usize = 2;
/// The most choices of a command whose parts are lifted. More are a table, not a tree.
const LIFT_CHOICES: usize = 512;
/// How many parts to try in each place.
const LIFTS: usize = 4;

/// Deletes chunks of halving size: from all equal lists at once, and from one.
pub(super) fn shorten(&Context { view, .. }: &Context<'_>, position: usize) -> Option<Vec<Edit>> {
    let &(slot, spare) = view.lists().get(position / LEVELS)?;
    let size = match position % LEVELS {
        0 => spare,
        level => 1 << (LEVELS - 1 - level),
    };
    if size == 0 || size > spare {
        return Some(Vec::new());
    }
    let list = List::at(view, slot);
    let length = list.len();
    let others = view.lists().iter().filter(|other| other.1 == spare);
    let equals = others.map(|other| List::at(view, other.0)).filter(|other| {
        other
            .ids(view, 0..other.len())
            .eq(list.ids(view, 0..length))
    });
    let equals: Vec<_> = equals.collect();
    let mut later = view
        .slots()
        .iter()
        .rev()
        .take_while(|it| it.record > slot.record);
    // A later number whose range may follow the list's length, unlike a byte's or a character's.
    let is_bounded = |number: Number| number.high < 1 << 16 && number.high != u8::MAX.into();
    let has_offsets = later.any(|&it| view.number(it).is_some_and(is_bounded));
    let mut edits = Vec::new();
    for end in (size..=length).rev().step_by(size) {
        // Deleting either of two equal neighbours leaves the same list.
        let chunk = |start: usize| list.ids(view, start..start + size);
        if end + size <= length && chunk(end).eq(chunk(end - size)) {
            continue;
        }
        let cut = |edit: Edit, list: &List| {
            edit.cut(list.slot.record, list.starts[end - size]..list.starts[end])
        };
        edits.extend((equals.len() > 1).then(|| equals.iter().fold(Edit::nearest(), cut)));
        edits.push(cut(Edit::nearest(), &list));
        edits.extend(has_offsets.then(|| cut(Edit::new(Repair::FromEnd), &list)));
        // A number just before a list is often its bound.
        let bound = slot
            .choice
            .checked_sub(1)
            .map(|choice| Slot { choice, ..slot });
        if let Some((bound, number)) = bound.and_then(|bound| Some((bound, view.number(bound)?)))
            && end == length
            && number.value.saturating_sub(size as i128) >= number.origin()
        {
            edits.push(
                cut(Edit::nearest(), &list).set(bound, number.with(number.value - size as i128)),
            );
        }
    }
    Some(edits)
}

/// Drops a command and shares out the elements of its list among the same lists of others.
pub(super) fn merge(&Context { view, .. }: &Context<'_>, position: usize) -> Option<Vec<Edit>> {
    let (earlier, [(from, _), later @ ..]) = view.lists().split_at_checked(position)? else {
        return None;
    };
    let is_own = |list: &&(Slot, usize)| list.0.record == from.record;
    let before = earlier
        .iter()
        .rev()
        .take_while(is_own)
        .take(MERGED_LISTS)
        .count();
    if !view.body().contains(&from.record) || before == MERGED_LISTS {
        return Some(Vec::new());
    }
    let (giver, argument) = (List::at(view, *from), view.argument(*from));
    let (mut edit, mut given, mut filled) = (Edit::nearest().without(from.record), 0, from.record);
    for &(to, _) in later.iter().chain(earlier.iter().rev()) {
        let &Answer::List(_, longest) = view.answer(to) else {
            continue;
        };
        if given == giver.len()
            || [from.record, filled].contains(&to.record)
            || view.argument(to) != argument
        {
            continue;
        }
        let (taker, own) = (List::at(view, to), view.record(to.record));
        let end = giver.len().min(given + longest - taker.len());
        let share = &view.record(from.record).choices[giver.starts[given]..giver.starts[end]];
        // Where all goes to a neighbour, the elements stay in their order.
        let place = if to.record > from.record {
            0
        } else {
            taker.len()
        };
        let (head, tail) = own.choices.split_at(taker.starts[place]);
        edit = edit.put(
            to.record,
            Record::new(own.kind, [head, share, tail].concat().into()),
        );
        (given, filled) = (end, to.record);
    }
    Some(Vec::from_iter((given > 0).then_some(edit)))
}

/// Where a call draws again within its own result, as in a recursive generator or a loop
/// that retries, puts the later result in place of the earlier.
pub(super) fn lift(&Context { view, .. }: &Context<'_>, position: usize) -> Option<Vec<Edit>> {
    let &slot = view.slots().get(position)?;
    let choices = &view.record(slot.record).choices;
    let own = &choices[slot.choice];
    if choices.len() > LIFT_CHOICES || view.number(slot).is_some_and(|it| it.value == it.origin()) {
        return Some(Vec::new());
    }
    // The lists opened since, and each later draw of the call with those around it.
    let (mut open, mut parts) = (Vec::new(), Vec::new());
    for (index, choice) in choices.iter().enumerate().skip(slot.choice) {
        match choice.answer {
            Answer::Element | Answer::End if open.is_empty() => break,
            Answer::Element => {}
            Answer::End => _ = open.pop(),
            _ if index > slot.choice && choice.site == own.site => {
                parts.push((index, open.clone()))
            }
            _ => {}
        }
        open.extend(matches!(choice.answer, Answer::List(..)).then_some(index));
    }
    // One helper may also draw two arguments that have nothing to do with each other.
    if matches!(&parts[..], [(_, around)] if around.is_empty() && !own.is_decision()) {
        parts.clear();
    }
    let lifted = |(start, around): &(usize, Vec<usize>)| {
        let edit = Edit::nearest().cut(slot.record, slot.choice..*start);
        let Some(&outermost) = around.first() else {
            return edit;
        };
        let is_marker = |&at: &usize| matches!(choices[at].answer, Answer::Element);
        let mut end = *start;
        for at in siblings(choices, *start).take_while(|at| !is_marker(at)) {
            end = past(choices, at);
        }
        edit.cut(slot.record, end..past(choices, outermost))
    };
    Some(parts.iter().take(LIFTS).map(lifted).collect())
}

struct List {
    slot: Slot,
    /// Where each element starts, and where the last ends.
    starts: Vec<usize>,
}

impl List {
    fn at(view: &View, slot: Slot) -> Self {
        let choices = &view.record(slot.record).choices;
        let end = past(choices, slot.choice) - 1;
        let starts = elements(choices, slot.choice).chain([end]).collect();
        Self { slot, starts }
    }

    fn len(&self) -> usize {
        self.starts.len() - 1
    }

    fn ids<'a>(
        &self,
        view: &'a View,
        elements: Range<usize>,
    ) -> impl Iterator<Item = u64> + use<'a> {
        let choices = &view.record(self.slot.record).choices;
        let inside = &choices[self.starts[elements.start]..self.starts[elements.end]];
        inside.iter().map(|choice| choice.answer.id())
    }
}
