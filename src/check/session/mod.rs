//! One run of a check: its cases and the search, with everything around them that does I/O.

mod delegate;
mod finish;
mod gaps;
mod hangs;

use std::any::type_name;
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Mutex;
use std::time::Instant;

use gaps::Gaps;

use super::case::{Case, Source};
use super::cases::{Cases, Start};
use super::in_flight::InFlight;
use super::invocation::{Invocation, program};
use super::memory::Memory;
use super::runner::Ran;
use super::{Check, Options, environment, in_lanes};
use crate::concurrent::Zeal;
use crate::evidence::{Evidence, Stage};
use crate::panics::{catch, lock};
use crate::report::{Report, count};
use crate::search::{Ending, Outcome, Search, Seen};
use crate::watchdog::Pulse;
use crate::{Failure, FailureKind, Model, Summary};

/// The call that runs a check.
#[derive(Clone, Copy, Default, Hash)]
pub(super) struct Method {
    /// As a pasted test would write it.
    pub call: &'static str,
    /// The name of the system's type.
    pub system: &'static str,
    pub is_concurrent: bool,
}

impl Method {
    pub fn sequential<S>(call: &'static str) -> Self {
        Self {
            call,
            system: type_name::<S>(),
            is_concurrent: false,
        }
    }

    pub fn concurrent<S>(call: &'static str) -> Self {
        Self {
            is_concurrent: true,
            ..Self::sequential::<S>(call)
        }
    }
}

type CaseSearch<C> = Search<Case<C>, Evidence>;

pub(super) struct Session<'a, C: Model> {
    check: &'a Check<C>,
    method: Method,
    name: String,
    /// Tells this check from those of other tests, models and systems.
    key: u64,
    invocation: Invocation,
    memory: Option<Memory>,
    in_flight: Option<InFlight>,
    cases: Cases<C>,
    gaps: Gaps,
    /// Present from the first failure on.
    search: Option<CaseSearch<C>>,
    shrinking_since: Option<Instant>,
    /// Whether to report the first failure, because the shrunk one is in doubt.
    distrusts_shrinking: bool,
    /// Whether a case crashed or hung a child process.
    needs_fork: bool,
    /// The least `repetitions` that a test of the failure needs.
    kept_repetitions: u64,
    summary: Summary,
    /// Whether the summary has seen an initial state.
    begun: bool,
    last_inconclusive: Option<Evidence>,
    /// The first given or stored case that was inconclusive.
    unsettled: Option<(Source, Evidence)>,
    pulse: Pulse,
}

impl<'a, C: Model> Session<'a, C> {
    pub fn start(check: &'a Check<C>, method: Method) -> Result<Self, Failure<C>> {
        let invocation = Invocation::current();
        let name = check.options.name.as_deref().unwrap_or(invocation.name());
        let name = name.to_owned();
        let unusable = |why: String| {
            Failure::new(
                FailureKind::Unusable,
                Report::new(format!("{name} cannot run: {why}")),
            )
        };

        let options = environment::apply(check.options.clone()).map_err(unusable)?;
        if let Some(label) = check
            .labels
            .iter()
            .find(|label| !(0.0..=1.0).contains(&label.share))
        {
            let (name, share) = (&label.name, label.share);
            return Err(unusable(format!(
                "the share of {name:?} is {share}, but must be from 0 to 1"
            )));
        }
        if !(2..=8).contains(&options.branches) || !(1..=16).contains(&options.branch_length) {
            return Err(unusable(
                "`branches` must be from 2 to 8, and `branch_length` from 1 to 16".to_owned(),
            ));
        }
        let key = hash((
            program(),
            invocation.name(),
            &name,
            type_name::<C>(),
            method,
        ));
        // A seed in the code repeats its failure without help.
        let remembers = check.options.seed.is_none() && check.replay.is_none();
        let memory = remembers.then(|| Memory::new(&name, key)).flatten();
        let mut pulse = Pulse::watched(
            &name,
            options.timeout,
            options.hang_time,
            options.shows_progress,
        )
        .map_err(|error| unusable(format!("no thread for the watchdog: {error}")))?;
        pulse.forbids_panics = !options.allows_panics;

        let mut cases = Cases::new(&check.generator, options, method.is_concurrent);
        cases.generates = check.replay.is_none();
        let written = catch(|| written_cases(check)).map_err(|fault| fault.to_string());
        cases.written = written.flatten().map_err(unusable)?;
        if cases.options.seed.is_none() {
            cases.start_at(Start {
                remembered: memory.as_ref().and_then(Memory::load),
                ..cases.start()
            });
        }
        let session = Self {
            check,
            method,
            summary: Summary::new::<C>(check.labels.iter().map(|label| label.name.as_str())),
            name,
            key,
            invocation,
            memory,
            in_flight: None,
            cases,
            gaps: Gaps::default(),
            search: None,
            shrinking_since: None,
            distrusts_shrinking: false,
            needs_fork: false,
            kept_repetitions: 1,
            begun: false,
            last_inconclusive: None,
            unsettled: None,
            pulse,
        };
        session.describe_start();
        Ok(session)
    }

    /// A number for this run of the check that is the same in every run of the program, even if
    /// a test makes the same check many times.
    pub fn new_id(&self) -> u64 {
        static RUNS: Mutex<BTreeMap<u64, u64>> = Mutex::new(BTreeMap::new());
        let mut runs = lock(&RUNS);
        let runs = runs.entry(self.key).or_default();
        *runs += 1;
        hash((self.key, *runs))
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn options(&self) -> &Options {
        &self.cases.options
    }

    pub fn pulse(&self) -> &Pulse {
        &self.pulse
    }

    /// Keeps the place of the running case in this file from now on.
    pub fn track(&mut self, in_flight: Option<InFlight>) {
        self.in_flight = in_flight;
    }

    fn note_position(&mut self) {
        if let Some(in_flight) = &mut self.in_flight {
            in_flight.note(self.cases.start().seed, self.cases.position().unwrap_or(0));
        }
    }

    pub fn has_found(&self) -> bool {
        self.search.is_some()
    }

    pub fn has_generated(&self) -> bool {
        self.cases.latest_id().is_some()
    }

    /// Whether a failure is being shrunk, and the case at hand is not yet the result.
    pub fn is_trying_candidates(&self) -> bool {
        self.search.as_ref().is_some_and(|it| !it.is_at_result())
    }

    /// How hard to try a new case.
    pub fn zeal(&self, case: &Case<C>) -> Zeal {
        match case.source {
            Source::Generated(_) => Zeal::Search,
            // A fixed race is remembered too, so this cannot cost much.
            Source::Remembered(_) | Source::Given(_) | Source::Reaching { .. } => Zeal::Shrink,
            Source::Replay | Source::Regression(..) => Zeal::Replay,
        }
    }

    pub fn repeat_when_kept(&mut self, repetitions: u64) {
        self.kept_repetitions = repetitions;
    }

    pub fn forget_shrinking(&mut self) {
        self.distrusts_shrinking = true;
    }

    /// The new case to run next, or `None` when there have been enough.
    pub fn next(&mut self) -> Option<Case<C>> {
        self.note_position();
        self.hand_out(|session| session.cases.next().or_else(|| session.case_for_gap()))
    }

    /// The case to run next after a failure, or `None` when the check is over.
    pub fn next_to_shrink(&mut self) -> Option<Case<C>> {
        self.hand_out(|session| {
            let (search, options) = (session.search.as_mut()?, &session.cases.options);
            let since = session.shrinking_since.get_or_insert_with(Instant::now);
            search.next(
                search.finding().runs <= options.shrink_runs
                    && since.elapsed() < options.shrink_time,
            )
        })
    }

    /// The cases that have run, the latest first.
    pub fn latest(&self) -> impl Iterator<Item = Source> + use<C> {
        self.cases.latest()
    }

    /// Makes a case that has run, here or in a parent process, again.
    pub fn make(&mut self, source: Source) -> Option<Case<C>> {
        self.hand_out(|session| session.cases.make(source))
    }

    fn hand_out(&mut self, make: impl FnOnce(&mut Self) -> Option<Case<C>>) -> Option<Case<C>> {
        self.pulse.enter(0, Stage::Model);
        let next = || {
            let case = make(self)?;
            if !std::mem::replace(&mut self.begun, true) {
                self.summary.begin::<C>(case.commands.initial_state());
            }
            Some(case)
        };
        // A model that panics on replay only loses a candidate, so it is muted.
        let case = catch(next);
        self.pulse.enter(0, Stage::Idle);
        let case = case.unwrap_or_else(|fault| {
            self.cases.error = Some(fault.to_string());
            None
        })?;
        self.describe(&case);
        Some(case)
    }

    pub fn record(&mut self, case: Case<C>, ran: Ran) {
        self.pulse.enter(0, Stage::Idle);
        let Some(search) = &mut self.search else {
            return self.record_new(case, ran);
        };
        let length = case.commands.len() as u64;
        let pass = search.candidates().map(|it| it.candidates.pass());
        let failed = matches!(ran.outcome, Outcome::Failed(_));
        let is_smallest = search.record(case, ran.outcome);
        if is_smallest {
            self.describe_failure();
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

    fn record_new(&mut self, case: Case<C>, ran: Ran) {
        let (commands, source) = (&case.commands, case.source);
        self.summary.add_overlaps(ran.overlaps);
        let (evidence, ending) = match ran.outcome {
            Outcome::Passed => {
                let labels = self.check.labels.iter();
                self.summary
                    .add(commands, labels.map(|label| (label.applies)(commands)));
                self.cases.count(source, true);
                return self.note_contended(&case, &ran.contended);
            }
            Outcome::Inconclusive(evidence) => {
                if let Source::Given(_) | Source::Regression(..) = source {
                    self.unsettled.get_or_insert((source, evidence.clone()));
                }
                self.last_inconclusive = Some(evidence);
                self.summary.add_inconclusive();
                return self.cases.count(source, false);
            }
            Outcome::Stopped(evidence) => (evidence, Ending::Stopped(None)),
            Outcome::Failed(evidence) if !source.is_new() => (evidence, Ending::Verbatim),
            Outcome::Failed(evidence) => {
                // Now, in case shrinking hangs or the process is killed.
                if let (Some(memory), Some(id)) = (&self.memory, source.id()) {
                    memory.save(id);
                }
                (evidence, Ending::Minimal)
            }
        };
        let first = Seen { case, evidence };
        self.search = Some(Search::new(first, ending, !self.method.is_concurrent));
        self.describe_failure();
    }

    fn note_contended(&mut self, case: &Case<C>, indexes: &[usize]) {
        if indexes.is_empty() {
            return;
        }
        for (index, kind) in case.commands.kinds() {
            if indexes.contains(&index) && !self.gaps.contended.contains(&kind) {
                self.gaps.contended.push(kind);
            }
        }
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// The cases that run before any is generated.
fn written_cases<C: Model>(check: &Check<C>) -> Result<Vec<Case<C>>, String> {
    if let Some((commands, lanes)) = &check.replay {
        let commands = check.generator.written(commands.iter().cloned());
        let commands = in_lanes(commands.map_err(|error| error.to_string())?, lanes)?;
        return Ok(vec![Case::new(Source::Replay, commands)]);
    }
    let mut cases = Vec::new();
    for (index, store) in check.stores.iter().enumerate() {
        let sources = (1..).map(|number| Source::Regression(index, number));
        cases.extend(sources.zip(store.load(&check.generator)?));
    }
    cases.extend((1..).map(Source::Given).zip(check.given.iter().cloned()));
    let case = |(source, commands)| Case::new(source, commands);
    Ok(cases.into_iter().map(case).collect())
}
