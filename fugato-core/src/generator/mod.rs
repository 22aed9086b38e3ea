mod chooser;
#[cfg(feature = "arbitrary")]
mod decode;
mod draft;
mod effort;
mod follow;
mod guide;
mod mix;
mod reach;
mod settings;
mod walk;

use std::any::type_name;
use std::fmt::{self, Debug};
use std::ops::RangeBounds;
use std::sync::{Arc, OnceLock};

pub(crate) use chooser::Chooser;
use follow::follow;
use quickcheck::{Arbitrary, Gen};
use settings::Init;
pub(crate) use settings::Settings;
use walk::Walk;

use crate::commands::{Origin, Sequence};
use crate::draw::{Script, Source, lengths};
use crate::hash::chain;
use crate::shrink::deal;
use crate::technique::uses;
use crate::unwind::guard;
use crate::{Commands, Draw, Error, Model, Var};

const DEFAULT_LENGTH: usize = 100;
/// The most commands in a sequence: several gigabytes' worth.
const MAX_LENGTH: usize = 100_000_000;

/// Makes sequences of commands from seeds.
///
/// Equal seeds and settings give equal sequences. What a seed means may change
/// from one release of fugato to the next; store sequences, not seeds.
pub struct Generator<C: Model> {
    settings: Arc<Settings>,
    start: Option<Arc<Start<C>>>,
    /// The first setting that made no sense.
    mistake: Option<Error>,
}

struct Start<C: Model> {
    state: Arc<C::State>,
    /// Finding it reads the whole state, so it waits until a `Var` is needed.
    first_var: OnceLock<u32>,
}

impl<C: Model> Generator<C> {
    /// A generator of 1 to 100 commands that follows `freq` exactly.
    #[must_use]
    pub fn new() -> Self {
        Self {
            settings: Arc::default(),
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
            Some(ends) if ends.1 <= MAX_LENGTH => self.settings_mut().length = Some(ends),
            Some((_, end)) => self.refuse(format!("`length` is {end}; the limit is {MAX_LENGTH}")),
            None => self.refuse("`length` was given an empty range".to_owned()),
        }
        self
    }

    /// Keeps shrinking from going below `floor` commands. Default: 0.
    #[must_use]
    pub fn shrink_floor(mut self, floor: usize) -> Self {
        self.settings_mut().floor = floor;
        self
    }

    /// Varies weights and value habits from one sequence to the next, which
    /// finds more bugs but no longer follows `freq` exactly. Default: off.
    ///
    /// What is possible stays the same: a `freq` of 0 still means never.
    #[must_use]
    pub fn swarm(mut self, on: bool) -> Self {
        self.settings_mut().swarm = Some(on);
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
        self.settings_mut().guided = Some(on);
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
        self.settings_mut().weights.add(name, weight);
        self
    }

    /// Starts every sequence from `state`, instead of calling `init`.
    ///
    /// Fresh [`Var`]s are numbered above those that the state's `Debug` shows, and those
    /// that the model picks from it.
    #[must_use]
    pub fn starting_from(mut self, state: C::State) -> Self {
        self.start = Some(Arc::new(Start {
            state: Arc::new(state),
            first_var: OnceLock::new(),
        }));
        self
    }

    /// Draws initial states with `init`, instead of the model's own function. What it
    /// draws shrinks too.
    #[must_use]
    pub fn init(mut self, init: impl Fn(&mut Draw) -> C::State + Send + Sync + 'static) -> Self {
        self.settings_mut().init = Some(Arc::new(Box::new(init) as Init<C>));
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

    /// Makes a sequence with a seed from quickcheck, for the `Arbitrary` impl of
    /// a wrapper type that needs its own settings. Unless a
    /// [`length`](Self::length) is set, it has at most `source.size()` commands.
    ///
    /// # Panics
    ///
    /// Where [`try_generate`](Self::try_generate) returns an error.
    #[track_caller]
    pub fn arbitrary(&self, source: &mut Gen) -> Commands<C> {
        // quickcheck's integers lean to extremes, so one alone would repeat.
        let seed = <[u64; 8]>::arbitrary(source).into_iter().fold(0, chain);
        match self.settings.length {
            Some(_) => self.generate(seed),
            None => {
                let size = source.size().min(MAX_LENGTH);
                self.clone().length(size.min(1)..=size).generate(seed)
            }
        }
    }

    /// Makes the sequence that belongs to `seed`.
    ///
    /// # Errors
    ///
    /// If a setting makes no sense, a model function panics, or the model cannot
    /// make a first command.
    pub fn try_generate(&self, seed: u64) -> Result<Commands<C>, Error> {
        if let Some(mistake) = &self.mistake {
            return Err(mistake.clone());
        }
        let first_var = self.first_var();
        let mut walk = Walk::new(
            &self.settings,
            self.start.as_ref().map(|start| &start.state),
            seed,
            first_var,
        );
        let sequence = guard(|| walk.sequence());
        // A `Var` that was already in use may even have made the model panic.
        if walk.made_vars() && self.misnumbered(first_var) {
            return self.try_generate(seed);
        }
        let sequence = match sequence {
            Ok(sequence) => sequence?,
            Err(message) => return Err(walk.blame(message, seed, format!("{self:?}"))),
        };
        let commands = Commands::from_sequence(sequence);
        let dealt = (self.settings.branches)
            .and_then(|(count, most)| deal(&commands, count, most, seed, None));
        Ok(dealt.unwrap_or(commands))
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
        if let Some(mistake) = &self.mistake {
            return Err(mistake.clone());
        }
        let kinds = Vec::from_iter(kinds);
        let start = self.start.as_ref().map(|start| &start.state);
        loop {
            let first_var = self.first_var();
            let (sequence, made_vars) = follow(&self.settings, start, &kinds, seed, first_var)?;
            if !(made_vars && self.misnumbered(first_var)) {
                return Ok(Commands::from_sequence(sequence));
            }
        }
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
            None => guard(|| self.settings.init::<C>(&mut self.simplest_draw()))
                .map_err(|message| Error::Setting(format!("`init` failed: {message}")))?,
        };
        Commands::new(initial, commands)
    }

    /// Whether the initial state depends on draws.
    #[doc(hidden)]
    #[must_use]
    pub fn __draws_start(&self) -> bool {
        let mut draw = self.simplest_draw();
        if self.start.is_none() {
            _ = guard(|| self.settings.init::<C>(&mut draw));
        }
        !draw.script().given.is_empty()
    }

    /// Whether a sequence may start from another state than the model's simplest.
    #[doc(hidden)]
    #[must_use]
    pub fn __varies_start(&self) -> bool {
        self.start.is_some() || self.settings.init.is_some() || self.__draws_start()
    }

    /// This generator with a runner's choices for what the user left unset.
    #[doc(hidden)]
    #[must_use]
    pub fn __or_else(mut self, length: (usize, usize), guided: bool) -> Self {
        let settings = self.settings_mut();
        let swarm = *settings.swarm.get_or_insert(true);
        settings.textless = settings.guided.is_none();
        settings.guided.get_or_insert(guided && swarm);
        settings.length.get_or_insert(length);
        self
    }

    /// This generator for a runner's first case. Most bugs are shallow, and a skewed
    /// start would only delay them.
    #[doc(hidden)]
    #[must_use]
    pub fn __calm(mut self) -> Self {
        self.settings_mut().calm = uses("a plain first case");
        self
    }

    /// This generator for a runner's later cases.
    #[doc(hidden)]
    #[must_use]
    pub fn __later(mut self) -> Self {
        self.settings_mut().trusts_clone = true;
        self
    }

    /// This generator with its sequences dealt to branches of up to `most` commands.
    #[doc(hidden)]
    #[must_use]
    pub fn __branched(mut self, count: u8, most: usize) -> Self {
        self.settings_mut().branches = Some((count, most));
        self
    }

    /// A way to make this generator again on another thread. There is none if it
    /// holds a state, which may not be `Send`.
    #[doc(hidden)]
    #[must_use]
    pub fn __portable(&self) -> Option<impl Fn() -> Self + Send + Sync + use<C>> {
        let settings = Arc::clone(&self.settings);
        self.start.is_none().then_some(move || Self {
            settings: Arc::clone(&settings),
            ..Self::new()
        })
    }

    /// The number of the first fresh `Var`, as far as it is known.
    fn first_var(&self) -> u32 {
        let known = self.start.as_ref().and_then(|start| start.first_var.get());
        known.copied().unwrap_or(0)
    }

    /// Finds that number out.
    fn known_first_var(&self) -> u32 {
        self.start.as_ref().map_or(0, |start| {
            let shown = || Var::first_unused_in(&start.state);
            *(start.first_var).get_or_init(|| self.above_picked_vars(&start.state, shown()))
        })
    }

    fn misnumbered(&self, guess: u32) -> bool {
        self.known_first_var() != guess
    }

    /// `shown`, unless `Debug` hides higher `Var`s that a few trial sequences pick from `state`.
    fn above_picked_vars(&self, state: &Arc<C::State>, shown: u32) -> u32 {
        const TRIALS: u64 = 8;
        const TRIAL_VARS: u32 = 1 << 30;
        let settings = Arc::new(Settings {
            weights: self.settings.weights.clone(),
            length: Some((DEFAULT_LENGTH, DEFAULT_LENGTH)),
            ..Settings::default()
        });
        let trial =
            |seed| guard(|| Walk::<C>::new(&settings, Some(state), seed, TRIAL_VARS).sequence());
        let words = (0..TRIALS).flat_map(|seed| match trial(seed) {
            Ok(Ok(Sequence {
                origin: Origin::Generated(tape),
                ..
            })) => tape.words,
            _ => Vec::new(),
        });
        let picked = words.filter_map(Var::with_id).map(|var| var.0);
        let hidden = picked.filter(|number| (shown..TRIAL_VARS).contains(number));
        // The trials may have missed the highest.
        hidden.max().map_or(shown, |highest| 2 * highest + 100)
    }

    fn simplest_draw(&self) -> Draw {
        Draw::new(Source::Script(Script::simplest()), &self.settings.weights)
    }

    fn settings_mut(&mut self) -> &mut Settings {
        Arc::make_mut(&mut self.settings)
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

impl<C: Model> Clone for Generator<C> {
    fn clone(&self) -> Self {
        Self {
            settings: Arc::clone(&self.settings),
            start: self.start.clone(),
            mistake: self.mistake.clone(),
        }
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
        for (name, weight) in self.settings.weights.iter() {
            write!(f, ".weight({name:?}, {weight})")?;
        }
        if self.start.is_some() {
            f.write_str(".starting_from(..)")?;
        } else if self.settings.init.is_some() {
            f.write_str(".init(..)")?;
        }
        Ok(())
    }
}
