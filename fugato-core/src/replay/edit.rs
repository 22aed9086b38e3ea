//! A change to a recording, described before anything is replayed.

use std::borrow::Cow;
use std::ops::Range;

use super::recording::{Recording, Slot};
use crate::choice::{Answer, Record};
use crate::draw::Repair;

/// How far to look for a number that `valid` accepts.
const REACH: i128 = 128;

#[derive(Clone)]
pub(crate) struct Edit {
    pub repair: Repair,
    changes: Vec<Change>,
    allows_nearby: bool,
}

/// Indexes refer to the recording before any change.
#[derive(Clone)]
enum Change {
    Drop(Range<usize>),
    Put(usize, Record),
    Set(Slot, Answer),
    /// Removes choices from a record.
    Cut(usize, Range<usize>),
    Branch(usize, u8),
    /// Adds a command at the end.
    Append(Record),
    /// Takes a record out and puts it at another index. It must come last.
    Move(usize, usize),
}

impl Edit {
    pub fn new(repair: Repair) -> Self {
        Self {
            repair,
            changes: Vec::new(),
            allows_nearby: false,
        }
    }

    pub fn exact() -> Self {
        Self::new(Repair::Exact)
    }

    pub fn nearest() -> Self {
        Self::new(Repair::Nearest)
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

    /// Keeps the first `count` commands of the recording, and goes on with `records`.
    pub fn ending(
        recording: &Recording,
        count: usize,
        records: impl IntoIterator<Item = Record>,
    ) -> Self {
        let mut edit = Self::nearest().without_all(count + 1..recording.len() + 1);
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

    pub fn in_branch(mut self, index: usize, branch: u8) -> Self {
        self.changes.push(Change::Branch(index, branch));
        self
    }

    pub fn moving(mut self, from: usize, to: usize) -> Self {
        self.changes.push(Change::Move(from, to));
        self
    }

    /// Lets a nearby number do if the model refuses the one that this edit sets.
    pub fn or_nearby(self) -> Self {
        Self {
            allows_nearby: true,
            ..self
        }
    }

    /// This edit with its number moved ever further, but still simpler than now.
    pub fn nearby<'a>(&'a self, recording: &'a Recording) -> impl Iterator<Item = Self> + 'a {
        let reach = if self.allows_nearby { REACH } else { 0 };
        let shifts = (1..=reach).flat_map(|distance| [distance, -distance]);
        shifts.filter_map(move |shift| {
            let Change::Set(slot, Answer::Number(number)) = self.changes.first()? else {
                return None;
            };
            let value = number
                .value
                .checked_add(shift)
                .filter(|&value| number.contains(value))?;
            let moved = number.with(value);
            let now = &recording.choice(*slot).answer;
            let shifted = |edit: Self, change: &Change| match change {
                Change::Set(slot, answer) => {
                    edit.set(*slot, answer.like(&moved).unwrap_or(answer.clone()))
                }
                _ => edit,
            };
            (moved.rank() < now.rank())
                .then(|| self.changes.iter().fold(Self::new(self.repair), shifted))
        })
    }

    /// Asks each of `slots` for the value of `answer`, where it can give that.
    pub fn set_all(self, recording: &Recording, slots: &[Slot], answer: &Answer) -> Self {
        let like = |&slot| Some((slot, recording.choice(slot).answer.like(answer)?));
        (slots.iter().filter_map(like)).fold(self, |edit, (slot, answer)| edit.set(slot, answer))
    }

    /// The index of the first record that this edit touches.
    pub fn first_change(&self) -> usize {
        let index = |change: &Change| match change {
            Change::Drop(range) => range.start,
            Change::Put(index, _) | Change::Cut(index, _) | Change::Branch(index, _) => *index,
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

    /// The records after this edit. Those that it changed are owned.
    pub fn apply<'a>(&'a self, recording: &'a Recording) -> Vec<Cow<'a, Record>> {
        // A dropped record leaves `None`, so that the indexes of later changes hold.
        let mut records = Vec::from_iter(recording.records.iter().map(Cow::Borrowed).map(Some));
        let mut cuts = Vec::new();
        for change in &self.changes {
            match change {
                Change::Cut(index, choices) => cuts.push((*index, choices)),
                Change::Drop(range) => records[range.clone()].fill(None),
                Change::Append(record) => records.push(Some(Cow::Owned(record.clone()))),
                Change::Put(index, record) => {
                    let branch = recording.records[*index].branch;
                    records[*index] = Some(Cow::Owned(Record {
                        branch,
                        ..record.clone()
                    }));
                }
                Change::Branch(index, branch) => {
                    if let Some(record) = &mut records[*index] {
                        record.to_mut().branch = *branch;
                    }
                }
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
                (record.choices, record.text_hash) = (choices, None);
            }
        }
        records.into_iter().flatten().collect()
    }
}
