//! The pass that deletes elements from lists and strings.

use std::ops::Range;

use super::edit::Edit;
use super::explore::Explore;
use super::passes::Spot;
use super::view::{Slot, View};
use crate::record::{Answer, elements, past};

/// The spots of one list: all that it can spare, then each size of chunk.
const LEVELS: usize = 32;

/// Deletes chunks of halving size: from all equal lists at once, and from one.
pub(super) fn shorten(view: &View, _: &dyn Explore, spot: Spot) -> Option<Vec<Edit>> {
    let &(slot, spare) = view.lists().get(spot.position / LEVELS)?;
    let size = match spot.position % LEVELS {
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

/// Each list's slot, and how many elements it can lose.
pub(super) fn find(view: &View) -> Vec<(Slot, usize)> {
    let list = |&slot: &Slot| match *view.answer(slot) {
        Answer::List(shortest) => Some((slot, List::at(view, slot).len().saturating_sub(shortest))),
        _ => None,
    };
    view.slots().iter().filter_map(list).collect()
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
