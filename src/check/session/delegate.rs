//! What lets a session hand generated cases to the sessions of other threads.

use std::ops::Range;
use std::time::Instant;

use super::Session;
use crate::check::Options;
use crate::evidence::{Evidence, Stage};
use crate::search::Outcome;
use crate::{Commands, Model, Summary};

impl<C: Model> Session<'_, C> {
    /// The place of the next case among the generated ones, if the outcomes of those are
    /// still wanted. The first is the session's own, since it begins the summary.
    pub fn position(&self) -> Option<u64> {
        self.cases
            .position()
            .filter(|_| self.begun && !self.search.has_found())
    }

    /// The places of cases that are sure to be needed unless one fails, and when to stop.
    pub fn ahead(&self) -> Option<(Range<u64>, Option<Instant>)> {
        let position = self.position()?;
        let (count, deadline) = self.cases.allowance();
        let positions = position..position + count.min(u64::MAX >> 24);
        (count > 1).then_some((positions, deadline))
    }

    pub fn options_for_workers(&self) -> Options {
        Options {
            seed: Some(self.cases.seed),
            name: Some(self.name.clone()),
            shows_progress: false,
            ..self.cases.options.clone()
        }
    }

    /// Counts the next cases as passed.
    pub fn absorb(&mut self, passed: &Summary) {
        self.summary.absorb(passed);
        self.cases.skip(passed.cases());
        let mut status = self.pulse.status();
        (status.runs, status.cases) = (status.runs + passed.cases(), self.summary.cases());
    }

    /// Records a worker's outcome of the next case. Running it again could lose a failure
    /// that does not repeat.
    pub fn adopt(&mut self, outcome: Option<Outcome<Evidence>>) {
        let commands = self.position().and_then(|it| self.case_at(it));
        if let Some((commands, outcome)) = commands.zip(outcome) {
            self.record(commands, outcome);
        }
    }

    /// A generated case, whatever the limits say.
    pub fn case_at(&mut self, position: u64) -> Option<Commands<C>> {
        self.cases.seek(position);
        self.next()
    }

    /// The counts since the last call.
    pub fn take_summary(&mut self) -> Summary {
        self.pulse.enter(0, Stage::Idle);
        self.summary.take()
    }
}
