//! Where the cases of a check come from, and when they run out.

use std::hash::{BuildHasher, RandomState};
use std::time::Instant;

use fugato_core::__private::chain;

use super::Options;
use crate::panics::catch;
use crate::search::Supply;
use crate::{Commands, Generator, Model};

const DEFAULT_CASES: u64 = 256;
/// Some bugs need size, so one case in this many is long.
const LONG_EVERY: u64 = 32;
const USUAL_LENGTH: (usize, usize) = (1, 100);
const LONG_LENGTH: (usize, usize) = (100, 1000);
/// The most commands before the branches: of a usual case, a long one, and any.
const PREFIX: (usize, usize, usize) = (16, 100, 200);
/// A check gives up after this many inconclusive cases, plus this many for each
/// that passed.
const PATIENCE: (u64, u64) = (100, 10);

/// A generated case: the seed of its check, and its place in that check.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct CaseId {
    pub seed: u64,
    pub index: u64,
}

impl CaseId {
    pub fn sequence_seed(self) -> u64 {
        chain(self.seed, self.index)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    Replay,
    /// The index of a file, and the number of a sequence in it, from 1.
    Regression(usize, usize),
    /// With its number, from 1.
    Given(usize),
    Remembered(CaseId),
    Generated(CaseId),
}

impl Source {
    pub fn id(self) -> Option<CaseId> {
        match self {
            Self::Remembered(id) | Self::Generated(id) => Some(id),
            Self::Replay | Self::Regression(..) | Self::Given(_) => None,
        }
    }

    /// Whether a failure is news, to be shrunk and saved.
    pub fn is_new(self) -> bool {
        !matches!(self, Self::Replay | Self::Regression(..))
    }
}

pub(super) struct Cases<C: Model> {
    pub options: Options,
    pub seed: u64,
    /// Where the latest new case came from.
    pub source: Source,
    /// Why no more cases could be made.
    pub error: Option<String>,
    pub written: std::vec::IntoIter<(Source, Commands<C>)>,
    pub remembered: Option<CaseId>,
    pub generates: bool,
    generators: [Generator<C>; 4],
    /// The place of the next generated case among those of the shard.
    position: u64,
    /// Whether to make that case whatever the limits say.
    is_forced: bool,
    passed: u64,
    inconclusive: u64,
    started: Instant,
    shrinking_since: Option<Instant>,
}

impl<C: Model> Cases<C> {
    pub fn new(generator: &Generator<C>, options: Options, concurrent: bool) -> Self {
        let (branches, most) = (options.branches, options.branch_length);
        let with = |length, guided| {
            if !concurrent {
                return generator.clone().__or_else(length, guided);
            }
            // A short prefix leaves time for more runs, but it must have room for each kind.
            let prefix = if length == LONG_LENGTH {
                PREFIX.1
            } else {
                PREFIX.0
            };
            let length = 2 * branches * most + C::NAMES.len().clamp(prefix, PREFIX.2);
            generator
                .clone()
                .__or_else((length, length), guided)
                .__branched(branches as u8, most)
        };
        Self {
            seed: options
                .seed
                .unwrap_or_else(|| RandomState::new().hash_one(())),
            options,
            source: Source::Replay,
            error: None,
            written: Vec::new().into_iter(),
            remembered: None,
            generates: true,
            generators: [
                with(USUAL_LENGTH, true).__calm(),
                with(USUAL_LENGTH, true),
                with(USUAL_LENGTH, false),
                with(LONG_LENGTH, false),
            ],
            position: 0,
            is_forced: false,
            passed: 0,
            inconclusive: 0,
            started: Instant::now(),
            shrinking_since: None,
        }
    }

    pub fn generator(&self, id: CaseId) -> &Generator<C> {
        let [first, guided, usual, long] = &self.generators;
        match id.index {
            0 => first,
            index if index % LONG_EVERY == LONG_EVERY - 1 => long,
            // Guidance finds its bugs early, and this keeps its cost out of sight.
            index if index.is_power_of_two() => guided,
            _ => usual,
        }
    }

    /// Notes that the latest new case passed, or was inconclusive.
    pub fn count(&mut self, passed: bool) {
        if self.source.id().is_some() {
            *(if passed {
                &mut self.passed
            } else {
                &mut self.inconclusive
            }) += 1;
        }
    }

    pub fn gave_up(&self) -> bool {
        self.inconclusive >= PATIENCE.0 + PATIENCE.1 * self.passed
    }

    /// How many more cases are to pass, and by when.
    pub fn allowance(&self) -> (u64, Option<Instant>) {
        let share = case_limit(&self.options).map(|limit| self.options.shard.share(limit));
        let deadline = self
            .options
            .time
            .and_then(|it| self.started.checked_add(it));
        (
            share.map_or(u64::MAX, |it| it.saturating_sub(self.passed)),
            deadline,
        )
    }

    /// The place of the next case, if it is a generated one and could count.
    pub fn position(&self) -> Option<u64> {
        let is_next = self.written.len() == 0 && self.remembered.is_none() && self.generates;
        (is_next && self.error.is_none() && !self.gave_up()).then_some(self.position)
    }

    pub fn seek(&mut self, position: u64) {
        (self.position, self.is_forced) = (position, true);
    }

    /// Counts generated cases that passed elsewhere.
    pub fn skip(&mut self, cases: u64) {
        self.position += cases;
        self.passed += cases;
    }

    fn is_spent(&self) -> bool {
        let out_of_time = |budget| self.position > 0 && self.started.elapsed() >= budget;
        !self.generates
            || self.error.is_some()
            || self.allowance().0 == 0
            || self.options.time.is_some_and(out_of_time)
            || self.gave_up()
    }
}

fn case_limit(options: &Options) -> Option<u64> {
    options
        .cases
        .or(options.time.is_none().then_some(DEFAULT_CASES))
}

/// Whether a check with these options is sure to get as far as case `index`.
pub(super) fn reaches(options: &Options, index: u64) -> bool {
    options.time.is_none() && case_limit(options).is_some_and(|limit| index < limit)
}

impl<C: Model> Supply<Commands<C>> for Cases<C> {
    fn fresh(&mut self) -> Option<(Commands<C>, bool)> {
        if let Some((source, commands)) = self.written.next() {
            self.source = source;
            return Some((commands, source.is_new()));
        }
        if !std::mem::take(&mut self.is_forced) && self.is_spent() {
            return None;
        }
        self.source = self
            .remembered
            .take()
            .map(Source::Remembered)
            .unwrap_or_else(|| {
                self.position += 1;
                Source::Generated(CaseId {
                    seed: self.seed,
                    index: self.options.shard.index(self.position - 1),
                })
            });
        let id = self.source.id()?;
        // The error will say what the panic said, so that is muted.
        let generated = catch(|| self.generator(id).try_generate(id.sequence_seed()));
        let generated = generated.map_err(|fault| fault.to_string());
        match generated.and_then(|generated| generated.map_err(|error| error.to_string())) {
            Ok(commands) => Some((commands, true)),
            Err(error) => {
                self.error = Some(error);
                None
            }
        }
    }

    fn may_shrink(&mut self, runs: u64) -> bool {
        let since = self.shrinking_since.get_or_insert_with(Instant::now);
        runs <= self.options.shrink_runs && since.elapsed() < self.options.shrink_time
    }
}
