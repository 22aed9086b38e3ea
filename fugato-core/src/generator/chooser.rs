//! Chooses the next command: a kind by its frequency, then valid arguments.

use std::any::TypeId;
use std::sync::Arc;

use super::Settings;
use super::effort::{Effort, Efforts, LAST_TRIES};
use super::mix::{Mix, Skew};
use crate::draw::{Obstacle, Random};
use crate::hash::{chain, identity};
use crate::kind::Kind;
use crate::unwind::{attempt, guard};
use crate::{Draw, Model};

/// An empty draw unwinds, which costs about as much as this many tries.
const UNWIND_COST: u32 = 8;
/// After this many tries, the habits of the stretch are taken to be in the way.
const HABITUAL_TRIES: u32 = 16;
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
pub(crate) struct Chooser {
    pub(super) calling: (Function, usize),
    pub(super) efforts: Efforts,
    settings: Arc<Settings>,
    mix: Mix,
    /// The kind of the previous command, if that drew nothing.
    bare: Option<usize>,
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
    pub fn new(settings: Arc<Settings>) -> Self {
        Self {
            settings,
            ..Self::default()
        }
    }

    /// The next command and its kind, or `None` if no command is possible.
    #[inline(always)]
    pub fn command<C: Model>(&mut self, state: &C::State, draw: &mut Draw) -> Option<(usize, C)> {
        draw.dice().begin_command();
        self.search(state, draw, false)
            .or_else(|| self.insist(state, draw))
    }

    #[cold]
    fn insist<C: Model>(&mut self, state: &C::State, draw: &mut Draw) -> Option<(usize, C)> {
        // A habit must not be what ends a sequence.
        let habits = draw.dice().habits.take();
        let found = self.search(state, draw, true);
        draw.dice().habits = habits;
        found
    }

    /// A command of a kind that can run, whatever its `freq`.
    pub fn of_kind<C: Model>(
        &mut self,
        state: &C::State,
        kind: usize,
        draw: &mut Draw,
    ) -> Option<C> {
        draw.dice().begin_command();
        if let Some(habits) = &mut draw.dice().habits {
            habits.tick();
        }
        self.arguments(state, kind, draw, false).or_else(|| {
            // A function that gave up a hundred times unaided may be dear, and is not tried on.
            (draw.dice().habits.is_some() || self.efforts.was_invalid(kind)).then_some(())?;
            let habits = draw.dice().habits.take();
            let found = self.arguments(state, kind, draw, true);
            draw.dice().habits = habits;
            found
        })
    }

    /// [`command`](Self::command) in a search: the wanted kind if that is possible.
    pub fn toward_goal<C: Model>(
        &mut self,
        state: &C::State,
        draw: &mut Draw,
    ) -> Option<(usize, C)> {
        draw.dice().begin_command();
        self.wanted(state, draw)
            .or_else(|| self.command(state, draw))
    }

    /// In a search, takes up its subset of kinds, and tries the wanted kind if it is `C`'s.
    fn wanted<C: Model>(&mut self, state: &C::State, draw: &mut Draw) -> Option<(usize, C)> {
        let mut goal = draw.dice().goal?;
        let skew = Skew::Subset(chain(goal.subset, identity(C::NAMES)) >> 32);
        if self.mix.skew != skew {
            self.mix = Mix {
                skew,
                remaining: u64::MAX,
                redraws: 0,
            };
            self.fixed.clear();
            if let Some((habits, random)) = draw.dice().leaning() {
                habits.change(random, true);
            }
        }
        if !goal.kind.is_of::<C>() {
            return None;
        }
        let (kind, mut found) = (goal.kind.index, None);
        let can_run = C::offered(state).contains(&kind) && C::run(state, kind);
        // Elsewhere `freq` is asked only where `run` is true, and it may count on that.
        let is_weightless = (can_run || goal.obstacle <= Obstacle::Freq)
            && guard(|| self.settings.freq::<C>(state, kind)) == Ok(0);
        let obstacle = if is_weightless {
            goal.is_switched_off = C::FIXED_FREQ;
            goal.has_freq_function = C::__FREQ_FUNCTIONS.contains(&kind);
            Obstacle::Freq
        } else if !can_run {
            Obstacle::Run
        } else {
            // Its arguments may hold a command of the same model, which must not be it again.
            draw.dice().goal = None;
            found = self.arguments(state, kind, draw, false);
            match found {
                Some(_) => Obstacle::Outer,
                None if self.efforts.was_invalid(kind) => Obstacle::Valid,
                None => Obstacle::Args,
            }
        };
        goal.obstacle = goal.obstacle.max(obstacle);
        draw.dice().goal = Some(goal);
        Some((kind, found?))
    }

    /// Notes that the latest command was not used.
    pub fn take_back(&mut self) {
        self.mix.remaining += 1;
    }

    /// A command for `Draw::command`, with its kind put on the tape before it.
    pub fn nested<C: Model>(state: &C::State, draw: &mut Draw) -> Option<C> {
        let choosers = &mut draw.dice().nested;
        let mut chooser = match choosers.iter().position(|(id, _)| *id == TypeId::of::<C>()) {
            Some(known) => choosers.swap_remove(known).1,
            None => Self::new(Arc::new(Settings {
                weights: draw.weights.nested::<C>(),
                ..Settings::default()
            })),
        };
        let dice = draw.dice();
        if dice.has_lapsed() {
            (chooser.mix, chooser.fixed) = Default::default();
        }
        let (kind_at, listed_at) = (dice.tape.len(), dice.nested_kinds.len());
        dice.tape.push(0);
        // A subset could keep a recursion from ever ending.
        let wanted = if dice.has_lapsed() {
            None
        } else {
            chooser.wanted(state, draw)
        };
        let found = wanted.or_else(|| chooser.search::<C>(state, draw, false));
        draw.dice().nested.push((TypeId::of::<C>(), chooser));
        let (kind, command) = found?;
        let dice = draw.dice();
        dice.tape[kind_at] = kind as u64;
        (dice.nested_kinds).insert(listed_at, (kind_at, Kind::of::<C>(kind)));
        Some(command)
    }

    #[inline(always)]
    fn search<C: Model>(
        &mut self,
        state: &C::State,
        draw: &mut Draw,
        last_chance: bool,
    ) -> Option<(usize, C)> {
        self.stuck.clear();
        let dice = draw.dice();
        if let Some((habits, random)) = dice.leaning() {
            if self.mix.remaining == 0 {
                self.change_mix::<C>(state, random);
                if !self.settings.calm {
                    habits.change(random, matches!(self.mix.skew, Skew::Favourite(_)));
                }
            }
            self.mix.remaining -= 1;
            habits.tick();
        }
        let (start, mut redraws) = (dice.tape.len(), self.mix.redraws);
        loop {
            let kind = self.kind::<C>(state, &mut draw.dice().random)?;
            if redraws > 0 && self.bare == Some(kind) {
                redraws -= 1;
            } else if let Some(command) = self.arguments(state, kind, draw, last_chance) {
                self.bare = (draw.dice().tape.len() == start).then_some(kind);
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
            false => self.survey::<C>(state, random),
        };
        self.mix = Mix::next(
            previous == Skew::Plain && !self.settings.calm,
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
        self.survey::<C>(state, random)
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

    fn survey<C: Model>(&mut self, state: &C::State, random: &mut Random) -> Option<usize> {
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
        self.mix.weight(kind, self.settings.freq::<C>(state, kind))
    }

    /// Redraws the same kind, so that rejections leave the frequencies alone.
    #[inline(always)]
    fn arguments<C: Model>(
        &mut self,
        state: &C::State,
        kind: usize,
        draw: &mut Draw,
        last_chance: bool,
    ) -> Option<C> {
        let (start, next_var) = (draw.dice().tape.len(), draw.dice().next_var);
        let mut tries = 0;
        loop {
            self.calling = (Function::Args, kind);
            let drawn = attempt(|| C::args(state, kind, draw));
            let invalid = drawn.is_some();
            if tries >= HABITUAL_TRIES
                && let Some(habits) = &mut draw.dice().habits
            {
                habits.end_retries();
            }
            self.calling.0 = Function::Valid;
            if let Some(command) = drawn
                && command.valid(state)
            {
                if tries > 0 {
                    let effort = self.efforts.entry(kind);
                    effort.longest = effort.longest.max(tries);
                }
                return Some(command);
            }
            // With nothing drawn, another try would end the same way.
            let hopeless = draw.dice().tape.len() == start;
            draw.dice().rewind(start, next_var);
            tries += if invalid { 1 } else { UNWIND_COST };
            let effort = self.rejected(kind, invalid);
            if hopeless
                || tries
                    >= if last_chance {
                        LAST_TRIES
                    } else {
                        effort.patience()
                    }
            {
                effort.give_ups = effort.give_ups.saturating_add(u32::from(!hopeless)).min(16);
                return None;
            }
            if tries >= HABITUAL_TRIES
                && let Some((habits, random)) = draw.dice().leaning()
            {
                habits.retry(random);
            }
        }
    }

    #[cold]
    fn rejected(&mut self, kind: usize, invalid: bool) -> &mut Effort {
        let effort = self.efforts.entry(kind);
        effort.rejections += 1;
        effort.invalid = invalid;
        effort
    }

    /// Why a kind gave no command, after [`Self::command`] returned `None`.
    pub fn obstacle<C: Model>(&self, state: &C::State, kind: usize) -> &'static str {
        if !C::run(state, kind) {
            "`run` is false"
        } else if self.settings.freq::<C>(state, kind) == 0 {
            "`freq` is 0"
        } else {
            self.rejection(kind)
        }
    }

    /// Why no arguments were found for a kind.
    pub fn rejection(&self, kind: usize) -> &'static str {
        if self.efforts.was_invalid(kind) {
            "`valid` was false for everything drawn"
        } else {
            "`args` drew from an empty range or collection"
        }
    }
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
