//! What a check came to: a summary, or a failure with its report.

use fugato_core::runner::Start;

use super::Session;
use crate::check::case::{Case, Source};
use crate::evidence::Evidence;
use crate::failure::Effort;
use crate::panics::catch;
use crate::report::{Keep, Report, count};
use crate::search::{Ending, Finding, Search, Seen};
use crate::summary::percent;
use crate::verdict::Cause;
use crate::{Commands, Failure, FailureKind, Model, Summary};

const BACKGROUND: &str = "The panic was in a thread or task of the system, or the system caught \
                          it. If that is meant, use `allow_panics()`.";

impl<C: Model> Session<'_, C> {
    pub fn finish(mut self) -> Result<Summary, Failure<C>> {
        drop(std::mem::take(&mut self.pulse));
        let finding = self.search.take().map(Search::into_finding);
        let source = finding.as_ref().map(|it| it.first.case.source);
        let (original_len, shrink_runs) = finding
            .as_ref()
            .map_or((0, 0), |f| (f.first.case.commands.len(), f.runs));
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
        let id = self.id_to_repeat(source);
        report.repeat = Some(self.repeater(source)());
        if let Some(path) = &self.check.options.timeline {
            report.save_page(path);
        }
        let mut failure = Failure::new(kind, report);
        *failure.effort = Effort {
            seed: id.map(|id| id.seed),
            summary: self.summary,
            original_len,
            shrink_runs,
        };
        Err(failure)
    }

    fn explain(&self, finding: Finding<Case<C>, Evidence>) -> (FailureKind, Report<C>) {
        let Finding {
            first,
            smallest,
            runs,
            rate,
            ending,
        } = finding;
        let source = first.case.source;
        let (kind, smallest) = match ending {
            Ending::Flaky => (FailureKind::Flaky, None),
            Ending::Stopped(None) => (FailureKind::SetUp, None),
            _ => (
                FailureKind::Bug,
                smallest.filter(|_| !self.distrusts_shrinking),
            ),
        };
        let (name, when) = (&self.name, self.place_of(source, "on"));
        let from = count(first.case.commands.len() as u64, "command");
        let Seen { case, evidence } = smallest.unwrap_or(first);
        let case = case.commands;
        let mut report = Report::new(match ending {
            Ending::Flaky => {
                let runs = count(rate.runs, "run");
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

        report.notes.extend(evidence.notes.iter().cloned());
        if rate.is_intermittent() {
            let (failures, runs) = (rate.failures, rate.runs);
            let share = percent(failures, runs);
            report.notes.push(format!(
                "The failure is intermittent: this sequence failed in {failures} of {runs} runs ({share})."
            ));
        }
        if evidence.is_in_background() {
            report.notes.push(BACKGROUND.to_owned());
        }
        if kind != FailureKind::SetUp {
            let mut settings = Vec::new();
            if matches!(evidence.fault.cause(), Cause::Crash(_) | Cause::Timeout) && self.needs_fork
            {
                settings.push("fork(true)".to_owned());
            }
            if self.options().allows_panics {
                settings.push("allow_panics()".to_owned());
            }
            let repetitions =
                (rate.repetitions().max(self.options().repetitions)).max(self.kept_repetitions);
            if repetitions > 1 {
                settings.push(format!("repetitions({repetitions})"));
            }
            let is_written = matches!(source, Source::Given(_) | Source::Regression(..));
            report.keep = Some(Keep {
                method: self.method.call,
                timeout: self.cases.options.timeout,
                settings,
                seed: self.id_to_repeat(Some(source)).map(|id| id.seed),
                start_may_differ: is_written || self.cases.initial_states() != Start::Usual,
            });
        }
        let is_new = kind == FailureKind::Bug && source.is_new();
        if let Some(store) = self.check.stores.last().filter(|_| is_new) {
            // What `init` drew would change with its ranges.
            let generator = &self.check.generator;
            let usual = if self.cases.initial_states() == Start::Drawn {
                None
            } else {
                catch(|| generator.written([]).ok()).unwrap_or(None)
            };
            let usual_start = usual.as_ref().map(Commands::initial_state);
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

    /// Such as "on given case 2", with this preposition, or "after 31 cases".
    pub(super) fn place_of(&self, source: Source, on: &str) -> String {
        match source {
            Source::Replay => format!("{on} the written sequence"),
            Source::Regression(store, number) => {
                let file = self.check.stores[store].name();
                format!("{on} sequence {number} of {file}")
            }
            Source::Given(number) => format!("{on} given case {number}"),
            Source::Remembered(_) => format!("{on} the case that failed last time"),
            Source::Generated(id) => format!("after {}", count(id.index + 1, "case")),
            Source::Reaching { kind, .. } => {
                format!("{on} a case made to reach {}", kind.name_in::<C>())
            }
        }
    }
}
