//! The search for a sequence that holds one particular kind of command.
//!
//! It makes many attempts, ever longer. Each keeps to a random subset of the kinds, which
//! takes a state far in one direction, and to states that it has not been in, which opens
//! a lock that needs an exact order. In every state it tries the wanted kind first.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::chooser::Chooser;
use super::draft::Draft;
use super::follow::init;
use super::guide::{Advice, Guide};
use super::{Generator, Settings};
use crate::draw::{Dice, Goal, Obstacle, Random, Source};
use crate::hash::chain;
use crate::kind::Kind;
use crate::shrink::deal;
use crate::unwind::guard;
use crate::{Commands, Draw, Model};

/// The length of the attempts of each round, and their number.
const ROUNDS: [(usize, u64); 6] = [
    (100, 32),
    (1000, 12),
    (250, 128),
    MANY_STARTS,
    (10_000, 24),
    (70_000, 8),
];
/// The round for a kind that needs a rare initial state.
const MANY_STARTS: (usize, u64) = (3, 30_000);
/// A kind whose `freq` was 0 throughout this many rounds is taken to be switched off, unless
/// that is known to be a function.
const ROUNDS_TO_SEE_A_FREQ: usize = 2;
/// The most commands that one search draws, rejected ones included.
const MAX_DRAWN: u64 = 1_500_000;
/// Ends the search of a model whose functions slow down as its state grows.
const MAX_TIME: Duration = Duration::from_secs(10);
/// An attempt ends after this many commands in a row that lead to no new state.
const MAX_STALE: u32 = 32;
/// The most commands after the wanted one, which give its effect a chance to show.
const TAIL: usize = 30;

struct Search<'a, C: Model> {
    generator: &'a Generator<C>,
    goal: Goal,
    drawn: u64,
    deadline: Instant,
}

impl<C: Model> Generator<C> {
    /// A sequence that holds a command of this kind, which may be a nested model's. It is
    /// longer than `length` allows if no shorter one is found.
    ///
    /// # Errors
    ///
    /// What stopped the kind in the state where it got furthest.
    #[doc(hidden)]
    pub fn __reaching(&self, kind: Kind, seed: u64) -> Result<Commands<C>, Obstacle> {
        if self.settings.weights.get(&kind.name_in::<C>()) == Some(0) {
            return Err(Obstacle::Freq);
        }
        let mut search = Search {
            generator: self,
            goal: Goal::new(kind),
            drawn: 0,
            deadline: Instant::now() + MAX_TIME,
        };
        let (found, index) = search.run(seed).ok_or(search.goal.obstacle)?;
        // If the command fits no branch, running it in sequence is better than not at all.
        let dealt = (self.settings.branches)
            .and_then(|(count, most)| deal(&found, count, most, seed, Some(index)));
        Ok(dealt
            .filter(|dealt| dealt.__kinds().any(|(_, held)| held == kind))
            .unwrap_or(found))
    }
}

impl<C: Model> Search<'_, C> {
    /// A sequence, and the index of the wanted command in it.
    fn run(&mut self, mut seed: u64) -> Option<(Commands<C>, usize)> {
        let first_var = self.generator.known_first_var();
        let longest = self.generator.settings.lengths().1;
        for (round, (length, attempts)) in ROUNDS.into_iter().enumerate() {
            let seems_off = self.goal.obstacle == Obstacle::Freq && !self.goal.has_freq_function;
            if round == ROUNDS_TO_SEE_A_FREQ && seems_off {
                break;
            }
            if (length, attempts) == MANY_STARTS && !self.generator.__draws_start() {
                continue;
            }
            let length = if round == 0 {
                length.min(longest)
            } else {
                length
            };
            for _ in 0..attempts {
                seed = chain(seed, 0);
                // A model may overflow in a state that no ordinary case comes near.
                if let Ok(Some(found)) = guard(|| self.attempt(seed, length, first_var)) {
                    return Some(found);
                }
                if self.is_spent() || self.goal.is_switched_off {
                    return None;
                }
            }
        }
        None
    }

    fn is_spent(&self) -> bool {
        self.drawn >= MAX_DRAWN || Instant::now() >= self.deadline
    }

    fn attempt(
        &mut self,
        seed: u64,
        length: usize,
        first_var: u32,
    ) -> Option<(Commands<C>, usize)> {
        let settings: &Arc<Settings> = &self.generator.settings;
        let mut random = Random::new(seed);
        let (swarms, phases) = (random.one_in(2), random.among(&[1, 1, 2, 4]));
        let dice = Dice::new(random, swarms, first_var);
        let mut draw = Draw::new(Source::Dice(dice), &settings.weights);
        let initial = match &self.generator.start {
            Some(start) => Arc::clone(&start.state),
            None => Arc::new(init::<C>(settings, &mut draw).ok()?),
        };
        let mut state = C::State::clone(&initial);
        let mut draft = Draft::new(0, first_var);
        draft.begin(draw.dice());
        let mut chooser = Chooser::new(Arc::clone(settings));
        let mut guide = Guide::searching::<C>(&state);

        let (mut found, mut next_phase) = (None, 0);
        while found.is_none() && draft.commands.len() < length && !self.is_spent() {
            if draft.commands.len() >= next_phase {
                next_phase += length.div_ceil(phases);
                self.goal.subset = draw.dice().random.word();
            }
            let (start, next_var) = (draft.taped, draw.dice().next_var);
            let rejected = chooser.efforts.total();
            draw.dice().goal = Some(self.goal);
            let chosen = chooser.toward_goal::<C>(&state, &mut draw);
            self.goal = draw.dice().goal.take()?;
            self.drawn += 1 + chooser.efforts.total() - rejected;
            let (kind, command) = chosen?;

            let is_wanted = |kind: Kind| kind == self.goal.kind;
            if is_wanted(Kind::of::<C>(kind)) || draw.dice().nested_since(start).any(is_wanted) {
                (found, guide) = (Some(draft.commands.len()), None);
            }
            if let Some(steering) = &mut guide {
                let mut next = state.clone();
                command.next_state(&mut next);
                match steering.judge::<C>(kind, &draw.dice().tape[start..], &next) {
                    Advice::Take if steering.stale() >= MAX_STALE => return None,
                    Advice::Take => {}
                    Advice::GiveUp => guide = None,
                    Advice::ChooseAgain => {
                        draw.dice().rewind(start, next_var);
                        continue;
                    }
                }
                state = next;
            } else {
                command.next_state(&mut state);
            }
            draft.push(kind, command, draw.dice());
        }
        let index = found?;

        let room = settings.lengths().1.checked_sub(draft.commands.len());
        let mut chooser = Chooser::new(Arc::clone(settings));
        draw.dice().nested.clear();
        for _ in 0..room.map_or(TAIL, |room| room.min(TAIL)) {
            let Some((kind, command)) = chooser.command::<C>(&state, &mut draw) else {
                break;
            };
            command.next_state(&mut state);
            draft.push(kind, command, draw.dice());
        }
        let (ends, settings) = ((initial, state), Arc::clone(settings));
        let sequence = draft.finish(ends, settings, draw.dice(), &chooser.efforts);
        Some((Commands::from_sequence(sequence), index))
    }
}
