//! The search for a sequence that holds one particular kind of command.
//!
//! It makes many attempts, ever longer. Each keeps to a random subset of the kinds, which
//! takes a state far in one direction, and to states that it has not been in, which opens
//! a lock that needs an exact order. In every state it tries the wanted kind first.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::builder::{Blueprint, Builder};
use super::chooser::Chooser;
use super::guide::Guide;
use crate::choice::{Kind, Random};
use crate::draw::{Goal, Obstacle};
use crate::hash::chain;
use crate::model::Model;
use crate::replay::Sequence;
use crate::unwind::guard;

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

/// A sequence that holds a command of this kind, and the index of that command.
pub(crate) fn reach<C: Model>(
    blueprint: &Blueprint<'_, C>,
    kind: Kind,
    mut seed: u64,
    is_start_drawn: bool,
) -> Result<(Sequence<C>, usize), Obstacle> {
    if blueprint.settings.rules.weights.get(&kind.name_in::<C>()) == Some(0) {
        return Err(Obstacle::Freq);
    }
    let mut search = Search {
        blueprint,
        goal: Goal::new(kind),
        drawn: 0,
        deadline: Instant::now() + MAX_TIME,
    };
    let (_, longest) = blueprint.settings.lengths();
    for (round, (length, attempts)) in ROUNDS.into_iter().enumerate() {
        let seems_off = search.goal.obstacle == Obstacle::Freq && !search.goal.has_freq_function;
        if round == ROUNDS_TO_SEE_A_FREQ && seems_off {
            break;
        }
        if (length, attempts) == MANY_STARTS && !is_start_drawn {
            continue;
        }
        let length = if round == 0 {
            length.min(longest)
        } else {
            length
        };
        for _ in 0..attempts {
            seed = chain(seed, 0);
            if let Some(found) = search.attempt(seed, length) {
                return Ok(found);
            }
            if search.is_spent() || search.goal.is_switched_off {
                return Err(search.goal.obstacle);
            }
        }
    }
    Err(search.goal.obstacle)
}

struct Search<'a, C: Model> {
    blueprint: &'a Blueprint<'a, C>,
    goal: Goal,
    /// The number of commands drawn so far.
    drawn: u64,
    deadline: Instant,
}

impl<C: Model> Search<'_, C> {
    fn is_spent(&self) -> bool {
        self.drawn >= MAX_DRAWN || Instant::now() >= self.deadline
    }

    /// A panic only ends the attempt: a model may overflow where no ordinary case comes near.
    fn attempt(&mut self, seed: u64, length: usize) -> Option<(Sequence<C>, usize)> {
        let (blueprint, mut random) = (self.blueprint, Random::new(seed));
        let (swarms, phases) = (random.one_in(2), random.among(&[1, 1, 2, 4]));
        let mut draw = blueprint.random_draw(random, swarms);
        let initial = blueprint.initial(&mut draw).ok()?;
        let new_chooser = || Chooser::new(Arc::clone(&blueprint.settings.rules));
        let mut chooser = new_chooser();
        let mut builder = Builder::new(blueprint, initial, &mut draw, &mut chooser);
        builder.guide = guard(|| Guide::searching::<C>(&builder.state)).ok()?;

        let (mut found, mut next_phase) = (None, 0);
        let outcome = builder.extend(length, |builder| {
            let is_stale = builder
                .guide
                .as_ref()
                .is_some_and(|it| it.stale() >= MAX_STALE);
            if found.is_some() || is_stale || self.is_spent() {
                return None;
            }
            if builder.commands.len() >= next_phase {
                next_phase += length.div_ceil(phases);
                self.goal.subset = builder.draw.random_source().random.word();
            }
            let (kind, command) = self.choose(builder)?;
            let nested = builder.draw.random_source().nested_since(builder.taped);
            if nested
                .chain([Kind::of::<C>(kind)])
                .any(|it| it == self.goal.kind)
            {
                (found, builder.guide) = (Some(builder.commands.len()), None);
            }
            Some((kind, command))
        });
        let index = outcome.ok().and(found)?;

        let ((_, longest), so_far) = (blueprint.settings.lengths(), builder.commands.len());
        let tail = longest
            .checked_sub(so_far)
            .map_or(TAIL, |room| room.min(TAIL));
        *builder.chooser = new_chooser();
        builder.draw.random_source().choosers.clear();
        let outcome = builder.extend(so_far + tail, |it| {
            it.chooser.command::<C>(&it.state, it.draw)
        });
        outcome.is_ok().then(|| (builder.finish(), index))
    }

    /// Lends the goal to the random source, where the choosers of nested models find it too.
    fn choose(&mut self, builder: &mut Builder<'_, C>) -> Option<(usize, C)> {
        let rejected = builder.chooser.retries.total();
        builder.draw.random_source().goal = Some(self.goal);
        let chosen = builder
            .chooser
            .toward_goal::<C>(&builder.state, builder.draw);
        self.goal = builder.draw.random_source().goal.take()?;
        self.drawn += 1 + builder.chooser.retries.total() - rejected;
        chosen
    }
}
