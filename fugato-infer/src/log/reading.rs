//! What the reader left out of a log, and which names it cleaned.

use indexmap::IndexSet;

use super::{Line, Log};
use crate::Error;

#[derive(Default)]
pub(crate) struct Reading {
    /// One for each file.
    pub tallies: Vec<Tally>,
    /// Where the first skipped line is, and why it was skipped.
    pub first_skipped: Option<Error>,
    /// The names of events before they were cleaned.
    spellings: IndexSet<Box<str>>,
    /// The lines that have such a name, in order, with its index.
    respelled: Vec<(Line, u32)>,
}

/// Counts the lines of a file. Blank and hidden lines are in neither count.
#[derive(Default)]
pub(crate) struct Tally {
    pub taken: u64,
    pub skipped: u64,
}

impl Reading {
    pub fn skipped(&self) -> u64 {
        self.tallies.iter().map(|tally| tally.skipped).sum()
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

impl Log {
    /// The number of lines that [`ignore_unmatched`](crate::Format::ignore_unmatched) skipped.
    /// Blank and hidden lines do not count.
    #[must_use]
    pub fn skipped_count(&self) -> u64 {
        self.reading.skipped()
    }

    /// Where the first skipped line is, and why it was skipped.
    #[must_use]
    pub fn first_skipped(&self) -> Option<&Error> {
        self.reading.first_skipped.as_ref()
    }

    /// Fails if most lines of a file were skipped, since the rest say little about it.
    pub(crate) fn require_mostly_read(&self) -> Result<(), Error> {
        for (file, Tally { taken, skipped }) in self.files.iter().zip(&self.reading.tallies) {
            if skipped > taken {
                return Err(Error::Log(format!(
                    "{file}: {skipped} of {} lines were skipped, which is too many to judge the \
                     log; correct the format, or hide or filter out the lines that do not matter",
                    skipped + taken
                )));
            }
        }
        Ok(())
    }
}
