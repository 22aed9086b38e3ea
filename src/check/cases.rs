//! Where the cases of a check come from, and when they run out.

use std::hash::{BuildHasher, RandomState};
use std::ops::RangeInclusive;
use std::time::Instant;

use fugato_core::runner::{Obstacle, Series, Start as InitialStates};

use super::case::{Case, CaseId, CaseSource, Target};
use super::options::Options;
use crate::execute::catch;
use crate::{Commands, Generator, Model};

/// Some bugs need size, so one case in this many is long.
const LONG_EVERY: u64 = 32;
const USUAL_LENGTH: RangeInclusive<usize> = 1..=100;
const LONG_LENGTH: RangeInclusive<usize> = 100..=1000;
/// The most commands before the branches of a usual case, and of a long one.
const USUAL_PREFIX: usize = 16;
const LONG_PREFIX: usize = 100;
/// A prefix grows up to this length to have room for each kind.
const MAX_PREFIX: usize = 200;
/// A check gives up after this many inconclusive cases, plus this many for each that passed.
const MAX_INCONCLUSIVE: u64 = 100;
const INCONCLUSIVE_PER_PASS: u64 = 10;

/// Where the generated cases of a check begin.
#[derive(Clone, Copy)]
pub(super) struct Checkpoint {
    pub seed: u64,
    /// The offset of the first. A case has an index in its check, and an offset in its shard.
    pub offset: u64,
    /// The case that failed last time, which runs before them.
    pub remembered: Option<CaseId>,
}

/// The supply of a check's cases: the written ones, the one that failed last time, and then
/// generated ones.
pub(super) struct Cases<C: Model> {
    pub options: Options,
    /// Why no more cases could be made.
    pub error: Option<String>,
    pub written: Vec<Case<C>>,
    pub generates: bool,
    pub start: Checkpoint,
    // A generator for each sort of case.
    first: Series<C>,
    guided: Series<C>,
    usual: Series<C>,
    long: Series<C>,
    /// For cases with no branches, even in a concurrent check.
    sequential: Series<C>,
    /// How many runs of written cases, and then of the remembered one, were handed out.
    handed_out: usize,
    /// The offset of the next generated case among those of the shard.
    offset: u64,
    /// The cases that searches for a kind have found.
    reaching: Vec<CaseSource>,
    passed: u64,
    inconclusive: u64,
    started: Instant,
}

impl<C: Model> Cases<C> {
    pub fn new(generator: &Generator<C>, options: Options, concurrent: bool) -> Self {
        let (branches, most) = (options.branches, options.branch_length);
        let with = |length: RangeInclusive<usize>, guided| {
            if !concurrent {
                return Series::new(generator, length, guided);
            }
            // A short prefix leaves time for more runs, but it must have room for each kind.
            let prefix = if length == LONG_LENGTH {
                LONG_PREFIX
            } else {
                USUAL_PREFIX
            };
            let length = 2 * branches * most + C::NAMES.len().clamp(prefix, MAX_PREFIX);
            Series::new(generator, length..=length, guided).branched(branches as u8, most)
        };
        Self {
            start: Checkpoint {
                seed: (options.seed).unwrap_or_else(|| RandomState::new().hash_one(())),
                offset: 0,
                remembered: None,
            },
            options,
            error: None,
            written: Vec::new(),
            generates: true,

            first: with(USUAL_LENGTH, true).first(),
            guided: with(USUAL_LENGTH, true).later(),
            usual: with(USUAL_LENGTH, false).later(),
            long: with(LONG_LENGTH, false).later(),
            sequential: Series::new(generator, USUAL_LENGTH, false),
            handed_out: 0,
            offset: 0,
            reaching: Vec::new(),
            passed: 0,
            inconclusive: 0,
            started: Instant::now(),
        }
    }

    pub fn initial_states(&self) -> InitialStates {
        self.sequential.start()
    }

    pub fn resume_from(&mut self, start: Checkpoint) {
        (self.start, self.offset) = (start, start.offset);
    }

    pub fn series(&self, id: CaseId) -> &Series<C> {
        match id.index {
            0 => &self.first,
            index if index % LONG_EVERY == LONG_EVERY - 1 => &self.long,
            // Guided generation is slow and finds its bugs early, so it gets ever fewer cases.
            index if index.is_power_of_two() => &self.guided,
            _ => &self.usual,
        }
    }

    /// The next written, remembered or generated case, unless the check has had enough.
    pub fn next(&mut self) -> Option<Case<C>> {
        let repetitions = self.repetitions();
        if let Some(case) = self.written.get(self.handed_out / repetitions) {
            self.handed_out += 1;
            return Some(case.clone());
        }
        if self.is_spent() {
            return None;
        }
        match self.start.remembered.filter(|_| !self.is_generating()) {
            Some(id) => {
                self.handed_out += 1;
                self.make(CaseSource::Remembered(id))
            }
            None => self.case_at(self.offset),
        }
    }

    /// The generated case at this offset, whatever the limits say.
    pub fn case_at(&mut self, offset: u64) -> Option<Case<C>> {
        self.offset = offset + 1;
        self.make(CaseSource::Generated(self.id_at(offset)))
    }

    /// A case that holds a command of this kind, or what keeps it from running.
    pub fn reaching(&mut self, target: Target) -> Result<Case<C>, Obstacle> {
        let series = match target.in_branches {
            true => &self.usual,
            false => &self.sequential,
        };
        let commands = series.reaching(target.kind, target.seed)?;
        let source = CaseSource::Reaching(target);
        if !self.reaching.contains(&source) {
            self.reaching.push(source);
        }
        Ok(Case::new(source, commands))
    }

    /// Makes a case anew. If it cannot, that is the check's error.
    pub fn make(&mut self, source: CaseSource) -> Option<Case<C>> {
        // The error will say what the panic said, so that is muted.
        let made = catch(|| self.commands_of(source)).map_err(|fault| fault.to_string());
        let commands = made.flatten().map_err(|error| self.error = Some(error));
        Some(Case::new(source, commands.ok()?))
    }

    fn commands_of(&mut self, source: CaseSource) -> Result<Commands<C>, String> {
        let found = match source {
            CaseSource::Remembered(id) | CaseSource::Generated(id) => {
                let generated = self.series(id).generate(id.sequence_seed());
                return generated.map_err(|error| error.to_string());
            }
            CaseSource::Reaching(target) => self.reaching(target).ok(),
            _ => self.written.iter().find(|it| it.source == source).cloned(),
        };
        let found = found.ok_or("a case could not be made a second time")?;
        Ok(found.commands)
    }

    /// The cases handed out so far, the latest first.
    pub fn latest(&self) -> impl Iterator<Item = CaseSource> + use<C> {
        let repetitions = self.repetitions();
        let written = self.written.iter().map(|case| case.source);
        let mut first = Vec::from_iter(written.take(self.handed_out.div_ceil(repetitions)));
        let remembered = self.start.remembered.filter(|_| self.is_generating());
        first.extend(remembered.map(CaseSource::Remembered));
        let (seed, shard) = (self.start.seed, self.options.shard);
        let generated = (self.start.offset..self.offset).map(move |offset| {
            let index = shard.index(offset);
            CaseSource::Generated(CaseId { seed, index })
        });
        let all = first.into_iter().chain(generated);
        all.chain(self.reaching.clone()).rev()
    }

    /// The latest generated case, if there was one.
    pub fn latest_id(&self) -> Option<CaseId> {
        (self.offset > self.start.offset).then(|| self.id_at(self.offset - 1))
    }

    fn repetitions(&self) -> usize {
        self.options.repetitions.max(1) as usize
    }

    fn id_at(&self, offset: u64) -> CaseId {
        CaseId {
            seed: self.start.seed,
            index: self.options.shard.index(offset),
        }
    }

    /// Whether the written cases and the remembered one have all been handed out.
    fn is_generating(&self) -> bool {
        let written = (self.written.len()).saturating_mul(self.repetitions());
        self.handed_out >= written + usize::from(self.start.remembered.is_some())
    }

    /// Notes that a case passed, or was inconclusive.
    pub fn count(&mut self, source: CaseSource, passed: bool) {
        if source.id().is_some() {
            self.passed += u64::from(passed);
            self.inconclusive += u64::from(!passed);
        }
    }

    /// Whether any generated case has passed.
    pub fn has_passes(&self) -> bool {
        self.passed > 0
    }

    pub fn gave_up(&self) -> bool {
        self.inconclusive >= MAX_INCONCLUSIVE + INCONCLUSIVE_PER_PASS * self.passed
    }

    /// How many more generated cases are to pass.
    pub fn cases_left(&self) -> u64 {
        let left = |limit| self.options.shard.share(limit).saturating_sub(self.passed);
        self.options.case_limit().map_or(u64::MAX, left)
    }

    /// When to stop starting cases.
    pub fn deadline(&self) -> Option<Instant> {
        self.started.checked_add(self.options.time?)
    }

    /// The offset of the next case, if it is a generated one and the check can go on.
    pub fn offset(&self) -> Option<u64> {
        let is_next = self.is_generating() && self.generates && self.reaching.is_empty();
        (is_next && self.error.is_none() && !self.gave_up()).then_some(self.offset)
    }

    /// Counts generated cases that passed on other threads.
    pub fn skip(&mut self, cases: u64) {
        self.offset += cases;
        self.passed += cases;
    }

    fn is_spent(&self) -> bool {
        let has_begun = self.offset > self.start.offset;
        let out_of_time = |budget| has_begun && self.started.elapsed() >= budget;
        !self.generates
            || self.error.is_some()
            || self.cases_left() == 0
            || self.options.time.is_some_and(out_of_time)
            || self.gave_up()
    }
}
