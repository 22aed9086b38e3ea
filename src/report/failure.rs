//! The error of a check that did not pass.

use std::fmt::{self, Debug, Display};

use super::document::Report;
use crate::execute::Evidence;
use crate::{Commands, Fault, Model, Summary};

/// Why a check did not pass. It displays as the report; `{:#}` adds colour.
pub struct Failure<C: Model> {
    kind: FailureKind,
    report: Box<Report<C>>,
    pub(crate) stats: Box<SearchStats>,
}

/// What it took to find a failure.
#[derive(Default)]
pub(crate) struct SearchStats {
    pub seed: Option<u64>,
    pub summary: Summary,
    pub original_len: usize,
    pub shrink_runs: u64,
}

/// The sort of a [`Failure`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FailureKind {
    /// The system failed on a sequence.
    Bug,
    /// The system failed on a sequence, but not when it was run again.
    Flaky,
    /// Setting up the system panicked.
    SetUp,
    /// Nothing failed, but too little was tested.
    Coverage,
    /// A setting, the model or a file of regressions is at fault.
    Unusable,
}

impl<C: Model> Failure<C> {
    pub(crate) fn new(kind: FailureKind, report: Report<C>) -> Self {
        Self {
            kind,
            report: Box::new(report),
            stats: Box::default(),
        }
    }

    pub(crate) fn of_one_run(kind: FailureKind, commands: Commands<C>, evidence: Evidence) -> Self {
        let headline = match kind {
            FailureKind::Coverage => "the case is inconclusive",
            _ => "the system failed",
        };
        let report = Report {
            run: Some((commands, evidence)),
            ..Report::new(headline.to_owned())
        };
        Self::new(kind, report)
    }

    /// The sort of failure.
    #[must_use]
    pub fn kind(&self) -> FailureKind {
        self.kind
    }

    /// The sequence that the report shows, if one was run.
    #[must_use]
    pub fn commands(&self) -> Option<&Commands<C>> {
        self.report.run.as_ref().map(|(commands, _)| commands)
    }

    /// What the system or property said, if a sequence was run.
    #[must_use]
    pub fn fault(&self) -> Option<&Fault> {
        self.report
            .run
            .as_ref()
            .map(|(_, evidence)| &evidence.fault)
    }

    /// The report as one self-contained HTML page, with a bar for each call of each
    /// branch. `None` unless the failing run reached the branches of a concurrent case.
    #[must_use]
    pub fn timeline_html(&self) -> Option<String> {
        self.report.page()
    }

    /// The number of [`commands`](Self::commands), after shrinking.
    #[must_use]
    pub fn len(&self) -> usize {
        self.commands().map_or(0, Commands::len)
    }

    /// Whether the report shows no command.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The value for [`Check::seed`](crate::Check::seed) that repeats the check,
    /// if the failure came from generated cases.
    #[must_use]
    pub fn seed(&self) -> Option<u64> {
        self.stats.seed
    }

    /// What passed before the failure.
    #[must_use]
    pub fn summary(&self) -> &Summary {
        &self.stats.summary
    }

    /// The number of commands in the case that failed first.
    #[must_use]
    pub fn original_len(&self) -> usize {
        self.stats.original_len.max(self.len())
    }

    /// How often the system ran after the first failure.
    #[must_use]
    pub fn shrink_runs(&self) -> u64 {
        self.stats.shrink_runs
    }
}

impl<C: Model> Display for Failure<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(&self.report, f)
    }
}

/// The report without colour, so that `unwrap` and quickcheck show it.
impl<C: Model> Debug for Failure<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")
    }
}

impl<C: Model> std::error::Error for Failure<C> {}
