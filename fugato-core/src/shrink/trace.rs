//! The records of a whole sequence, and their order of simplicity.

use std::ops::Range;

use crate::record::Record;

/// The record of `init` at index 0, then that of each command.
pub(crate) struct Trace {
    pub records: Vec<Record>,
    /// The numbers that fresh `Var`s have had.
    pub vars: Range<u32>,
    /// Whether its picks have menus.
    pub careful: bool,
}

impl Trace {
    /// The number of commands, which is also the index of the last.
    pub fn len(&self) -> usize {
        self.records.len() - 1
    }

    /// The total order that shrinking descends: fewer commands, then fewer in
    /// branches, then earlier branches and kinds, then fewer choices, then simpler ones from the front.
    pub fn is_smaller_than(&self, other: &Self) -> bool {
        (self.len().cmp(&other.len()))
            .then_with(|| self.breadth().cmp(&other.breadth()))
            .then_with(|| self.kinds().cmp(other.kinds()))
            .then_with(|| self.ranks().count().cmp(&other.ranks().count()))
            .then_with(|| self.ranks().cmp(other.ranks()))
            .is_lt()
    }

    /// The indexes of the records in branches.
    pub fn parallel(&self) -> Range<usize> {
        super::parallel_part(self.records.iter().map(|record| record.lane))
    }

    fn breadth(&self) -> (usize, u8) {
        let lanes = self.records[self.parallel()]
            .iter()
            .map(|record| record.lane);
        (lanes.len(), lanes.max().unwrap_or(0))
    }

    pub fn kinds(&self) -> impl Iterator<Item = usize> {
        self.records.iter().map(|record| record.kind)
    }

    fn ranks(&self) -> impl Iterator<Item = u128> {
        let choices = self.records.iter().flat_map(|record| &*record.choices);
        choices.map(|choice| choice.answer.rank())
    }
}
