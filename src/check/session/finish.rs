//! The end of a session: a summary, or a failure with its report.

use std::path::Path;

use fugato_core::runner::Start as InitialStates;

use super::Session;
use crate::check::case::{CaseSource, Target};
use crate::check::files::replace;
use crate::check::search::{Counterexample, Ending, Finding, Rate};
use crate::execute::{Evidence, catch};
use crate::report::{Keep, Report, SearchStats};
use crate::system::Cause;
use crate::text::numbers::{count, percent};
use crate::{Commands, Failure, FailureKind, Model, Summary};

const NOT_SHRUNK: &str = "This is the sequence as it first failed, not shrunk.";
const OUT_OF_BUDGET: &str = "Shrinking ran out of its budget, so this may not be minimal: \
                             raise `shrink_runs` or `shrink_time`.";
const BACKGROUND: &str = "The panic was in a thread or task of the system, or the system caught \
                          it. If that is meant, use `allow_panics()`.";

impl<C: Model> Session<'_, C> {
    pub fn finish(mut self) -> Result<Summary, Failure<C>> {
        drop(std::mem::take(&mut self.heartbeat));
        let finding = self.search.take().map(|search| search.finding);
        let source = finding.as_ref().map(|it| it.first.case.source);
        let (original_len, shrink_runs) = finding
            .as_ref()
            .map_or((0, 0), |f| (f.first.case.commands.len(), f.runs));
        let (kind, mut report) = if let Some(finding) = finding {
            self.explain(finding)
        } else if let Some(error) = &self.cases.error {
            (FailureKind::Unusable, Report::cannot_run(&self.name, error))
        } else if let Some(gap) = self.gap() {
            let mut report = Report::new(format!("{} tested too little: {gap}", self.name));
            report.notes.push(self.summary.to_string());
            (FailureKind::Coverage, report)
        } else {
            return Ok(self.summary);
        };
        let id = self.id_to_repeat(source);
        report.repeat = Some(self.repeat_command(source).to_string());
        if let Some(path) = &self.check.options.timeline {
            report.notes.extend(save_timeline(&report, path));
        }
        let mut failure = Failure::new(kind, report);
        *failure.stats = SearchStats {
            seed: id.map(|id| id.seed),
            summary: self.summary,
            original_len,
            shrink_runs,
        };
        Err(failure)
    }

    /// What was required of the cases that passed, and is missing.
    fn gap(&self) -> Option<String> {
        // No other case can stand in for one that was asked for.
        if let Some((source, evidence)) = &self.inconclusive_written {
            return Some(format!("{}, {evidence}", self.name_case(*source, "in")));
        }
        self.gaps
            .describe(&self.cases, &self.summary, &self.check.labels)
    }

    fn explain(&self, mut finding: Finding<C>) -> (FailureKind, Report<C>) {
        let kind = match finding.ending {
            Ending::Flaky => FailureKind::Flaky,
            Ending::Stopped(None) => FailureKind::SetUp,
            _ => FailureKind::Bug,
        };
        if kind != FailureKind::Bug || self.reports_first_failure {
            finding.smallest = None;
        }
        let mut report = Report::new(self.headline(&finding));
        report.notes = notes(&finding);
        let source = finding.first.case.source;
        let Counterexample { case, evidence } = finding.smallest.unwrap_or(finding.first);
        if kind != FailureKind::SetUp {
            report.keep = Some(self.keep(source, &evidence, finding.rate));
        }
        if kind == FailureKind::Bug && source.is_new() {
            report.notes.extend(self.save(&case.commands, &evidence));
        }
        report.run = Some((case.commands, evidence));
        (kind, report)
    }

    fn headline(&self, finding: &Finding<C>) -> String {
        let Counterexample { case, evidence } = &finding.first;
        let (name, when) = (&self.name, self.name_case(case.source, "on"));
        match finding.ending {
            Ending::Flaky => {
                let runs = count(finding.rate.runs, "run");
                format!(
                    "{name} is flaky: it failed {when}, and the failure did not repeat in {runs}"
                )
            }
            Ending::Stopped(None) if *evidence.fault.cause() != Cause::Panic => {
                format!("{name} stopped: its set-up failed {when}")
            }
            Ending::Stopped(None) => format!("{name} stopped: its set-up panicked {when}"),
            Ending::Verbatim => format!("{name} failed {when}"),
            _ => format!(
                "{name} failed {when}; shrunk from {} to {} in {}",
                count(case.commands.len() as u64, "command"),
                finding.best().case.commands.len(),
                count(finding.runs, "run")
            ),
        }
    }

    /// What a test of this failure needs besides the commands.
    fn keep(&self, source: CaseSource, evidence: &Evidence, rate: Rate) -> Keep {
        let (options, mut settings) = (self.options(), Vec::new());
        if matches!(evidence.fault.cause(), Cause::Crash(_) | Cause::Timeout) && self.needs_fork {
            settings.push("fork(true)".to_owned());
        }
        if options.allows_panics {
            settings.push("allow_panics()".to_owned());
        }
        let repetitions = (rate.repetitions().max(options.repetitions)).max(self.kept_repetitions);
        if repetitions > 1 {
            settings.push(format!("repetitions({repetitions})"));
        }
        let is_written = matches!(source, CaseSource::Given(_) | CaseSource::Regression(..));
        Keep {
            method: self.method.call,
            timeout: options.timeout,
            settings,
            seed: self.id_to_repeat(Some(source)).map(|id| id.seed),
            start_may_differ: is_written || self.cases.initial_states() != InitialStates::Usual,
        }
    }

    /// Adds a failure to the file of regressions, if there is one, and says how that went.
    fn save(&self, commands: &Commands<C>, evidence: &Evidence) -> Option<String> {
        let store = self.check.stores.last()?;
        let usual = match self.cases.initial_states() {
            // What `init` draws would change with its ranges, so the state is always stored.
            InitialStates::Drawn => None,
            _ => catch(|| self.check.generator.written([]).ok()).unwrap_or(None),
        };
        let usual_start = usual.as_ref().map(Commands::initial_state);
        Some(
            match store.save(commands, usual_start, evidence.to_string()) {
                Ok(()) => format!("The sequence is saved in {}.", store.name()),
                Err(error) => format!("The sequence could not be saved: {error}"),
            },
        )
    }

    /// Such as "on given case 2", with this preposition, or "after 31 cases".
    fn name_case(&self, source: CaseSource, on: &str) -> String {
        match source {
            CaseSource::Replay => format!("{on} the written sequence"),
            CaseSource::Regression(store, number) => {
                let file = self.check.stores[store].name();
                format!("{on} sequence {number} of {file}")
            }
            CaseSource::Given(number) => format!("{on} given case {number}"),
            CaseSource::Remembered(_) => format!("{on} the case that failed last time"),
            CaseSource::Generated(id) => format!("after {}", count(id.index + 1, "case")),
            CaseSource::Reaching(Target { kind, .. }) => {
                format!("{on} a case made to reach {}", kind.name_in::<C>())
            }
        }
    }
}

/// What the reader should know about how the search ended, and about the failure.
fn notes<C: Model>(finding: &Finding<C>) -> Vec<String> {
    let mut notes = Vec::from_iter(match &finding.ending {
        Ending::Flaky => Some(NOT_SHRUNK.to_owned()),
        Ending::OutOfBudget => Some(OUT_OF_BUDGET.to_owned()),
        Ending::Stopped(Some(stop)) => Some(format!("Shrinking stopped early, because {stop}")),
        _ => None,
    });
    let evidence = &finding.best().evidence;
    notes.extend(evidence.notes.iter().cloned());
    if finding.rate.is_intermittent() {
        let Rate { failures, runs } = finding.rate;
        let share = percent(failures, runs);
        notes.push(format!(
            "The failure is intermittent: this sequence failed in {failures} of {runs} runs ({share})."
        ));
    }
    if evidence.is_in_background() {
        notes.push(BACKGROUND.to_owned());
    }
    notes
}

/// Saves a report's timeline, if it has one, and says how that went.
fn save_timeline<C: Model>(report: &Report<C>, path: &Path) -> Option<String> {
    let file = path.display();
    Some(match replace(path, &report.page()?) {
        Ok(()) => format!("The timeline is saved in {file}."),
        Err(error) => format!("The timeline could not be saved: {file}: {error}"),
    })
}
