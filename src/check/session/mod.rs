//! One run of a check: the search, with everything around it that does I/O.

mod delegate;
mod finish;

use std::any::type_name;

use super::cases::{CaseId, Cases, Source, reaches};
use super::invocation::Invocation;
use super::memory::Memory;
use super::{Check, Shard, environment, in_lanes};
use crate::concurrent::Zeal;
use crate::evidence::{Evidence, Stage};
use crate::panics::catch;
use crate::report::{Report, count, hang};
use crate::search::{Ending, Outcome, Search};
use crate::watchdog::{Describe, Pulse};
use crate::{Commands, Failure, FailureKind, Model, Summary};

pub(super) struct Session<'a, C: Model> {
    check: &'a Check<C>,
    /// The call that is running, as a pasted test would write it.
    method: &'static str,
    name: String,
    invocation: Invocation,
    memory: Option<Memory>,
    cases: Cases<C>,
    search: Search<Commands<C>, Evidence>,
    summary: Summary,
    /// Whether the summary has seen an initial state.
    begun: bool,
    last_inconclusive: Option<Evidence>,
    /// The first given case that was inconclusive, by its number.
    unsettled: Option<(usize, Evidence)>,
    pulse: Pulse,
    /// The driver's remark on the failure.
    note: Option<&'static str>,
}

impl<'a, C: Model> Session<'a, C> {
    pub fn start(
        check: &'a Check<C>,
        method: &'static str,
        system: &str,
        concurrent: bool,
    ) -> Result<Self, Failure<C>> {
        let invocation = Invocation::current();
        let name = check
            .options
            .name
            .as_deref()
            .unwrap_or(invocation.name())
            .to_owned();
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
        // A seed in the code repeats its failure without help.
        let remembers = check.options.seed.is_none() && check.replay.is_none();
        let memory = remembers
            .then(|| Memory::new(&name, (type_name::<C>(), system, method)))
            .flatten();
        let pulse = Pulse::watched(
            &name,
            options.timeout,
            options.hang_time,
            options.shows_progress,
        );
        let pulse =
            pulse.map_err(|error| unusable(format!("no thread for the watchdog: {error}")))?;

        let mut cases = Cases::new(&check.generator, options, concurrent);
        cases.generates = check.replay.is_none();
        let written = catch(|| written_cases(check)).map_err(|fault| fault.to_string());
        cases.written = written.flatten().map_err(unusable)?.into_iter();
        if cases.options.seed.is_none() {
            cases.remembered = memory.as_ref().and_then(Memory::load);
        }
        let session = Self {
            check,
            method,
            summary: Summary::new::<C>(check.labels.iter().map(|label| label.name.as_str())),
            name,
            invocation,
            memory,
            cases,
            search: Search::new(!concurrent),
            begun: false,
            note: None,
            last_inconclusive: None,
            unsettled: None,
            pulse,
        };
        // For a model that hangs before there is a case.
        let repeat = session.repeater(Some(CaseId {
            seed: session.cases.seed,
            index: 0,
        }));
        session.pulse.status().describe = Some(Box::new(move |position| {
            hang::describe(&[], position, &repeat())
        }));
        Ok(session)
    }

    pub fn pulse(&self) -> &Pulse {
        &self.pulse
    }

    pub fn zeal(&self) -> Zeal {
        match self.cases.source {
            _ if self.search.has_found() => Zeal::Shrink,
            Source::Generated(_) => Zeal::Search,
            // A fixed race is remembered too, so this cannot cost much.
            Source::Remembered(_) | Source::Given(_) => Zeal::Shrink,
            Source::Replay | Source::Regression(..) => Zeal::Replay,
        }
    }

    /// A seed that belongs to the latest new case.
    #[cfg(feature = "shuttle")]
    pub fn case_seed(&self) -> u64 {
        self.cases.source.id().map_or(0, CaseId::sequence_seed)
    }

    pub fn count_overlaps(&mut self, runs: u64) {
        self.summary
            .add_overlaps(runs * u64::from(!self.search.has_found()));
    }

    /// The case that the report will show, unless nothing more can be run.
    pub fn failed_case(&mut self) -> Option<Commands<C>> {
        let finding = self.search.finding().as_ref();
        let finding = finding.filter(|finding| !matches!(finding.ending, Ending::Stopped(_)))?;
        Some(
            finding
                .smallest
                .as_ref()
                .unwrap_or(&finding.first)
                .case
                .clone(),
        )
    }

    pub fn note(&mut self, note: &'static str) {
        self.note = Some(note);
    }

    /// Makes the report show the first failure, since the shrunk one is in doubt.
    pub fn forget_shrinking(&mut self) {
        if let Some(finding) = self.search.finding() {
            (finding.smallest, self.note) = (None, None);
        }
    }

    /// The case to run next, or `None` when the check is over.
    pub fn next(&mut self) -> Option<Commands<C>> {
        self.pulse.enter(0, Stage::Model);
        let next = || {
            let commands = self.search.next(&mut self.cases)?;
            if !std::mem::replace(&mut self.begun, true) {
                self.summary.begin::<C>(commands.initial_state());
            }
            Some(commands)
        };
        // A model that panics on replay only loses a candidate, so it is muted.
        let commands = catch(next);
        self.pulse.enter(0, Stage::Idle);
        let commands = commands.unwrap_or_else(|fault| {
            self.cases.error = Some(fault.to_string());
            None
        })?;
        let describe = self.describer(&commands);
        let mut status = self.pulse.status();
        status.runs += 1;
        status.cases = self.summary.cases();
        status.describe = Some(describe);
        Some(commands)
    }

    pub fn record(&mut self, commands: Commands<C>, outcome: Outcome<Evidence>) {
        self.pulse.enter(0, Stage::Idle);
        if !self.search.has_found() {
            self.tally(&commands, &outcome);
        }
        let (length, pass) = (commands.len(), self.search.candidates().map(|c| c.pass()));
        let failed = matches!(outcome, Outcome::Failed(_));
        let smallest = self.search.record(commands, outcome);
        if smallest {
            self.pulse.status().shrunk_to = Some(length);
        }
        if let Some(pass) = pass.filter(|_| self.cases.options.trace) {
            let result = match (smallest, failed) {
                (true, _) => "fails",
                (false, true) => "fails in another way",
                (false, false) => "passes",
            };
            eprintln!(
                "{}: {pass}: {} {result}",
                self.name,
                count(length as u64, "command")
            );
        }
    }

    fn tally(&mut self, commands: &Commands<C>, outcome: &Outcome<Evidence>) {
        match outcome {
            Outcome::Passed => {
                let labels = self
                    .check
                    .labels
                    .iter()
                    .map(|label| (label.applies)(commands));
                self.summary.add(commands, labels);
                self.cases.count(true);
            }
            Outcome::Inconclusive(evidence) => {
                self.last_inconclusive = Some(evidence.clone());
                if let Source::Given(number) = self.cases.source {
                    self.unsettled.get_or_insert((number, evidence.clone()));
                }
                self.summary.add_inconclusive();
                self.cases.count(false);
            }
            // Now, in case shrinking hangs or the process is killed.
            Outcome::Failed(_) => {
                if let (Some(memory), Some(id)) = (&self.memory, self.cases.source.id()) {
                    memory.save(id);
                }
            }
            Outcome::Stopped(_) => {}
        }
    }

    /// The command that runs this check again as far as a case.
    fn repeater(&self, id: Option<CaseId>) -> impl Fn() -> String + Send + use<C> {
        let invocation = self.invocation.clone();
        let far = id.filter(|id| !reaches(&self.check.options, id.index));
        // A remembered case may be another shard's.
        let is_dealt = matches!(self.cases.source, Source::Generated(_));
        let shard = Some(self.cases.options.shard).filter(|it| is_dealt && *it != Shard::WHOLE);
        move || {
            let shard = shard.map(|shard| format!("FUGATO_SHARD={shard} "));
            let seed = id.map(|id| format!("FUGATO_SEED={:016x} ", id.seed));
            let cases = far.map(|id| format!("FUGATO_CASES={} ", id.index.saturating_add(1)));
            [seed, shard, cases, Some(invocation.command())]
                .into_iter()
                .flatten()
                .collect()
        }
    }

    /// How the watchdog would show a case. A sequence may not be `Send`, and
    /// formatting every case is too slow, so it is given the means to make a new
    /// case again.
    fn describer(&self, commands: &Commands<C>) -> Describe {
        let id = self.cases.source.id();
        let repeat = self.repeater(id);
        let new = id.filter(|_| !self.search.has_found());
        let portable = new.and_then(|id| Some((self.cases.generator(id).__portable()?, id)));
        if let Some((generator, id)) = portable {
            return Box::new(move |position| {
                let again = generator().try_generate(id.sequence_seed());
                let lines = again
                    .map(|commands| hang::lines(&commands))
                    .unwrap_or_default();
                hang::describe(&lines, position, &repeat())
            });
        }
        let briefly = new.is_some() && !environment::repeats();
        if briefly && !C::NAMES.is_empty() {
            let kinds: Vec<_> = commands.as_slice().iter().map(Model::kind).collect();
            return Box::new(move |position| {
                hang::describe(&hang::names(C::NAMES, &kinds), position, &repeat())
            });
        }
        let lines = if briefly {
            hang::names_in_state
        } else {
            hang::lines
        };
        let lines = catch(|| lines(commands)).unwrap_or_default();
        Box::new(move |position| hang::describe(&lines, position, &repeat()))
    }
}

/// The cases that run before any is generated.
fn written_cases<C: Model>(check: &Check<C>) -> Result<Vec<(Source, Commands<C>)>, String> {
    if let Some((commands, lanes)) = &check.replay {
        let commands = check.generator.written(commands.iter().cloned());
        let commands = in_lanes(commands.map_err(|error| error.to_string())?, lanes)?;
        return Ok(vec![(Source::Replay, commands)]);
    }
    let mut cases = Vec::new();
    for (index, store) in check.stores.iter().enumerate() {
        let sources = (1..).map(|number| Source::Regression(index, number));
        cases.extend(sources.zip(store.load(&check.generator)?));
    }
    cases.extend((1..).map(Source::Given).zip(check.given.iter().cloned()));
    Ok(cases)
}
