//! A change to a trace, described before anything is replayed.

use std::borrow::Cow;
use std::ops::Range;

use super::trace::{Slot, Trace, View};
use crate::draw::Fit;
use crate::record::{Answer, Record};

#[derive(Clone)]
pub(super) struct Edit {
    pub fit: Fit,
    changes: Vec<Change>,
}

/// Indexes refer to the trace before any change.
#[derive(Clone)]
enum Change {
    Drop(Range<usize>),
    Put(usize, Record),
    Set(Slot, Answer),
}

impl Edit {
    pub fn new(fit: Fit) -> Self {
        Self {
            fit,
            changes: Vec::new(),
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

    pub fn set(mut self, slot: Slot, answer: Answer) -> Self {
        self.changes.push(Change::Set(slot, answer));
        self
    }

    /// Asks each of `slots` for the value of `answer`, where it can give that.
    pub fn set_all(self, view: &View, slots: &[Slot], answer: &Answer) -> Self {
        let like = |&slot| Some((slot, view.answer(slot).like(answer)?));
        (slots.iter().filter_map(like)).fold(self, |edit, (slot, answer)| edit.set(slot, answer))
    }

    /// The records after this edit, with `None` for those dropped.
    pub fn apply<'a>(&'a self, trace: &'a Trace) -> Vec<Option<Cow<'a, Record>>> {
        let mut records: Vec<_> = trace
            .records
            .iter()
            .map(|r| Some(Cow::Borrowed(r)))
            .collect();
        for change in &self.changes {
            match change {
                Change::Drop(range) => records[range.clone()].fill(None),
                Change::Put(index, record) => records[*index] = Some(Cow::Borrowed(record)),
                Change::Set(slot, answer) => {
                    if let Some(record) = &mut records[slot.record] {
                        record.to_mut().set(slot.choice, answer.clone());
                    }
                }
            }
        }
        records
    }
}
