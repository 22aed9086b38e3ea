//! One run of a check: the search, with everything around it that does I/O.

use std::any::type_name;

use super::cases::{CaseId, Cases, Source, reaches};
use super::invocation::Invocation;
use super::memory::Memory;
use super::{Check, environment, in_lanes};
use crate::failure::{Effort, Evidence, Stage};
use crate::panics::catch;
use crate::report::{Keep, Report, canonical, count, hang};
use crate::search::{Ending, Finding, Outcome, Search, Seen};
use crate::summary::percent;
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
    last_inconclusive: Option<Evidence>,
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
        let pulse = Pulse::watched(&name, options.timeout, options.hang_time);
        let pulse =
            pulse.map_err(|error| unusable(format!("no thread for the watchdog: {error}")))?;

        let mut cases = Cases::new(&check.generator, options, concurrent);
        cases.generates = check.replay.is_none();
        let written = catch(|| written_cases(check)).map_err(|fault| fault.to_string());
        cases.written = written.flatten().map_err(unusable)?.into_iter();
        if cases.options.seed.is_none() {
            cases.remembered = memory.as_ref().and_then(Memory::load);
        }
        Ok(Self {
            check,
            method,
            summary: Summary::new::<C>(check.labels.iter().map(|label| label.name.as_str())),
            name,
            invocation,
            memory,
            cases,
            search: Search::new(!concurrent),
            note: None,
            last_inconclusive: None,
            pulse,
        })
    }

    pub fn pulse(&self) -> &Pulse {
        &self.pulse
    }

    /// Whether the latest case is a generated one that has not been seen to fail.
    pub fn is_searching(&self) -> bool {
        !self.search.has_found() && matches!(self.cases.source, Source::Generated(_))
    }

    /// A seed that belongs to the latest new case.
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
        // A model that panics on replay only loses a candidate, so it is muted.
        let commands = catch(|| self.search.next(&mut self.cases)).unwrap_or_else(|fault| {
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
        move || {
            let seed = id.map(|id| format!("FUGATO_SEED={:016x} ", id.seed));
            let cases = far.map(|id| format!("FUGATO_CASES={} ", id.index.saturating_add(1)));
            [seed, cases, Some(invocation.command())]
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
        let repeated = environment::repeats();
        if new.is_some() && !repeated {
            let kinds: Vec<_> = commands.as_slice().iter().map(Model::kind).collect();
            return Box::new(move |position| {
                hang::describe(&hang::names(C::NAMES, &kinds), position, &repeat())
            });
        }
        let lines = catch(|| hang::lines(commands)).unwrap_or_default();
        Box::new(move |position| hang::describe(&lines, position, &repeat()))
    }

    pub fn finish(mut self) -> Result<Summary, Failure<C>> {
        drop(std::mem::take(&mut self.pulse));
        let finding = self.search.finding().take();
        let (original_len, shrink_runs) = finding
            .as_ref()
            .map_or((0, 0), |f| (f.first.case.len(), f.runs));
        let (kind, mut report) = if let Some(finding) = finding {
            self.explain(finding)
        } else if let Some(error) = &self.cases.error {
            (
                FailureKind::Unusable,
                Report::new(format!("{} cannot run: {error}", self.name)),
            )
        } else if let Some(gap) = self.gap() {
            let mut report = Report::new(format!("{} tested too little: {gap}", self.name));
            report.notes.push(self.summary.to_string());
            (FailureKind::Coverage, report)
        } else {
            return Ok(self.summary);
        };
        let id = self.cases.source.id();
        report.repeat = Some(self.repeater(id)());
        let mut failure = Failure::new(kind, report);
        *failure.effort = Effort {
            seed: id.map(|id| id.seed),
            summary: self.summary,
            original_len,
            shrink_runs,
        };
        Err(failure)
    }

    /// What was required of the cases that passed, and is missing.
    fn gap(&self) -> Option<String> {
        let (summary, cases) = (&self.summary, self.summary.cases());
        if let Some(last) = self
            .last_inconclusive
            .as_ref()
            .filter(|_| self.cases.gave_up() || cases == 0)
        {
            let inconclusive = count(summary.inconclusive(), "inconclusive case");
            return Some(format!(
                "it gave up after {inconclusive}. In the last, {last}"
            ));
        }
        if !self.cases.generates {
            return None;
        }
        if summary.commands() == 0 {
            return Some("no command ran".to_owned());
        }
        let idle: Vec<_> = summary
            .kinds()
            .filter(|kind| summary.runs(kind) == 0)
            .collect();
        if self.cases.options.cover_all && !idle.is_empty() {
            return Some(format!("{} never ran", idle.join(", ")));
        }
        self.check.labels.iter().find_map(|label| {
            let (name, seen) = (&label.name, summary.labelled(&label.name));
            let (share, wanted) = (percent(seen, cases), 100.0 * label.share);
            let short = (seen as f64 / cases as f64) < label.share;
            short.then(|| format!("{share} of cases are {name:?}, and {wanted:.1}% must be"))
        })
    }

    fn explain(&self, finding: Finding<Commands<C>, Evidence>) -> (FailureKind, Report<C>) {
        let Finding {
            first,
            smallest,
            runs,
            ending,
        } = finding;
        let (kind, smallest) = match ending {
            Ending::Flaky => (FailureKind::Flaky, None),
            Ending::Stopped(None) => (FailureKind::SetUp, None),
            _ => (FailureKind::Bug, smallest),
        };
        let (name, when) = (&self.name, self.when());
        let from = count(first.case.len() as u64, "command");
        let Seen { case, evidence } = smallest.unwrap_or(first);
        let mut report = Report::new(match ending {
            Ending::Flaky => {
                format!("{name} is flaky: it failed {when}, and the failure did not repeat")
            }
            Ending::Stopped(None) => format!("{name} stopped: its set-up panicked {when}"),
            Ending::Verbatim => format!("{name} failed {when}"),
            _ => format!(
                "{name} failed {when}; shrunk from {from} to {} in {}",
                case.len(),
                count(runs, "run")
            ),
        });
        report.notes.extend(match &ending {
            Ending::Flaky => {
                Some("This is the sequence as it first failed, not shrunk.".to_owned())
            }
            Ending::OutOfBudget => Some(
                "Shrinking ran out of its budget, so this may not be minimal: \
                 raise `shrink_runs` or `shrink_time`."
                    .to_owned(),
            ),
            Ending::Stopped(Some(stop)) => Some(format!("Shrinking stopped early, because {stop}")),
            _ => None,
        });

        report.notes.extend(self.note.map(str::to_owned));
        if kind != FailureKind::SetUp {
            report.keep = Some(Keep {
                method: self.method,
                usual_start: starts_as(&crate::Generator::new(), &case),
            });
        }
        let is_new = kind == FailureKind::Bug && self.cases.source.id().is_some();
        if let Some(store) = self.check.store.as_ref().filter(|_| is_new) {
            let usual_start = starts_as(&self.check.generator, &case);
            report
                .notes
                .push(match store.save(&case, usual_start, evidence.to_string()) {
                    Ok(()) => format!("The sequence is saved in {}.", store.name()),
                    Err(error) => format!("The sequence could not be saved: {error}"),
                });
        }
        report.run = Some((case, evidence));
        (kind, report)
    }

    fn when(&self) -> String {
        match self.cases.source {
            Source::Replay => "on the written sequence".to_owned(),
            Source::Regression(number) => {
                let file = self.check.store.as_ref().map(|store| store.name());
                format!("on sequence {number} of {}", file.unwrap_or_default())
            }
            Source::Remembered(_) => "on the case that failed last time".to_owned(),
            Source::Generated(id) => format!("after {}", count(id.index + 1, "case")),
        }
    }
}

/// The cases that run before any is generated.
fn written_cases<C: Model>(check: &Check<C>) -> Result<Vec<(Source, Commands<C>)>, String> {
    if let Some((commands, lanes)) = &check.replay {
        let commands = check.generator.written(commands.iter().cloned());
        let commands = in_lanes(commands.map_err(|error| error.to_string())?, lanes)?;
        return Ok(vec![(Source::Replay, commands)]);
    }
    let stored = check
        .store
        .as_ref()
        .map(|store| store.load(&check.generator));
    let stored = stored.transpose()?.unwrap_or_default();
    Ok((1..).map(Source::Regression).zip(stored).collect())
}

/// Whether a sequence starts where one written for `generator` would.
fn starts_as<C: Model>(generator: &crate::Generator<C>, commands: &Commands<C>) -> bool {
    let same = |usual: Commands<C>| {
        canonical::text(usual.initial_state()) == canonical::text(commands.initial_state())
    };
    catch(|| generator.written([]).is_ok_and(same)).unwrap_or(false)
}
