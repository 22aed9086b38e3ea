//! What one run of a case showed, and where.

use std::fmt::{self, Display};

use crate::search::{Outcome, Symptom};
use crate::verdict::Cause;
use crate::{Commands, Fault, Model};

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
    /// Anywhere that a panic does not reach the check from.
    Background,
}

impl Stage {
    pub const ALL: [(Self, &str); 11] = [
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
        (Self::Background, "the system"),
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

impl Position {
    #[inline(always)]
    pub fn pack(self) -> u64 {
        (self.number as u64) << 8 | self.stage as u64
    }

    pub fn unpack(packed: u64) -> Self {
        let stage = Stage::ALL.get((packed & 0xff) as usize);
        Self {
            number: (packed >> 8) as usize,
            stage: stage.map_or(Stage::Idle, |(stage, _)| *stage),
        }
    }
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
    pub fn new(position: Position, fault: Fault, outputs: Vec<String>) -> Self {
        Self {
            position,
            fault,
            outputs,
            timeline: None,
            notes: Vec::new(),
        }
    }

    /// The evidence of a case in which no command ran.
    pub fn unrun(stage: Stage, fault: Fault) -> Self {
        Self::new(Position { number: 0, stage }, fault, Vec::new())
    }

    /// The outcome of a case that the runner itself cannot judge.
    pub fn set_aside(why: &str) -> Outcome<Self> {
        let fault = Fault::at(Cause::Inconclusive, why.to_owned(), None);
        Outcome::Inconclusive(Self::unrun(Stage::Idle, fault))
    }

    /// The evidence of a panic that the system caught itself, or had in a thread or task.
    pub fn in_background<C: Model>(commands: &Commands<C>, fault: Fault) -> Self {
        let position = Position {
            number: commands.len(),
            stage: Stage::Background,
        };
        Self::new(position, fault, Vec::new())
    }

    pub fn is_in_background(&self) -> bool {
        self.position.stage == Stage::Background
    }

    /// The position, with the number of the last command that began.
    pub fn last_position(&self) -> Position {
        Position {
            number: self.begun(),
            ..self.position
        }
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

    fn is_slow(&self) -> bool {
        *self.fault.cause() == Cause::Timeout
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
        write!(f, "{} {verb}", self.position.stage.name())?;
        if let Some(location) = self.fault.location() {
            write!(f, " at {location}")?;
        }
        write!(f, ": {}", self.fault.message())
    }
}
