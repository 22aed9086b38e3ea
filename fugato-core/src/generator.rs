use std::any::type_name;
use std::cell::Cell;
use std::fmt::{self, Debug};
use std::ops::RangeBounds;
use std::sync::{Arc, OnceLock};

use crate::commands::Commands;
use crate::draw::{Draw, ReplaySource, Source, lengths};
use crate::error::Error;
use crate::generate::{
    Blueprint, DEFAULT_LENGTH, MAX_LENGTH, Settings, first_free_var, follow, random,
};
use crate::model::Model;
use crate::replay::{Rules, Sequence};
use crate::unwind::guard;

/// Makes sequences of commands from seeds.
///
/// Equal seeds and settings give equal sequences. What a seed means may change
/// from one release of fugato to the next; store sequences, not seeds.
#[derive(Clone)]
pub struct Generator<C: Model> {
    pub(crate) settings: Settings,
    pub(crate) start: Option<Arc<GivenStart<C>>>,
    /// The first setting that made no sense.
    mistake: Option<Error>,
}

pub(crate) struct GivenStart<C: Model> {
    state: Arc<C::State>,
    /// Finding it reads the whole state, so it waits until a `Var` is needed.
    first_var: OnceLock<u32>,
}

impl<C: Model> Generator<C> {
    /// A generator of 1 to 100 commands that follows `freq` exactly.
    #[must_use]
    pub fn new() -> Self {
        Self {
            settings: Settings::default(),
            start: None,
            mistake: None,
        }
    }

    /// Sets the number of commands, up to 100 million. A range with no end
    /// reaches 100 past its start.
    ///
    /// A sequence falls short only if it reaches a state in which no command is
    /// possible. Shrinking ignores the minimum: see
    /// [`shrink_floor`](Self::shrink_floor).
    #[must_use]
    pub fn length(mut self, range: impl RangeBounds<usize>) -> Self {
        match lengths(&range, DEFAULT_LENGTH) {
            Some(ends @ (_, ..=MAX_LENGTH)) => self.settings.length = Some(ends),
            Some((_, end)) => self.refuse(format!("`length` is {end}; the limit is {MAX_LENGTH}")),
            None => self.refuse("`length` was given an empty range".to_owned()),
        }
        self
    }

    /// Keeps shrinking from going below `floor` commands. Default: 0.
    #[must_use]
    pub fn shrink_floor(mut self, floor: usize) -> Self {
        self.rules_mut().floor = floor;
        self
    }

    /// Varies weights and the bias of values from one sequence to the next, which
    /// finds more bugs but no longer follows `freq` exactly. Default: off.
    ///
    /// What is possible stays the same: a `freq` of 0 still means never.
    #[must_use]
    pub fn swarm(mut self, on: bool) -> Self {
        self.settings.swarm = Some(on);
        self
    }

    /// Steers three sequences in four toward model states that they have not been
    /// in. Default: off.
    ///
    /// States are told apart by [`key`](Model::key), else by `Hash` if the derive
    /// sees that they have it, else by their `Debug` text. Guidance ends once a
    /// sequence has read 8 KiB of them, or meets one of over 1 KiB.
    #[must_use]
    pub fn guided(mut self, on: bool) -> Self {
        self.settings.guided = Some(on);
        self
    }

    /// Overrides the `freq` of the kind called `name`, or with `Inner::Variant`, of that kind
    /// wherever [`Draw::command`] draws the model `Inner`.
    #[must_use]
    pub fn weight(mut self, name: &str, weight: u32) -> Self {
        if !C::NAMES.is_empty() && !C::NAMES.contains(&name) && !name.contains("::") {
            let names = C::NAMES.join(", ");
            self.refuse(format!(
                "`weight` names `{name}`, but the commands are {names}"
            ));
        }
        self.rules_mut().weights.add(name, weight);
        self
    }

    /// Starts every sequence from `state`, instead of calling `init`.
    ///
    /// Fresh [`Var`](crate::Var)s are numbered above those that the state's `Debug` shows, and those
    /// that the model picks from it.
    #[must_use]
    pub fn starting_from(mut self, state: C::State) -> Self {
        self.start = Some(Arc::new(GivenStart {
            state: Arc::new(state),
            first_var: OnceLock::new(),
        }));
        self
    }

    /// Draws initial states with `init`, instead of the model's own function. What it
    /// draws shrinks too.
    #[must_use]
    pub fn init(mut self, init: impl Fn(&mut Draw) -> C::State + Send + Sync + 'static) -> Self {
        self.rules_mut().set_init::<C>(Box::new(init));
        self.start = None;
        self
    }

    /// Makes the sequence that belongs to `seed`.
    ///
    /// # Panics
    ///
    /// Where [`try_generate`](Self::try_generate) returns an error.
    #[must_use]
    #[track_caller]
    pub fn generate(&self, seed: u64) -> Commands<C> {
        match self.try_generate(seed) {
            Ok(commands) => commands,
            Err(error) => panic!("{error}"),
        }
    }

    /// Makes the sequence that belongs to `seed`.
    ///
    /// # Errors
    ///
    /// If a setting makes no sense, a model function panics, or the model cannot
    /// make a first command.
    pub fn try_generate(&self, seed: u64) -> Result<Commands<C>, Error> {
        self.build(|blueprint| random(blueprint, seed))
    }

    /// Makes a sequence of exactly these kinds, such as a planned tour of a graph.
    /// Its arguments are drawn from `seed`, and it shrinks like a generated one.
    ///
    /// `length` has no say, and nor has the `freq` of these kinds, here or in
    /// shrinking.
    ///
    /// # Errors
    ///
    /// If a kind cannot run in its turn or finds no valid arguments, a setting makes
    /// no sense, or a model function panics.
    pub fn following(
        &self,
        kinds: impl IntoIterator<Item = usize>,
        seed: u64,
    ) -> Result<Commands<C>, Error> {
        let kinds = Vec::from_iter(kinds);
        self.build(|blueprint| follow(blueprint, &kinds, seed))
    }

    /// A written sequence, checked as by [`Commands::new`], that starts from the
    /// [given state](Self::starting_from) or else the simplest that `init` makes.
    ///
    /// # Errors
    ///
    /// If the model refuses a command, or a model function panics.
    pub fn written(&self, commands: impl IntoIterator<Item = C>) -> Result<Commands<C>, Error> {
        let initial = match &self.start {
            Some(start) => C::State::clone(&start.state),
            None => guard(|| self.settings.rules.init::<C>(&mut self.simplest_draw()))
                .map_err(Error::init_failed)?,
        };
        Commands::new(initial, commands)
    }

    /// Makes a sequence in one of the ways of the `generate` layer.
    pub(crate) fn build(
        &self,
        make: impl Fn(&Blueprint<'_, C>) -> Result<Sequence<C>, Error>,
    ) -> Result<Commands<C>, Error> {
        if let Some(mistake) = &self.mistake {
            return Err(mistake.clone());
        }
        let known = self.start.as_ref().and_then(|it| it.first_var.get());
        let blueprint = self.blueprint(known.copied().unwrap_or(0));
        let made = make(&blueprint);
        // A `Var` that was already in use may even have made the model panic.
        if blueprint.has_made_vars.get() && blueprint.first_var != self.first_free_var() {
            return self.build(make);
        }
        made.map(Commands::from_sequence)
    }

    pub(crate) fn blueprint(&self, first_var: u32) -> Blueprint<'_, C> {
        Blueprint {
            settings: &self.settings,
            start: self.start.as_ref().map(|start| &start.state),
            first_var,
            generator: self,
            has_made_vars: Cell::new(false),
        }
    }

    pub(crate) fn first_free_var(&self) -> u32 {
        self.start.as_ref().map_or(0, |start| {
            let find = || first_free_var::<C>(&start.state, &self.settings.rules);
            *start.first_var.get_or_init(find)
        })
    }

    pub(crate) fn simplest_draw(&self) -> Draw {
        Draw::new(
            Source::Replay(ReplaySource::simplest()),
            &self.settings.rules.weights,
        )
    }

    fn rules_mut(&mut self) -> &mut Rules {
        Arc::make_mut(&mut self.settings.rules)
    }

    fn refuse(&mut self, message: String) {
        self.mistake.get_or_insert(Error::Setting(message));
    }
}

impl<C: Model> Default for Generator<C> {
    fn default() -> Self {
        Self::new()
    }
}

/// The calls that make this generator.
impl<C: Model> Debug for Generator<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Generator::<{}>::new()", type_name::<C>())?;
        if let Some((shortest, longest)) = self.settings.length {
            write!(f, ".length({shortest}..={longest})")?;
        }
        if self.settings.swarms() {
            f.write_str(".swarm(true)")?;
        }
        if self.settings.guided == Some(true) {
            f.write_str(".guided(true)")?;
        }
        for (name, weight) in self.settings.rules.weights.iter() {
            write!(f, ".weight({name:?}, {weight})")?;
        }
        if self.start.is_some() {
            f.write_str(".starting_from(..)")?;
        } else if self.settings.rules.has_init() {
            f.write_str(".init(..)")?;
        }
        Ok(())
    }
}
