//! What the reader left out of a log, and which names it cleaned.

use indexmap::IndexSet;

use crate::error::Error;

#[derive(Default)]
pub(crate) struct ReadReport {
    /// One for each file.
    pub counts: Vec<LineCounts>,
    /// Where the first skipped line is, and why it was skipped.
    pub first_skipped: Option<Error>,
    /// The distinct names of events as they were written, where cleaning changed them.
    spellings: IndexSet<Box<str>>,
    /// The lines that have such a name, in order, with its index.
    respelled: Vec<(Line, u32)>,
}

/// Counts the lines of a file. Blank and hidden lines are in neither count.
#[derive(Default)]
pub(crate) struct LineCounts {
    pub taken: u64,
    pub skipped: u64,
}

impl ReadReport {
    pub fn skipped(&self) -> u64 {
        self.counts.iter().map(|counts| counts.skipped).sum()
    }

    /// Lines must come in order. The first spelling of each is kept.
    pub fn add_spelling(&mut self, line: Line, name: &str) {
        if self.respelled.last().is_some_and(|last| last.0 == line) {
            return;
        }
        let known = self.spellings.get_index_of(name);
        let index = known.unwrap_or_else(|| self.spellings.insert_full(name.into()).0);
        self.respelled.push((line, index as u32));
    }

    /// The name of a line's event as it was written, if cleaning changed it.
    pub fn spelling(&self, line: Line) -> Option<&str> {
        let at = self.respelled.binary_search_by_key(&line, |it| it.0).ok()?;
        Some(&self.spellings[self.respelled[at].1 as usize])
    }
}

/// A file's index, and a line's number in it from 1.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Line {
    pub file: u32,
    pub number: u32,
}
