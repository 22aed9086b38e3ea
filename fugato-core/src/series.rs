//! The cases of one test, as a runner makes them.

use std::ops::RangeInclusive;

use crate::branches::{Branching, split};
use crate::choice::Kind;
use crate::commands::Commands;
use crate::draw::Obstacle;
use crate::error::Error;
use crate::generate::{Turn, reach};
use crate::generator::Generator;
use crate::model::Model;
use crate::unwind::guard;

/// A user's [`Generator`], with a runner's choices for what the user left unset.
#[derive(Clone, Debug)]
pub struct Series<C: Model> {
    generator: Generator<C>,
    branching: Option<Branching>,
}

/// Where the initial states of a [`Series`] come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// The model's own `init`, which draws nothing.
    Usual,
    /// The generator, which gives the same state every time.
    Given,
    /// An `init` that draws.
    Drawn,
}

impl<C: Model> Series<C> {
    /// Unless the generator says otherwise, cases have this `length`, swarm testing is on, and
    /// they are `guided` where states have a key or a hash.
    #[must_use]
    pub fn new(generator: &Generator<C>, length: RangeInclusive<usize>, guided: bool) -> Self {
        let mut generator = generator.clone();
        if generator.settings.length.is_none() {
            generator = generator.length(length);
        }
        let settings = &mut generator.settings;
        let swarm = *settings.swarm.get_or_insert(true);
        settings.skips_text = settings.guided.is_none();
        settings.guided.get_or_insert(guided && swarm);
        Self {
            generator,
            branching: None,
        }
    }

    /// For a test's first case, which keeps to the model's frequencies, since most bugs are
    /// shallow. Making it checks thoroughly that the state's `Clone` is deep.
    #[must_use]
    pub fn first(mut self) -> Self {
        self.generator.settings.turn = Turn::First;
        self
    }

    /// For the cases after a [`first`](Self::first) one, which need no such check.
    #[must_use]
    pub fn later(mut self) -> Self {
        self.generator.settings.turn = Turn::Later;
        self
    }

    /// Splits the end of each case into `count` [branches](Commands::branches), of up to
    /// `length` commands each.
    ///
    /// # Panics
    ///
    /// If `count` or `length` is 0.
    #[must_use]
    #[track_caller]
    pub fn branched(mut self, count: u8, length: usize) -> Self {
        assert!(
            count > 0 && length > 0,
            "a case needs a branch with room for a command"
        );
        self.generator.settings.is_contended = true;
        self.branching = Some(Branching { count, length });
        self
    }

    /// Makes the case that belongs to `seed`.
    ///
    /// # Errors
    ///
    /// As [`Generator::try_generate`].
    pub fn generate(&self, seed: u64) -> Result<Commands<C>, Error> {
        let commands = self.generator.try_generate(seed)?;
        Ok(self.split(&commands, seed, None).unwrap_or(commands))
    }

    /// Searches the model for a case that holds a command of this kind, which may be a nested
    /// model's. The case is longer than `length` allows if no shorter one is found.
    ///
    /// # Errors
    ///
    /// What stopped the kind in the state where it got furthest.
    pub fn reaching(&self, kind: Kind, seed: u64) -> Result<Commands<C>, Obstacle> {
        let blueprint = self.generator.blueprint(self.generator.first_free_var());
        let (sequence, index) = reach(&blueprint, kind, seed, self.start() == Start::Drawn)?;
        let found = Commands::from_sequence(sequence);
        let split = self.split(&found, seed, Some(index));
        // If the command fits no branch, running it in sequence is better than not at all.
        let holds_it = |case: &Commands<C>| case.kinds().any(|(_, held)| held == kind);
        Ok(split.filter(holds_it).unwrap_or(found))
    }

    /// Where the initial states come from.
    #[must_use]
    pub fn start(&self) -> Start {
        let generator = &self.generator;
        if generator.start.is_some() {
            return Start::Given;
        }
        let (rules, mut draw) = (&generator.settings.rules, generator.simplest_draw());
        _ = guard(|| rules.init::<C>(&mut draw));
        if !draw.replay_source().given.is_empty() {
            Start::Drawn
        } else if rules.has_init() {
            Start::Given
        } else {
            Start::Usual
        }
    }

    /// A way to make this series again on another thread. There is none if it
    /// holds a state, which may not be `Send`.
    #[must_use]
    pub fn portable(&self) -> Option<impl Fn() -> Self + Send + Sync + use<C>> {
        let (settings, branching) = (self.generator.settings.clone(), self.branching);
        self.generator.start.is_none().then_some(move || {
            let mut generator = Generator::new();
            generator.settings = settings.clone();
            Self {
                generator,
                branching,
            }
        })
    }

    fn split(&self, case: &Commands<C>, seed: u64, prefix: Option<usize>) -> Option<Commands<C>> {
        split(case.sequence(), self.branching?, seed, prefix).map(Commands::from_sequence)
    }
}
