//! What one run of a case showed, and where.

use std::fmt::{self, Display};

use super::position::{Activity, Position};
use crate::Fault;
use crate::system::Cause;

/// How a run ended.
pub(crate) enum Outcome {
    Passed,
    Failed(Evidence),
    Inconclusive(Evidence),
    /// Nothing can be run any more, as when set-up fails.
    Stopped(Evidence),
}

/// What one failing run showed.
#[derive(Clone)]
pub(crate) struct Evidence {
    pub position: Position,
    pub fault: Fault,
    pub outputs: Vec<String>,
    /// When each call ran, if the run got as far as its branches.
    pub timeline: Option<Vec<Span>>,
    /// Sentences for the report.
    pub notes: Vec<String>,
}

/// When a call began and returned, if it did, on a clock that only orders events.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub start: Option<u64>,
    pub end: Option<u64>,
}

impl Evidence {
    pub fn new(position: Position, fault: Fault) -> Self {
        Self {
            position,
            fault,
            outputs: Vec::new(),
            timeline: None,
            notes: Vec::new(),
        }
    }

    /// The evidence of a case in which no command ran.
    pub fn unrun(activity: Activity, fault: Fault) -> Self {
        Self::new(activity.at(0), fault)
    }

    /// The outcome of a case that the runner itself cannot judge.
    pub fn inconclusive(why: &str) -> Outcome {
        let fault = Fault::unlocated(Cause::Inconclusive, why);
        Outcome::Inconclusive(Self::unrun(Activity::Idle, fault))
    }

    /// The evidence of a panic that the system caught itself, or had in a thread or task, in a
    /// case of `length` commands.
    pub fn in_background(length: usize, fault: Fault) -> Self {
        Self::new(Activity::Background.at(length), fault)
    }

    pub fn is_in_background(&self) -> bool {
        self.position.activity == Activity::Background
    }

    /// The number of the last command that began.
    pub fn begun(&self) -> usize {
        let last = |spans: &Vec<Span>| spans.iter().rposition(|span| span.start.is_some());
        let last = self.timeline.as_ref().and_then(last);
        last.map_or(self.position.number, |index| index + 1)
    }

    /// Whether both seem to come from the same bug. Messages hold values, which change as a case
    /// shrinks, so they do not count.
    pub fn matches(&self, other: &Self) -> bool {
        self.position.activity == other.position.activity
            && self.fault.cause() == other.fault.cause()
            && self.fault.location() == other.fault.location()
    }

    /// Whether each run that shows this failure takes long.
    pub fn is_slow(&self) -> bool {
        *self.fault.cause() == Cause::Timeout
    }

    pub fn outcome(self) -> Outcome {
        match self.fault.cause() {
            Cause::Inconclusive => Outcome::Inconclusive(self),
            _ => Outcome::Failed(self),
        }
    }
}

/// Such as "postcondition failed at tests/bank.rs:41: 1 != 0".
impl Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = match self.fault.cause() {
            Cause::Check | Cause::Error(_) => "failed",
            Cause::Panic => "panicked",
            Cause::Timeout => "timed out",
            Cause::Crash(_) => "crashed",
            Cause::Inconclusive => "was inconclusive",
        };
        write!(f, "{} {verb}", self.position.activity.name())?;
        if let Some(location) = self.fault.location() {
            write!(f, " at {location}")?;
        }
        write!(f, ": {}", self.fault.message())
    }
}
