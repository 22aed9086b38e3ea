//! Where the cases of a check come from, and when they run out.

use std::hash::{BuildHasher, RandomState};
use std::ops::RangeInclusive;
use std::time::Instant;

use fugato_core::runner::{self, Kind, Obstacle, Series};

use super::Options;
use super::case::{Case, CaseId, Source};
use crate::panics::catch;
use crate::{Commands, Generator, Model};

const DEFAULT_CASES: u64 = 256;
/// Some bugs need size, so one case in this many is long.
const LONG_EVERY: u64 = 32;
const USUAL_LENGTH: RangeInclusive<usize> = 1..=100;
const LONG_LENGTH: RangeInclusive<usize> = 100..=1000;
/// The most commands before the branches: of a usual case, a long one, and any.
const PREFIX: (usize, usize, usize) = (16, 100, 200);
/// A check gives up after this many inconclusive cases, plus this many for each
/// that passed.
const PATIENCE: (u64, u64) = (100, 10);

/// Where the generated cases of a check begin.
#[derive(Clone, Copy)]
pub(super) struct Start {
    pub seed: u64,
    /// The place of the first among those of the shard.
    pub position: u64,
    /// The case that failed last time, which runs before them.
    pub remembered: Option<CaseId>,
}

pub(super) struct Cases<C: Model> {
    pub options: Options,
    /// Why no more cases could be made.
    pub error: Option<String>,
    pub written: Vec<Case<C>>,
    pub generates: bool,
    start: Start,
    generators: [Series<C>; 4],
    /// The generator of cases with no branches.
    sequential: Series<C>,
    /// How many runs of written cases, and then of the remembered one, were handed out.
    handed_out: usize,
    /// The place of the next generated case among those of the shard.
    position: u64,
    /// The cases that searches for a kind have found.
    reaching: Vec<Source>,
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
                PREFIX.1
            } else {
                PREFIX.0
            };
            let length = 2 * branches * most + C::NAMES.len().clamp(prefix, PREFIX.2);
            Series::new(generator, length..=length, guided).branched(branches as u8, most)
        };
        Self {
            start: Start {
                seed: (options.seed).unwrap_or_else(|| RandomState::new().hash_one(())),
                position: 0,
                remembered: None,
            },
            options,
            error: None,
            written: Vec::new(),
            generates: true,
            generators: [
                with(USUAL_LENGTH, true).first(),
                with(USUAL_LENGTH, true).later(),
                with(USUAL_LENGTH, false).later(),
                with(LONG_LENGTH, false).later(),
            ],
            sequential: Series::new(generator, USUAL_LENGTH, false),
            handed_out: 0,
            position: 0,
            reaching: Vec::new(),
            passed: 0,
            inconclusive: 0,
            started: Instant::now(),
        }
    }

    pub fn start(&self) -> Start {
        self.start
    }

    pub fn initial_states(&self) -> runner::Start {
        self.sequential.start()
    }

    pub fn start_at(&mut self, start: Start) {
        (self.start, self.position) = (start, start.position);
    }

    pub fn series(&self, id: CaseId) -> &Series<C> {
        let [first, guided, usual, long] = &self.generators;
        match id.index {
            0 => first,
            index if index % LONG_EVERY == LONG_EVERY - 1 => long,
            // Guidance finds its bugs early, and this keeps its cost out of sight.
            index if index.is_power_of_two() => guided,
            _ => usual,
        }
    }

    /// The next written, remembered or generated case, unless the check has had enough.
    pub fn next(&mut self) -> Option<Case<C>> {
        let repetitions = self.options.repetitions.max(1) as usize;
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
                self.make(Source::Remembered(id))
            }
            None => self.case_at(self.position),
        }
    }

    /// The generated case at this place, whatever the limits say.
    pub fn case_at(&mut self, position: u64) -> Option<Case<C>> {
        self.position = position + 1;
        self.make(Source::Generated(self.id_at(position)))
    }

    /// A case that holds a command of this kind, or what keeps it from running.
    pub fn reaching(
        &mut self,
        kind: Kind,
        seed: u64,
        in_branches: bool,
    ) -> Result<Case<C>, Obstacle> {
        let generator = if in_branches {
            &self.generators[2]
        } else {
            &self.sequential
        };
        let source = Source::Reaching {
            kind,
            seed,
            in_branches,
        };
        let commands = generator.reaching(kind, seed)?;
        if !self.reaching.contains(&source) {
            self.reaching.push(source);
        }
        Ok(Case::new(source, commands))
    }

    /// Makes a case anew. If it cannot, that is the check's error.
    pub fn make(&mut self, source: Source) -> Option<Case<C>> {
        // The error will say what the panic said, so that is muted.
        let made = catch(|| self.commands_of(source)).map_err(|fault| fault.to_string());
        match made.flatten() {
            Ok(commands) => Some(Case::new(source, commands)),
            Err(error) => {
                self.error = Some(error);
                None
            }
        }
    }

    fn commands_of(&mut self, source: Source) -> Result<Commands<C>, String> {
        let found = match source {
            Source::Remembered(id) | Source::Generated(id) => {
                let generated = self.series(id).generate(id.sequence_seed());
                return generated.map_err(|error| error.to_string());
            }
            Source::Reaching {
                kind,
                seed,
                in_branches,
            } => self.reaching(kind, seed, in_branches).ok(),
            _ => self.written.iter().find(|it| it.source == source).cloned(),
        };
        let found = found.ok_or("a case could not be made a second time")?;
        Ok(found.commands)
    }

    /// The cases handed out so far, the latest first.
    pub fn latest(&self) -> impl Iterator<Item = Source> + use<C> {
        let repetitions = self.options.repetitions.max(1) as usize;
        let written = self.written.iter().map(|case| case.source);
        let mut first = Vec::from_iter(written.take(self.handed_out.div_ceil(repetitions)));
        let remembered = self.start.remembered.filter(|_| self.is_generating());
        first.extend(remembered.map(Source::Remembered));
        let (seed, shard) = (self.start.seed, self.options.shard);
        let generated = (self.start.position..self.position).map(move |position| {
            let index = shard.index(position);
            Source::Generated(CaseId { seed, index })
        });
        (first
            .into_iter()
            .chain(generated)
            .chain(self.reaching.clone()))
        .rev()
    }

    /// The latest generated case, if there was one.
    pub fn latest_id(&self) -> Option<CaseId> {
        (self.position > self.start.position).then(|| self.id_at(self.position - 1))
    }

    fn id_at(&self, position: u64) -> CaseId {
        CaseId {
            seed: self.start.seed,
            index: self.options.shard.index(position),
        }
    }

    /// Whether the written cases and the remembered one have had their turns.
    fn is_generating(&self) -> bool {
        let written = (self.written.len()).saturating_mul(self.options.repetitions.max(1) as usize);
        self.handed_out >= written + usize::from(self.start.remembered.is_some())
    }

    /// Notes that a case passed, or was inconclusive.
    pub fn count(&mut self, source: Source, passed: bool) {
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
        let is_next = self.is_generating() && self.generates && self.reaching.is_empty();
        (is_next && self.error.is_none() && !self.gave_up()).then_some(self.position)
    }

    /// Counts generated cases that passed elsewhere.
    pub fn skip(&mut self, cases: u64) {
        self.position += cases;
        self.passed += cases;
    }

    fn is_spent(&self) -> bool {
        let has_begun = self.position > self.start.position;
        let out_of_time = |budget| has_begun && self.started.elapsed() >= budget;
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
