//! What one run of a case showed, and where.

use std::fmt::{self, Display};

use crate::Fault;
use crate::search::{Outcome, Symptom};
use crate::verdict::Cause;

/// What a case was doing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    /// Between cases.
    Idle,
    SetUp,
    Apply,
    Postcondition,
    Invariant,
    Finish,
    TearDown,
    Client,
    Property,
    /// Generating or shrinking.
    Model,
}

impl Stage {
    pub const ALL: [(Self, &str); 10] = [
        (Self::Idle, "the case"),
        (Self::SetUp, "set-up"),
        (Self::Apply, "the command"),
        (Self::Postcondition, "postcondition"),
        (Self::Invariant, "invariant"),
        (Self::Finish, "finish"),
        (Self::TearDown, "tear-down"),
        (Self::Client, "client"),
        (Self::Property, "the property"),
        (Self::Model, "the model"),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }
}

/// A stage, and the number of commands begun by then.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Position {
    pub number: usize,
    pub stage: Stage,
}

/// What one failing run showed.
#[derive(Clone)]
pub(crate) struct Evidence {
    pub position: Position,
    pub fault: Fault,
    pub outputs: Vec<String>,
    /// When each call ran, if the run got as far as its branches.
    pub timeline: Option<Vec<Span>>,
}

/// When a call began and returned, if it did, on a clock that only orders events.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub start: Option<u64>,
    pub end: Option<u64>,
}

impl Evidence {
    pub fn new(position: Position, fault: Fault, outputs: Vec<String>) -> Self {
        Self {
            position,
            fault,
            outputs,
            timeline: None,
        }
    }

    /// The evidence of a case in which no command ran.
    pub fn unrun(stage: Stage, fault: Fault) -> Self {
        Self::new(Position { number: 0, stage }, fault, Vec::new())
    }

    /// The number of the last command that began.
    pub fn begun(&self) -> usize {
        let last = |spans: &Vec<Span>| spans.iter().rposition(|span| span.start.is_some());
        self.timeline
            .as_ref()
            .and_then(last)
            .map_or(self.position.number, |index| index + 1)
    }

    pub fn outcome(self) -> Outcome<Self> {
        match self.fault.cause() {
            Cause::Inconclusive => Outcome::Inconclusive(self),
            _ => Outcome::Failed(self),
        }
    }
}

/// Messages hold values, which change as a case shrinks, so they do not count.
impl Symptom for Evidence {
    fn matches(&self, other: &Self) -> bool {
        self.position.stage == other.position.stage
            && self.fault.cause() == other.fault.cause()
            && self.fault.location() == other.fault.location()
    }
}

/// Such as "postcondition failed at tests/bank.rs:41: 1 != 0".
impl Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = match self.fault.cause() {
            Cause::Check | Cause::Error(_) => "failed",
            Cause::Panic => "panicked",
            Cause::Timeout => "timed out",
            Cause::Inconclusive => "was inconclusive",
        };
        write!(f, "{} {verb}", self.position.stage.name())?;
        if let Some(location) = self.fault.location() {
            write!(f, " at {location}")?;
        }
        write!(f, ": {}", self.fault.message())
    }
}
