//! One run of a check: its cases and the search, with everything around them that does I/O.

mod delegate;
mod finish;
mod hangs;
mod start;

use std::time::Instant;

use super::case::{Case, CaseId, CaseSource};
use super::cases::Cases;
use super::gaps::Gaps;
use super::in_flight::InFlight;
use super::invocation::Invocation;
use super::last_failure::LastFailure;
use super::method::Method;
use super::options::Options;
use super::repeat::RepeatCommand;
use super::run_result::RunResult;
use super::search::{Counterexample, Ending, FailureSearch};
use super::shard::Shard;
use crate::execute::{Activity, Describe, Evidence, Heartbeat, Outcome, PendingFailure, catch};
use crate::text::numbers::count;
use crate::{Check, Model, Summary};

pub(super) struct Session<'a, C: Model> {
    check: &'a Check<C>,
    method: Method,
    pub name: String,
    /// Tells this check from those of other tests, models and systems.
    check_hash: u64,
    pub invocation: Invocation,
    last_failure: Option<LastFailure>,
    /// Keeps the offset of the running case.
    pub in_flight: Option<InFlight>,
    pub cases: Cases<C>,
    gaps: Gaps,
    /// Present from the first failure on.
    search: Option<FailureSearch<C>>,
    shrinking_since: Option<Instant>,
    /// Whether to report the first failure, because the shrunk one is in doubt.
    pub reports_first_failure: bool,
    /// Whether a case crashed or hung a child process.
    needs_fork: bool,
    /// The least `repetitions` that a test of the failure needs.
    pub kept_repetitions: u64,
    summary: Summary,
    /// Whether the summary has seen an initial state.
    begun: bool,
    /// The first given or stored case that was inconclusive.
    inconclusive_written: Option<(CaseSource, Evidence)>,
    pub heartbeat: Heartbeat,
}

impl<'a, C: Model> Session<'a, C> {
    pub fn options(&self) -> &Options {
        &self.cases.options
    }

    fn note_offset(&mut self) {
        if let Some(in_flight) = &mut self.in_flight {
            in_flight.note(self.cases.start.seed, self.cases.offset().unwrap_or(0));
        }
    }

    /// Whether a case has failed.
    pub fn has_failed(&self) -> bool {
        self.search.is_some()
    }

    /// Whether a failure is being shrunk, and the case at hand is not yet the result.
    pub fn is_trying_candidates(&self) -> bool {
        self.search.as_ref().is_some_and(|it| !it.is_at_result())
    }

    /// The new case to run next, or `None` when there have been enough.
    pub fn next(&mut self) -> Option<Case<C>> {
        self.note_offset();
        self.make_case(|it| {
            (it.cases.next()).or_else(|| it.gaps.next_case(&mut it.cases, &it.summary))
        })
    }

    /// The case to run next after a failure, or `None` when the check is over.
    pub fn next_to_shrink(&mut self) -> Option<Case<C>> {
        self.make_case(|session| {
            let (search, options) = (session.search.as_mut()?, &session.cases.options);
            let since = session.shrinking_since.get_or_insert_with(Instant::now);
            search.next(
                search.finding.runs <= options.shrink_runs && since.elapsed() < options.shrink_time,
            )
        })
    }

    /// Makes a case that has run, here or in a parent process, again.
    pub fn make(&mut self, source: CaseSource) -> Option<Case<C>> {
        self.make_case(|session| session.cases.make(source))
    }

    /// Makes a case, catching the model's panics, and tells the watchdog.
    fn make_case(&mut self, make: impl FnOnce(&mut Self) -> Option<Case<C>>) -> Option<Case<C>> {
        self.heartbeat.enter(0, Activity::Model);
        let next = || {
            let case = make(self)?;
            if !std::mem::replace(&mut self.begun, true) {
                self.summary.begin::<C>(case.commands.initial_state());
            }
            Some(case)
        };
        // A model that panics on replay only loses a candidate, so it is muted.
        let case = catch(next);
        self.heartbeat.enter(0, Activity::Idle);
        let case = case.unwrap_or_else(|fault| {
            self.cases.error = Some(fault.to_string());
            None
        })?;
        self.announce(&case);
        Some(case)
    }

    pub fn record(&mut self, case: Case<C>, run_result: RunResult) {
        self.heartbeat.enter(0, Activity::Idle);
        let Some(search) = &mut self.search else {
            return self.record_new(case, run_result);
        };
        let length = case.commands.len() as u64;
        let pass = search.candidates().map(|it| it.candidates.pass());
        let failed = matches!(run_result.outcome, Outcome::Failed(_));
        let is_smallest = search.record(case, run_result.outcome);
        if is_smallest {
            self.announce_failure();
        }
        if let Some(pass) = pass.filter(|_| self.cases.options.trace) {
            let result = match (is_smallest, failed) {
                (true, _) => "fails",
                (false, true) => "fails in another way",
                (false, false) => "passes",
            };
            eprintln!(
                "{}: {pass}: {} {result}",
                self.name,
                count(length, "command")
            );
        }
    }

    fn record_new(&mut self, case: Case<C>, run_result: RunResult) {
        let (commands, source) = (&case.commands, case.source);
        self.summary.overlaps += run_result.overlaps;
        let (evidence, ending) = match run_result.outcome {
            Outcome::Passed => {
                let labels = self.check.labels.iter();
                self.summary
                    .add(commands, labels.map(|label| (label.applies)(commands)));
                self.cases.count(source, true);
                return self.gaps.note_contended(commands, &run_result.contended);
            }
            Outcome::Inconclusive(evidence) => {
                if let CaseSource::Given(_) | CaseSource::Regression(..) = source {
                    self.inconclusive_written
                        .get_or_insert((source, evidence.clone()));
                }
                self.gaps.last_inconclusive = Some(evidence);
                self.summary.inconclusive += 1;
                return self.cases.count(source, false);
            }
            Outcome::Stopped(evidence) => (evidence, Ending::Stopped(None)),
            Outcome::Failed(evidence) if !source.is_new() => (evidence, Ending::Verbatim),
            Outcome::Failed(evidence) => {
                // Now, in case shrinking hangs or the process is killed.
                if let (Some(last_failure), Some(id)) = (&self.last_failure, source.id()) {
                    last_failure.save(id);
                }
                (evidence, Ending::Minimal)
            }
        };
        let first = Counterexample { case, evidence };
        self.search = Some(FailureSearch::new(
            first,
            ending,
            !self.method.is_concurrent,
        ));
        self.announce_failure();
    }

    /// The generated case that a run must get as far as, to meet the case from `source`.
    fn id_to_repeat(&self, source: Option<CaseSource>) -> Option<CaseId> {
        match source {
            None | Some(CaseSource::Reaching(_)) => self.cases.latest_id(),
            Some(source) => source.id(),
        }
    }

    /// The command that runs this check again as far as a case, or with none, as far as it got.
    fn repeat_command(&self, source: Option<CaseSource>) -> RepeatCommand {
        let id = self.id_to_repeat(source);
        let beyond_limit = id.filter(|id| !self.check.options.reaches(id.index));
        // A remembered case may be another shard's.
        let is_of_shard = id.is_some() && !matches!(source, Some(CaseSource::Remembered(_)));
        RepeatCommand {
            invocation: self.invocation.clone(),
            seed: id.map(|id| id.seed),
            shard: if is_of_shard {
                self.options().shard
            } else {
                Shard::WHOLE
            },
            cases: beyond_limit.map(|id| id.index.saturating_add(1)),
            forks: self.needs_fork && self.check.options.fork != Some(true),
        }
    }

    /// How the watchdog is to show a case.
    fn describer(&self, case: &Case<C>) -> Describe {
        let generated = case.source.id().filter(|_| !self.has_failed());
        let generated = generated.map(|id| (self.cases.series(id), id.sequence_seed()));
        hangs::describer(
            &case.commands,
            generated,
            self.repeat_command(Some(case.source)),
        )
    }

    /// Tells the watchdog of the case that is about to run.
    fn announce(&self, case: &Case<C>) {
        let describe = self.describer(case);
        let mut status = self.heartbeat.status();
        status.runs += 1;
        status.cases = self.summary.cases();
        status.describe = Some(describe);
    }

    /// Tells the watchdog of the smallest failure, which is the first or the case that just ran.
    fn announce_failure(&self) {
        let Some(FailureSearch { finding, .. }) = &self.search else {
            return;
        };
        let Counterexample { case, evidence } = finding.best();
        let describe = finding.smallest.is_none().then(|| self.describer(case));
        let mut status = self.heartbeat.status();
        status.shrunk_to = Some(case.commands.len());
        status.smallest = Some(PendingFailure {
            position: evidence.position.activity.at(evidence.begun()),
            message: evidence.to_string(),
            describe: describe.or_else(|| status.describe.clone()),
        });
    }
}
