//! What a check came to: a summary, or a failure with its report.

use super::Session;
use crate::check::cases::Source;
use crate::evidence::Evidence;
use crate::failure::Effort;
use crate::panics::catch;
use crate::report::{Keep, Report, canonical, count};
use crate::search::{Ending, Finding, Seen};
use crate::summary::percent;
use crate::{Commands, Failure, FailureKind, Generator, Model, Summary};

impl<C: Model> Session<'_, C> {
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

    /// What was required of the cases that passed, and is missing.
    fn gap(&self) -> Option<String> {
        let (summary, cases) = (&self.summary, self.summary.cases());
        // No other case can stand in for one that was asked for.
        if let Some((number, evidence)) = &self.unsettled {
            return Some(format!("in given case {number}, {evidence}"));
        }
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
        if self.cases.options.cover_all
            && let Some(gap) = summary.uncovered()
        {
            return Some(gap);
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
                timeout: self.cases.options.timeout,
                settings: Vec::new(),
                seed: self.cases.source.id().map(|id| id.seed),
                usual_start: starts_as(&Generator::new(), &case),
            });
        }
        let is_new = kind == FailureKind::Bug && self.cases.source.is_new();
        if let Some(store) = self.check.stores.last().filter(|_| is_new) {
            // What `init` drew would change with its ranges.
            let generator = &self.check.generator;
            let usual_start = !generator.__draws_start() && starts_as(generator, &case);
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
            Source::Regression(store, number) => {
                format!(
                    "on sequence {number} of {}",
                    self.check.stores[store].name()
                )
            }
            Source::Given(number) => format!("on given case {number}"),
            Source::Remembered(_) => "on the case that failed last time".to_owned(),
            Source::Generated(id) => format!("after {}", count(id.index + 1, "case")),
        }
    }
}

/// Whether a sequence starts where one written for `generator` would.
fn starts_as<C: Model>(generator: &Generator<C>, commands: &Commands<C>) -> bool {
    let same = |usual: Commands<C>| {
        canonical::text(usual.initial_state()) == canonical::text(commands.initial_state())
    };
    catch(|| generator.written([]).is_ok_and(same)).unwrap_or(false)
}
