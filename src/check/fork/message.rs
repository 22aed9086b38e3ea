//! What a parent and its child say to each other: one line each time, of words between tabs.

use std::fmt::Display;
use std::str::{FromStr, Split};

use fugato_core::runner::{Kind, chain, text_hash};

use crate::check::case::{CaseId, CaseSource, ShrinkStep, Target};
use crate::check::cases::Checkpoint;
use crate::check::run_result::{RunResult, StrayPanic};
use crate::concurrent::RetryBudget;
use crate::execute::{Evidence, Outcome, Position, Span, catch};
use crate::system::Cause;
use crate::{Commands, Fault, Model};

/// Something that is written as words.
pub(super) trait Message: Sized {
    fn write(&self, line: &mut Line);
    fn read(words: &mut Words<'_>) -> Option<Self>;

    fn to_line(&self) -> String {
        let mut line = Line(String::new());
        self.write(&mut line);
        line.0
    }

    fn from_line(line: &str) -> Option<Self> {
        Self::read(&mut Words(line.split('\t')))
    }
}

pub(super) struct Line(String);

impl Line {
    fn word(&mut self, word: impl Display) -> &mut Self {
        let word = word.to_string().replace('%', "%25").replace('\t', "%09");
        self.0 += &word.replace('\n', "%0A").replace('\r', "%0D");
        self.0.push('\t');
        self
    }

    fn put(&mut self, message: &impl Message) -> &mut Self {
        message.write(self);
        self
    }
}

pub(super) struct Words<'a>(Split<'a, char>);

impl Words<'_> {
    fn word<T: FromStr>(&mut self) -> Option<T> {
        let word = self.0.next()?.replace("%0D", "\r").replace("%0A", "\n");
        word.replace("%09", "\t").replace("%25", "%").parse().ok()
    }

    fn take<T: Message>(&mut self) -> Option<T> {
        T::read(self)
    }
}

macro_rules! single_words {
    ($($type:ty),*) => {$(
        impl Message for $type {
            fn write(&self, line: &mut Line) {
                line.word(self);
            }

            fn read(words: &mut Words<'_>) -> Option<Self> {
                words.word()
            }
        }
    )*};
}

single_words!(bool, u64, usize, String);

macro_rules! structs {
    ($($type:ident { $($field:ident),* })*) => {$(
        impl Message for $type {
            fn write(&self, line: &mut Line) {
                $(line.put(&self.$field);)*
            }

            fn read(words: &mut Words<'_>) -> Option<Self> {
                Some(Self { $($field: words.take()?),* })
            }
        }
    )*};
}

structs! {
    CaseId { seed, index }
    ShrinkStep { progress, taken }
    Checkpoint { seed, offset, remembered }
    Target { kind, seed, in_branches }
    Span { start, end }
    Evidence { position, fault, outputs, timeline, notes }
    RunResult { outcome, overlaps, contended }
    StrayPanic { fault, is_on_own_thread }
    Journal { id, start, replies }
    CaseHash { kinds, text }
}

/// The replies that a finished check got, each with its request.
#[derive(Clone)]
pub(in crate::check) struct Journal {
    pub id: u64,
    pub start: Checkpoint,
    pub replies: Vec<(String, String)>,
}

/// Hashes of the case that a process made for a request.
#[derive(Clone, Copy)]
pub(super) struct CaseHash {
    pub kinds: u64,
    pub text: u64,
}

pub(super) enum Request {
    /// It is answered with a [`CaseHash`], and then with a [`RunResult`] and the run's progress.
    Run(CaseSource, Vec<ShrinkStep>, RetryBudget),
    /// It is answered with the stray panics, after a wait of this many microseconds.
    Panics(u64),
}

impl Message for Request {
    fn write(&self, line: &mut Line) {
        match self {
            Self::Run(source, path, budget) => line
                .word("run")
                .put(source)
                .put(path)
                .word(*budget as usize),
            Self::Panics(wait) => line.word("panics").put(wait),
        };
    }

    fn read(words: &mut Words<'_>) -> Option<Self> {
        Some(match &*words.word::<String>()? {
            "run" => Self::Run(
                words.take()?,
                words.take()?,
                *RetryBudget::ALL.get(words.word::<usize>()?)?,
            ),
            _ => Self::Panics(words.take()?),
        })
    }
}

impl<T: Message> Message for Vec<T> {
    fn write(&self, line: &mut Line) {
        line.word(self.len());
        self.iter().for_each(|item| item.write(line));
    }

    fn read(words: &mut Words<'_>) -> Option<Self> {
        (0..words.word::<usize>()?).map(|_| words.take()).collect()
    }
}

impl<T: Message> Message for Option<T> {
    fn write(&self, line: &mut Line) {
        line.word(self.is_some());
        self.iter().for_each(|item| item.write(line));
    }

    fn read(words: &mut Words<'_>) -> Option<Self> {
        match words.word()? {
            true => words.take().map(Some),
            false => Some(None),
        }
    }
}

impl<A: Message, B: Message> Message for (A, B) {
    fn write(&self, line: &mut Line) {
        line.put(&self.0).put(&self.1);
    }

    fn read(words: &mut Words<'_>) -> Option<Self> {
        Some((words.take()?, words.take()?))
    }
}

impl Message for Position {
    fn write(&self, line: &mut Line) {
        line.word(self.pack());
    }

    fn read(words: &mut Words<'_>) -> Option<Self> {
        words.word().map(Self::unpack)
    }
}

impl Message for Kind {
    fn write(&self, line: &mut Line) {
        line.word(self.model).word(self.index);
    }

    fn read(words: &mut Words<'_>) -> Option<Self> {
        Some(Self {
            // The name is short, and the child does not live long.
            model: words.word::<String>()?.leak(),
            names: &[],
            index: words.word()?,
        })
    }
}

impl Message for CaseSource {
    fn write(&self, line: &mut Line) {
        match self {
            Self::Replay => line.word("replay"),
            Self::Regression(file, number) => line.word("regression").put(file).put(number),
            Self::Given(number) => line.word("given").put(number),
            Self::Remembered(id) => line.word("remembered").put(id),
            Self::Generated(id) => line.word("generated").put(id),
            Self::Reaching(target) => line.word("reaching").put(target),
        };
    }

    fn read(words: &mut Words<'_>) -> Option<Self> {
        Some(match &*words.word::<String>()? {
            "replay" => Self::Replay,
            "regression" => Self::Regression(words.take()?, words.take()?),
            "given" => Self::Given(words.take()?),
            "remembered" => Self::Remembered(words.take()?),
            "generated" => Self::Generated(words.take()?),
            _ => Self::Reaching(words.take()?),
        })
    }
}

impl Message for Fault {
    fn write(&self, line: &mut Line) {
        let (cause, detail) = match self.cause() {
            Cause::Check => ("check", ""),
            Cause::Error(name) => ("error", name.as_str()),
            Cause::Panic => ("panic", ""),
            Cause::Timeout => ("timeout", ""),
            Cause::Crash(how) => ("crash", how.as_str()),
            Cause::Inconclusive => ("inconclusive", ""),
        };
        line.word(cause).word(detail).word(self.message());
        line.put(&self.location().map(str::to_owned));
    }

    fn read(words: &mut Words<'_>) -> Option<Self> {
        let (cause, detail): (String, String) = words.take()?;
        let cause = match &*cause {
            "check" => Cause::Check,
            "error" => Cause::Error(detail),
            "panic" => Cause::Panic,
            "timeout" => Cause::Timeout,
            "crash" => Cause::Crash(detail),
            _ => Cause::Inconclusive,
        };
        Some(Self::at(cause, words.take()?, words.take()?))
    }
}

impl Message for Outcome {
    fn write(&self, line: &mut Line) {
        match self {
            Self::Passed => line.word("passed"),
            Self::Failed(evidence) => line.word("failed").put(evidence),
            Self::Inconclusive(evidence) => line.word("inconclusive").put(evidence),
            Self::Stopped(evidence) => line.word("stopped").put(evidence),
        };
    }

    fn read(words: &mut Words<'_>) -> Option<Self> {
        Some(match &*words.word::<String>()? {
            "passed" => Self::Passed,
            "failed" => Self::Failed(words.take()?),
            "inconclusive" => Self::Inconclusive(words.take()?),
            _ => Self::Stopped(words.take()?),
        })
    }
}

impl CaseHash {
    pub fn of<C: Model>(commands: &Commands<C>) -> Self {
        let kinds = commands.as_slice().iter().map(|it| it.kind() as u64);
        let text = catch(|| text_hash(&commands.as_slice()));
        Self {
            kinds: kinds.fold(0, chain),
            text: text.unwrap_or(0),
        }
    }
}
