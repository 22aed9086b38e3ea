//! What lets a session hand its cases to the sessions of other threads, or of a child process.

use std::ops::Range;
use std::time::Instant;

use super::Session;
use crate::check::case::Case;

use crate::check::options::Options;
use crate::check::search::{Ending, FailureSearch};
use crate::execute::{Activity, Outcome};
use crate::{Model, Summary};

/// Stands in for no limit, and leaves room for the workers' counter to pass it.
const MAX_AHEAD: u64 = u64::MAX >> 24;

impl<C: Model> Session<'_, C> {
    /// The offset of the next case among the generated ones, if the outcomes of those are
    /// still wanted. The first is the session's own, since it begins the summary.
    pub fn offset(&self) -> Option<u64> {
        self.cases
            .offset()
            .filter(|_| self.begun && !self.has_failed())
    }

    /// The offsets of cases that are sure to be needed unless one fails, and when to stop.
    pub fn ahead(&self) -> Option<(Range<u64>, Option<Instant>)> {
        let offset = self.offset()?;
        let count = self.cases.cases_left();
        let offsets = offset..offset + count.min(MAX_AHEAD);
        (count > 1).then_some((offsets, self.cases.deadline()))
    }

    pub fn options_for_workers(&self) -> Options {
        Options {
            seed: Some(self.cases.start.seed),
            name: Some(self.name.clone()),
            shows_progress: false,
            ..self.cases.options.clone()
        }
    }

    /// Counts the next cases as passed.
    pub fn absorb(&mut self, passed: &Summary) {
        self.summary.absorb(passed);
        self.cases.skip(passed.cases());
        self.note_offset();
        let mut status = self.heartbeat.status();
        (status.runs, status.cases) = (status.runs + passed.cases(), self.summary.cases());
    }

    /// Records a worker's outcome of the next case. Running it again could lose a failure
    /// that does not repeat. `None` if the worker could not make the case.
    pub fn adopt(&mut self, outcome: Option<Outcome>) {
        let case = self.offset().and_then(|it| self.case_at(it));
        if let Some((case, outcome)) = case.zip(outcome) {
            self.record(case, outcome.into());
        }
    }

    /// A generated case, whatever the limits say.
    pub fn case_at(&mut self, offset: u64) -> Option<Case<C>> {
        self.make_case(|session| session.cases.case_at(offset))
    }

    /// The counts since the last call.
    pub fn take_summary(&mut self) -> Summary {
        self.heartbeat.enter(0, Activity::Idle);
        self.summary.take()
    }

    /// Notes whether a case crashed or hung a child process, and why one could not run cases.
    pub fn note_fork(&mut self, has_lost_a_child: bool, error: Option<&str>) {
        self.needs_fork = has_lost_a_child;
        let is_stopped =
            |search: &mut FailureSearch<C>| matches!(search.finding.ending, Ending::Stopped(None));
        if let Some(error) = error
            && self.search.take_if(is_stopped).is_some()
        {
            self.cases.error = Some(error.to_owned());
        }
    }
}
