//! The draws of a whole sequence, and their order of simplicity.

use std::ops::Range;

use crate::choice::{Choice, Kind, Record};
use crate::hash::chain;

/// What generation drew, as bare words. Most sequences pass and are never shrunk, so this is
/// as cheap as can be; one replay turns it into a [`Recording`].
pub(crate) struct Tape {
    pub words: Vec<u64>,
    /// For `init` and then each command, its kind and its number of words.
    pub heads: Vec<(u32, u32)>,
    pub first_var: u32,
    /// The kind of each nested command, and its place among the words.
    pub nested: Vec<(usize, Kind)>,
    /// Each kind whose draws were impossible or not valid, in order, and how often.
    pub rejections: Vec<(usize, u64)>,
}

impl Tape {
    /// The words as records, whose choices replay has yet to interpret.
    pub fn uninterpreted(&self) -> Recording {
        let mut words = self.words.iter().copied().map(Choice::word);
        let record = |&(kind, count): &(u32, u32)| {
            Record::new(kind as usize, words.by_ref().take(count as usize).collect())
        };
        Recording {
            records: self.heads.iter().map(record).collect(),
            vars: self.first_var..self.first_var,
            has_menus: false,
        }
    }

    /// The kind of each nested command, with the index of the command that drew it.
    pub fn nested_kinds(&self) -> Vec<(usize, Kind)> {
        let (mut kinds, mut end) = (Vec::new(), 0);
        let mut nested = self.nested.iter().peekable();
        for (number, &(_, words)) in self.heads.iter().enumerate() {
            if nested.peek().is_none() {
                break;
            }
            end += words as usize;
            while let Some(&(_, kind)) = nested.next_if(|(place, _)| *place < end) {
                // Number 0 is `init`, whose commands do not run.
                kinds.extend(number.checked_sub(1).map(|index| (index, kind)));
            }
        }
        kinds
    }
}

/// The place of one choice in a recording.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Slot {
    pub record: usize,
    pub choice: usize,
}

pub(crate) struct Recording {
    /// That of `init` at index 0, then that of each command.
    pub records: Vec<Record>,
    /// The numbers that fresh `Var`s have had.
    pub vars: Range<u32>,
    /// Whether its picks note what else was on offer.
    pub has_menus: bool,
}

impl Recording {
    /// The number of commands, which is also the index of the last.
    pub fn len(&self) -> usize {
        self.records.len() - 1
    }

    /// The records without that of `init`.
    pub fn commands(&self) -> &[Record] {
        &self.records[1..]
    }

    pub fn choice(&self, slot: Slot) -> &Choice {
        &self.records[slot.record].choices[slot.choice]
    }

    /// Equal for recordings that make the same sequence.
    pub fn id(&self) -> u64 {
        let ids = self.records.iter().map(|it| it.id() ^ u64::from(it.branch));
        ids.fold(0, chain)
    }

    /// The total order that shrinking descends: fewer commands, then fewer in branches, then
    /// earlier branches and kinds, then fewer choices, then simpler ones from the front.
    pub fn is_smaller_than(&self, other: &Self) -> bool {
        (self.len().cmp(&other.len()))
            .then_with(|| self.parallelism().cmp(&other.parallelism()))
            .then_with(|| self.kinds().cmp(other.kinds()))
            .then_with(|| self.ranks().count().cmp(&other.ranks().count()))
            .then_with(|| self.ranks().cmp(other.ranks()))
            .is_lt()
    }

    /// The indexes of the records in branches.
    pub fn parallel(&self) -> Range<usize> {
        parallel_part(self.records.iter().map(|record| record.branch))
    }

    /// The number of commands in branches, and the highest branch.
    fn parallelism(&self) -> (usize, u8) {
        let branches = self.records[self.parallel()].iter().map(|it| it.branch);
        (branches.len(), branches.max().unwrap_or(0))
    }

    pub fn kinds(&self) -> impl Iterator<Item = usize> {
        self.records.iter().map(|record| record.kind)
    }

    fn ranks(&self) -> impl Iterator<Item = u128> {
        let choices = self.records.iter().flat_map(|record| &*record.choices);
        choices.map(|choice| choice.answer.rank())
    }
}

/// The indexes from the first command in a branch to the last, or an empty range at the end.
pub(crate) fn parallel_part(
    mut branches: impl DoubleEndedIterator<Item = u8> + ExactSizeIterator + Clone,
) -> Range<usize> {
    let last = branches.clone().rposition(|branch| branch != 0);
    let end = last.map_or(branches.len(), |last| last + 1);
    branches.position(|branch| branch != 0).unwrap_or(end)..end
}
