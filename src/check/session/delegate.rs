//! What lets a session hand its cases to the sessions of other threads, or of a child process.

use std::fs::File;
use std::ops::Range;
use std::time::Instant;

use super::Session;
use crate::check::Options;
use crate::check::case::Case;
use crate::check::cases::Start;
use crate::check::fork::Remote;
use crate::evidence::{Evidence, Stage};
use crate::search::Outcome;
use crate::{Model, Summary};

impl<C: Model> Session<'_, C> {
    /// The place of the next case among the generated ones, if the outcomes of those are
    /// still wanted. The first is the session's own, since it begins the summary.
    pub fn position(&self) -> Option<u64> {
        self.cases
            .position()
            .filter(|_| self.begun && !self.has_found())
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
            seed: Some(self.cases.start().seed),
            name: Some(self.name.clone()),
            shows_progress: false,
            ..self.cases.options.clone()
        }
    }

    /// Counts the next cases as passed.
    pub fn absorb(&mut self, passed: &Summary) {
        self.summary.absorb(passed);
        self.cases.skip(passed.cases());
        self.note_position();
        let mut status = self.pulse.status();
        (status.runs, status.cases) = (status.runs + passed.cases(), self.summary.cases());
    }

    /// Records a worker's outcome of the next case. Running it again could lose a failure
    /// that does not repeat.
    pub fn adopt(&mut self, outcome: Option<Outcome<Evidence>>) {
        let case = self.position().and_then(|it| self.case_at(it));
        if let Some((case, outcome)) = case.zip(outcome) {
            self.record(case, outcome.into());
        }
    }

    /// A generated case, whatever the limits say.
    pub fn case_at(&mut self, position: u64) -> Option<Case<C>> {
        self.hand_out(|session| session.cases.case_at(position))
    }

    /// The counts since the last call.
    pub fn take_summary(&mut self) -> Summary {
        self.pulse.enter(0, Stage::Idle);
        self.summary.take()
    }

    pub fn first_start(&self) -> Start {
        self.cases.start()
    }

    pub fn start_at(&mut self, start: Start) {
        self.cases.start_at(start);
    }

    /// A way to run this session's cases in a child process.
    pub fn remote(&self, id: u64) -> Remote {
        Remote::new(
            id,
            self.cases.start(),
            self.invocation.clone(),
            self.options(),
        )
    }

    /// Takes in what became of the child processes.
    pub fn note_fork(&mut self, remote: &Remote) {
        self.needs_fork = remote.has_lost_a_child();
        let is_stopped = |search: &super::CaseSearch<C>| {
            matches!(
                search.finding().ending,
                crate::search::Ending::Stopped(None)
            )
        };
        if let Some(error) = remote.error()
            && self.search.take_if(|search| is_stopped(search)).is_some()
        {
            self.cases.error = Some(error.to_owned());
        }
    }

    /// In a child process, hands the watch for hangs over to the parent.
    pub fn report_positions_to(&mut self, file: Option<File>) {
        self.pulse.report_to(file);
    }
}
