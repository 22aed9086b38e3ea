//! A change to a trace, described before anything is replayed.

use std::borrow::Cow;
use std::ops::Range;

use super::trace::Trace;
use super::view::{Slot, View};
use crate::draw::Fit;
use crate::record::{Answer, Record};

/// How far to look for a number that `valid` accepts.
const REACH: i128 = 128;

#[derive(Clone)]
pub(super) struct Edit {
    pub fit: Fit,
    changes: Vec<Change>,
    loose: bool,
}

/// Indexes refer to the trace before any change.
#[derive(Clone)]
enum Change {
    Drop(Range<usize>),
    Put(usize, Record),
    Set(Slot, Answer),
    /// Removes choices from a record.
    Cut(usize, Range<usize>),
    Lane(usize, u8),
    /// Adds a command at the end.
    Append(Record),
    /// Takes a record out and puts it at another index. It must come last.
    Move(usize, usize),
}

impl Edit {
    pub fn new(fit: Fit) -> Self {
        Self {
            fit,
            changes: Vec::new(),
            loose: false,
        }
    }

    pub fn exact() -> Self {
        Self::new(Fit::Exact)
    }

    pub fn nearest() -> Self {
        Self::new(Fit::Nearest)
    }

    pub fn without(self, index: usize) -> Self {
        self.without_all(index..index + 1)
    }

    pub fn without_all(mut self, range: Range<usize>) -> Self {
        self.changes.push(Change::Drop(range));
        self
    }

    pub fn without_each(self, indexes: impl IntoIterator<Item = usize>) -> Self {
        indexes.into_iter().fold(self, Self::without)
    }

    pub fn put(mut self, index: usize, record: Record) -> Self {
        self.changes.push(Change::Put(index, record));
        self
    }

    /// Keeps the first `count` commands of the trace, and goes on with `records`.
    pub fn ending(view: &View, count: usize, records: impl IntoIterator<Item = Record>) -> Self {
        let mut edit = Self::nearest().without_all(count + 1..view.len() + 1);
        edit.changes.extend(records.into_iter().map(Change::Append));
        edit
    }

    pub fn set(mut self, slot: Slot, answer: Answer) -> Self {
        self.changes.push(Change::Set(slot, answer));
        self
    }

    pub fn cut(mut self, record: usize, choices: Range<usize>) -> Self {
        self.changes.push(Change::Cut(record, choices));
        self
    }

    pub fn in_lane(mut self, index: usize, lane: u8) -> Self {
        self.changes.push(Change::Lane(index, lane));
        self
    }

    pub fn moving(mut self, from: usize, to: usize) -> Self {
        self.changes.push(Change::Move(from, to));
        self
    }

    /// Lets a nearby number do if the model refuses the one that this edit sets.
    pub fn or_nearby(self) -> Self {
        Self {
            loose: true,
            ..self
        }
    }

    /// This edit with its number moved ever further, but still simpler than now.
    pub fn nearby<'a>(&'a self, trace: &'a Trace) -> impl Iterator<Item = Self> + 'a {
        let shifts =
            (1..=REACH * i128::from(self.loose)).flat_map(|distance| [distance, -distance]);
        shifts.filter_map(move |shift| {
            let Change::Set(slot, Answer::Number(number)) = self.changes.first()? else {
                return None;
            };
            let value = number
                .value
                .checked_add(shift)
                .filter(|&value| number.contains(value))?;
            let moved = number.with(value);
            let now = &trace.records[slot.record].choices[slot.choice].answer;
            let shifted = |edit: Self, change: &Change| match change {
                Change::Set(slot, answer) => {
                    edit.set(*slot, answer.like(&moved).unwrap_or(answer.clone()))
                }
                _ => edit,
            };
            (moved.rank() < now.rank())
                .then(|| self.changes.iter().fold(Self::new(self.fit), shifted))
        })
    }

    /// Asks each of `slots` for the value of `answer`, where it can give that.
    pub fn set_all(self, view: &View, slots: &[Slot], answer: &Answer) -> Self {
        let like = |&slot| Some((slot, view.answer(slot).like(answer)?));
        (slots.iter().filter_map(like)).fold(self, |edit, (slot, answer)| edit.set(slot, answer))
    }

    /// The index of the first record that this edit touches.
    pub fn first_change(&self) -> usize {
        let index = |change: &Change| match change {
            Change::Drop(range) => range.start,
            Change::Put(index, _) | Change::Cut(index, _) | Change::Lane(index, _) => *index,
            Change::Move(from, to) => *from.min(to),
            Change::Set(slot, _) => slot.record,
            Change::Append(_) => usize::MAX,
        };
        self.changes.iter().map(index).min().unwrap_or(usize::MAX)
    }

    /// The indexes of the records that this edit drops.
    pub fn dropped(&self) -> impl Iterator<Item = usize> {
        self.changes.iter().flat_map(|change| match change {
            Change::Drop(range) => range.clone(),
            _ => 0..0,
        })
    }

    /// The records after this edit, with `None` for those dropped.
    pub fn apply<'a>(&'a self, trace: &'a Trace) -> Vec<Option<Cow<'a, Record>>> {
        let mut records: Vec<_> = trace
            .records
            .iter()
            .map(|r| Some(Cow::Borrowed(r)))
            .collect();
        let mut cuts = Vec::new();
        for change in &self.changes {
            match change {
                Change::Cut(index, choices) => cuts.push((*index, choices)),
                Change::Drop(range) => records[range.clone()].fill(None),
                Change::Append(record) => records.push(Some(Cow::Owned(record.clone()))),
                Change::Put(index, record) => {
                    let lane = trace.records[*index].lane;
                    records[*index] = Some(Cow::Owned(Record {
                        lane,
                        ..record.clone()
                    }));
                }
                Change::Lane(index, lane) => records[*index]
                    .iter_mut()
                    .for_each(|record| record.to_mut().lane = *lane),
                Change::Move(from, to) => {
                    let record = records.remove(*from);
                    records.insert(*to, record);
                }
                Change::Set(slot, answer) => {
                    if let Some(record) = &mut records[slot.record] {
                        record.to_mut().set(slot.choice, answer.clone());
                    }
                }
            }
        }
        for cuts in cuts.chunk_by(|a, b| a.0 == b.0) {
            if let Some(record) = &mut records[cuts[0].0] {
                let stays = |index: &usize| !cuts.iter().any(|cut| cut.1.contains(index));
                let kept = (0..record.choices.len()).filter(stays);
                let choices = kept.map(|index| record.choices[index].clone()).collect();
                let record = record.to_mut();
                (record.choices, record.made) = (choices, None);
            }
        }
        records
    }
}
