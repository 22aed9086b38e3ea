//! Chooses the next command: a kind by its frequency, then valid arguments.

use std::sync::Arc;

use super::mix::{Mix, Skew};
use super::retries::{LAST_TRIES, RetryLog};
use crate::choice::Random;
use crate::draw::{Draw, Obstacle};
use crate::hash::{chain, identity};
use crate::model::Model;
use crate::replay::Rules;
use crate::unwind::{attempt, guard};

/// An empty draw unwinds, which costs about as much as this many tries.
const UNWIND_COST: u32 = 8;
/// After this many tries, the bias of the phase is taken to be in the way.
const BIASED_TRIES: u32 = 16;
/// How often to guess a kind and ask `run`, before asking it of every kind.
const GUESSES: usize = 4;

/// The model function being called, for the message if it panics.
#[derive(Clone, Copy, Default)]
pub(super) enum Function {
    #[default]
    Init,
    Run,
    Freq,
    Args,
    Valid,
    NextState,
}

#[derive(Default)]
pub(super) struct Chooser {
    pub calling: (Function, usize),
    pub retries: RetryLog,
    /// Whether swarm testing keeps to its plainest mix and bias.
    pub is_plain: bool,
    rules: Arc<Rules>,
    mix: Mix,
    /// The kind of the previous command, if that drew nothing.
    previous_bare: Option<usize>,
    /// Running totals of every kind's weight, for a model with fixed weights.
    fixed: Vec<u64>,
    /// The next kind from `fixed`. Choosing it a command early lets the processor
    /// recover sooner from mispredicting the `match` on it.
    ahead: Option<usize>,
    /// Running totals of the weights of the kinds that can run now.
    current: Vec<u64>,
    /// Kinds whose arguments could not be found for this command.
    stuck: Vec<usize>,
}

impl Chooser {
    pub fn new(rules: Arc<Rules>) -> Self {
        Self {
            rules,
            ..Self::default()
        }
    }

    /// The next command and its kind, or `None` if no command is possible.
    #[inline(always)]
    pub fn command<C: Model>(&mut self, state: &C::State, draw: &mut Draw) -> Option<(usize, C)> {
        draw.random_source().begin_command();
        (self.search(state, draw, false))
            .or_else(|| without_bias(draw, |draw| self.search(state, draw, true)))
    }

    /// A command of a kind that can run, whatever its `freq`.
    pub fn of_kind<C: Model>(
        &mut self,
        state: &C::State,
        kind: usize,
        draw: &mut Draw,
    ) -> Option<C> {
        draw.random_source().begin_command();
        if let Some(bias) = &mut draw.random_source().bias {
            bias.count_one();
        }
        let found = self.arguments(state, kind, draw, false);
        // An `args` that gave up a hundred times with no bias to blame may be slow, and would
        // most likely give up again.
        let may_succeed = draw.random_source().bias.is_some() || self.retries.was_invalid(kind);
        if found.is_some() || !may_succeed {
            return found;
        }
        without_bias(draw, |draw| self.arguments(state, kind, draw, true))
    }

    /// [`command`](Self::command) in a search: the wanted kind if that is possible.
    pub fn toward_goal<C: Model>(
        &mut self,
        state: &C::State,
        draw: &mut Draw,
    ) -> Option<(usize, C)> {
        draw.random_source().begin_command();
        self.wanted(state, draw)
            .or_else(|| self.command(state, draw))
    }

    /// In a search, takes up its subset of kinds, and tries the wanted kind if it is `C`'s.
    fn wanted<C: Model>(&mut self, state: &C::State, draw: &mut Draw) -> Option<(usize, C)> {
        let mut goal = draw.random_source().goal?;
        let skew = Skew::Subset(chain(goal.subset, identity(C::NAMES)) >> 32);
        if self.mix.skew != skew {
            self.mix = Mix {
                skew,
                remaining: u64::MAX,
                redraws: 0,
            };
            self.fixed.clear();
            if let Some((bias, random)) = draw.random_source().active_bias() {
                bias.begin_phase(random, true);
            }
        }
        if !goal.kind.is_of::<C>() {
            return None;
        }
        let (kind, mut found) = (goal.kind.index, None);
        let can_run = C::offered(state).contains(&kind) && C::run(state, kind);
        // Elsewhere `freq` is asked only where `run` is true, and it may count on that.
        let is_weightless = (can_run || goal.obstacle <= Obstacle::Freq)
            && guard(|| self.rules.freq::<C>(state, kind)) == Ok(0);
        let obstacle = if is_weightless {
            goal.is_switched_off = C::FIXED_FREQ;
            goal.has_freq_function = C::__FREQ_FUNCTIONS.contains(&kind);
            Obstacle::Freq
        } else if !can_run {
            Obstacle::Run
        } else {
            // Its arguments may hold a command of the same model, which must not be it again.
            draw.random_source().goal = None;
            found = self.arguments(state, kind, draw, false);
            match found {
                Some(_) => Obstacle::Outer,
                None if self.retries.was_invalid(kind) => Obstacle::Valid,
                None => Obstacle::Args,
            }
        };
        goal.obstacle = goal.obstacle.max(obstacle);
        draw.random_source().goal = Some(goal);
        Some((kind, found?))
    }

    /// Notes that the latest command was not used.
    pub fn take_back(&mut self) {
        self.mix.remaining = self.mix.remaining.saturating_add(1);
    }

    /// [`command`](Self::command) for a nested model. It first leaves room on the tape for the kind.
    pub fn nested<C: Model>(&mut self, state: &C::State, draw: &mut Draw) -> Option<(usize, C)> {
        // A skewed mix could keep a recursion from ever ending.
        if draw.random_source().has_bias_ended() {
            self.mix = Mix::default();
            self.fixed.clear();
        }
        draw.random_source().tape.push(0);
        let wanted = match draw.random_source().has_bias_ended() {
            true => None,
            false => self.wanted(state, draw),
        };
        wanted.or_else(|| self.search(state, draw, false))
    }

    #[inline(always)]
    fn search<C: Model>(
        &mut self,
        state: &C::State,
        draw: &mut Draw,
        is_last_chance: bool,
    ) -> Option<(usize, C)> {
        self.stuck.clear();
        let source = draw.random_source();
        if let Some((bias, random)) = source.active_bias() {
            if self.mix.remaining == 0 {
                self.change_mix::<C>(state, random);
                if !self.is_plain {
                    bias.begin_phase(random, matches!(self.mix.skew, Skew::Favourite(_)));
                }
            }
            self.mix.remaining -= 1;
            bias.count_one();
        }
        let (start, mut redraws) = (source.tape.len(), self.mix.redraws);
        loop {
            let kind = self.kind::<C>(state, &mut draw.random_source().random)?;
            if redraws > 0 && self.previous_bare == Some(kind) {
                redraws -= 1;
            } else if let Some(command) = self.arguments(state, kind, draw, is_last_chance) {
                self.previous_bare = (draw.random_source().tape.len() == start).then_some(kind);
                return Some((kind, command));
            } else {
                self.stuck.push(kind);
            }
        }
    }

    #[cold]
    fn change_mix<C: Model>(&mut self, state: &C::State, random: &mut Random) {
        let previous = std::mem::take(&mut self.mix).skew;
        // The favourite may be a kind that cannot run yet.
        let kind = match C::FIXED_FREQ && !C::ROUTED {
            true => {
                self.tabulate::<C>(state, random);
                sample(&self.fixed, random)
            }
            false => self.sample_enabled::<C>(state, random),
        };
        self.mix = Mix::next(
            previous == Skew::Plain && !self.is_plain,
            kind.unwrap_or(0),
            random,
        );
        if self.mix.skew != Skew::Plain {
            self.fixed.clear();
        }
    }

    #[inline(always)]
    fn kind<C: Model>(&mut self, state: &C::State, random: &mut Random) -> Option<usize> {
        if C::FIXED_FREQ && !C::ROUTED && self.stuck.is_empty() {
            if self.fixed.is_empty() {
                self.tabulate::<C>(state, random);
            }
            let mut guesses = 0;
            while guesses < GUESSES {
                let kind = std::mem::replace(&mut self.ahead, sample(&self.fixed, random))?;
                self.calling = (Function::Run, kind);
                if C::run(state, kind) {
                    return Some(kind);
                }
                guesses += 1;
            }
        }
        self.sample_enabled::<C>(state, random)
    }

    #[cold]
    fn tabulate<C: Model>(&mut self, state: &C::State, random: &mut Random) {
        self.fixed.clear();
        let mut total = 0;
        for kind in 0..C::kinds(state) {
            total += self.weight::<C>(state, kind);
            self.fixed.push(total);
        }
        self.ahead = sample(&self.fixed, random);
    }

    /// A kind chosen by weight, after asking every kind whether it can run.
    fn sample_enabled<C: Model>(&mut self, state: &C::State, random: &mut Random) -> Option<usize> {
        self.current.clear();
        let mut total = 0;
        let offered = C::offered(state);
        let first = offered.start;
        for kind in offered {
            self.calling = (Function::Run, kind);
            if C::run(state, kind) && (self.stuck.is_empty() || !self.stuck.contains(&kind)) {
                total += self.weight::<C>(state, kind);
            }
            self.current.push(total);
        }
        Some(first + sample(&self.current, random)?)
    }

    #[inline]
    fn weight<C: Model>(&mut self, state: &C::State, kind: usize) -> u64 {
        self.calling = (Function::Freq, kind);
        self.mix.weight(kind, self.rules.freq::<C>(state, kind))
    }

    /// Redraws the same kind, so that rejections leave the frequencies alone.
    #[inline(always)]
    fn arguments<C: Model>(
        &mut self,
        state: &C::State,
        kind: usize,
        draw: &mut Draw,
        is_last_chance: bool,
    ) -> Option<C> {
        let (start, next_var) = (
            draw.random_source().tape.len(),
            draw.random_source().next_var,
        );
        let mut tries = 0;
        loop {
            self.calling = (Function::Args, kind);
            let drawn = attempt(|| C::args(state, kind, draw));
            let is_drawn = drawn.is_some();
            if tries >= BIASED_TRIES
                && let Some(bias) = &mut draw.random_source().bias
            {
                bias.end_retries();
            }
            self.calling.0 = Function::Valid;
            if let Some(command) = drawn
                && command.valid(state)
            {
                if tries > 0 {
                    let retries = self.retries.entry(kind);
                    retries.longest = retries.longest.max(tries);
                }
                return Some(command);
            }
            // With nothing drawn, another try would end the same way.
            let is_hopeless = draw.random_source().tape.len() == start;
            draw.random_source().rewind(start, next_var);
            tries += if is_drawn { 1 } else { UNWIND_COST };
            let retries = self.retries.reject(kind, is_drawn);
            let limit = if is_last_chance {
                LAST_TRIES
            } else {
                retries.limit()
            };
            if is_hopeless || tries >= limit {
                retries.give_ups = retries.give_ups.saturating_add(u32::from(!is_hopeless));
                return None;
            }
            if tries >= BIASED_TRIES
                && let Some((bias, random)) = draw.random_source().active_bias()
            {
                bias.retry(random);
            }
        }
    }

    /// Why a kind gave no command, after [`Self::command`] returned `None`.
    pub fn obstacle<C: Model>(&self, state: &C::State, kind: usize) -> &'static str {
        if !C::run(state, kind) {
            "`run` is false"
        } else if self.rules.freq::<C>(state, kind) == 0 {
            "`freq` is 0"
        } else {
            self.rejection(kind)
        }
    }

    /// Why no arguments were found for a kind.
    pub fn rejection(&self, kind: usize) -> &'static str {
        if self.retries.was_invalid(kind) {
            "`valid` was false for everything drawn"
        } else {
            "`args` drew from an empty range or collection"
        }
    }
}

/// Draws with no bias, which must never be what ends a sequence.
#[cold]
fn without_bias<T>(draw: &mut Draw, function: impl FnOnce(&mut Draw) -> T) -> T {
    let bias = draw.random_source().bias.take();
    let result = function(draw);
    draw.random_source().bias = bias;
    result
}

/// An index chosen by weight, from the running totals of the weights.
#[inline(always)]
fn sample(totals: &[u64], random: &mut Random) -> Option<usize> {
    let &[.., total @ 1..=u64::MAX] = totals else {
        return None;
    };
    let ticket = random.below(total);
    if totals.len() > 6 {
        return Some(totals.partition_point(|&total| total <= ticket));
    }
    // A plain loop, because this is where a debug build spends its time.
    let (mut index, mut rest) = (0, totals);
    while let [total, later @ ..] = rest {
        index += (*total <= ticket) as usize;
        rest = later;
    }
    Some(index)
}
