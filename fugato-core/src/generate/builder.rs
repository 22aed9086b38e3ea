//! The loop that adds commands to a sequence, however they are chosen.

use std::cell::Cell;
use std::fmt::Debug;
use std::sync::Arc;

use super::chooser::{Chooser, Function};
use super::guide::{Advice, Guide};
use super::settings::Settings;
use crate::choice::Random;
use crate::draw::{Draw, RandomSource, Source};
use crate::error::Error;
use crate::model::{CloneCheck, Model};
use crate::replay::{Origin, Sequence, Tape};
use crate::text::brief;
use crate::unwind::{attempt, guard};

/// How many initial states to draw in search of a usable one.
pub(super) const INITIAL_STATES: usize = 1000;
pub(super) const NO_INITIAL_STATE: &str = "`init` always draws from an empty range or collection";

/// What every way of making a sequence starts from.
pub(crate) struct Blueprint<'a, C: Model> {
    pub settings: &'a Settings,
    /// The initial state, unless `init` draws it.
    pub start: Option<&'a Arc<C::State>>,
    /// The number of the first fresh `Var`.
    pub first_var: u32,
    /// The generator, whose text an error quotes.
    pub generator: &'a dyn Debug,
    /// Set once a command has made a `Var`.
    pub has_made_vars: Cell<bool>,
}

impl<C: Model> Blueprint<'_, C> {
    pub(super) fn draw(&self, source: Source) -> Draw {
        Draw::new(source, &self.settings.rules.weights)
    }

    pub(super) fn random_draw(&self, random: Random, swarms: bool) -> Draw {
        self.draw(Source::Random(RandomSource::new(
            random,
            swarms,
            self.first_var,
        )))
    }

    /// An initial state. `None` if `init` found it impossible, and an error if `init` panicked.
    pub(super) fn try_initial(&self, draw: &mut Draw) -> Result<Option<Arc<C::State>>, String> {
        match self.start {
            Some(start) => Ok(Some(Arc::clone(start))),
            None => guard(|| attempt(|| Arc::new(self.settings.rules.init::<C>(draw)))),
        }
    }

    /// An initial state, drawn until it is possible.
    pub(super) fn initial(&self, draw: &mut Draw) -> Result<Arc<C::State>, Error> {
        for _ in 0..INITIAL_STATES {
            match self.try_initial(draw).map_err(Error::init_failed)? {
                Some(initial) => return Ok(initial),
                None => draw.random_source().rewind(0, self.first_var),
            }
        }
        Err(Error::Setting(NO_INITIAL_STATE.to_owned()))
    }
}

/// One sequence in the making. It outlives a panic, to say where that was.
pub(super) struct Builder<'a, C: Model> {
    blueprint: &'a Blueprint<'a, C>,
    pub draw: &'a mut Draw,
    pub chooser: &'a mut Chooser,
    pub guide: Option<Guide>,
    pub clone_check: Option<CloneCheck<C>>,
    pub commands: Vec<C>,
    pub state: C::State,
    initial: Arc<C::State>,
    /// For `init` and then each command, its kind and its number of words.
    heads: Vec<(u32, u32)>,
    /// The length of the tape after the latest command.
    pub taped: usize,
}

impl<'a, C: Model> Builder<'a, C> {
    /// What `draw` has on its tape is taken to have made `initial`.
    pub fn new(
        blueprint: &'a Blueprint<'a, C>,
        initial: Arc<C::State>,
        draw: &'a mut Draw,
        chooser: &'a mut Chooser,
    ) -> Self {
        let taped = draw.random_source().tape.len();
        Self {
            blueprint,
            draw,
            chooser,
            guide: None,
            clone_check: None,
            commands: Vec::new(),
            state: C::State::clone(&initial),
            initial,
            heads: vec![(0, taped as u32)],
            taped,
        }
    }

    pub fn reserve(&mut self, commands: usize) {
        self.commands.reserve_exact(commands);
        self.heads.reserve_exact(commands);
        self.draw.random_source().tape.reserve(2 * commands);
    }

    /// Adds what `choose` gives, each with its kind, until that is `None` or there are `length`
    /// commands. The error is the message of a model function's panic.
    #[inline(always)]
    pub fn extend(
        &mut self,
        length: usize,
        mut choose: impl FnMut(&mut Self) -> Option<(usize, C)>,
    ) -> Result<(), String> {
        let outcome = guard(|| {
            while self.commands.len() < length {
                if let Some(check) = &mut self.clone_check {
                    check.note(self.commands.len(), &self.state);
                }
                let next_var = self.draw.random_source().next_var;
                let Some((kind, command)) = choose(self) else {
                    break;
                };
                if self.apply(kind, &command) {
                    self.push(kind, command);
                } else {
                    self.draw.random_source().rewind(self.taped, next_var);
                    self.chooser.take_back();
                }
            }
        });
        if self.draw.random_source().next_var > self.blueprint.first_var {
            self.blueprint.has_made_vars.set(true);
        }
        outcome
    }

    /// Moves the state on, unless the guide wants another command.
    #[inline(always)]
    fn apply(&mut self, kind: usize, command: &C) -> bool {
        self.chooser.calling = (Function::NextState, kind);
        let Some(guide) = &mut self.guide else {
            command.next_state(&mut self.state);
            return true;
        };
        let mut next = self.state.clone();
        command.next_state(&mut next);
        match guide.judge::<C>(kind, &self.draw.random_source().tape[self.taped..], &next) {
            Advice::Take => {}
            Advice::GiveUp => self.guide = None,
            Advice::ChooseAgain => return false,
        }
        self.state = next;
        true
    }

    #[inline(always)]
    fn push(&mut self, kind: usize, command: C) {
        let end = self.draw.random_source().tape.len();
        self.commands.push(command);
        self.heads.push((kind as u32, (end - self.taped) as u32));
        self.taped = end;
    }

    pub fn finish(self) -> Sequence<C> {
        let source = self.draw.random_source();
        Sequence {
            initial: self.initial,
            commands: self.commands,
            last: self.state,
            rules: Arc::clone(&self.blueprint.settings.rules),
            origin: Origin::Generated(Tape {
                words: std::mem::take(&mut source.tape),
                heads: self.heads,
                first_var: self.blueprint.first_var,
                nested: std::mem::take(&mut source.nested_kinds),
                rejections: self.chooser.retries.rejections(),
            }),
        }
    }

    /// The name of a kind, unless a `next_state` that stopped half-way has changed the kinds.
    pub fn name(&self, kind: usize) -> Option<String> {
        let name = || (kind < C::kinds(&self.state)).then(|| C::name(&self.state, kind).to_owned());
        guard(name).ok().flatten()
    }

    /// The error for a next command that could not be made, with its kind if that is known.
    pub fn refused(&self, kind: Option<usize>, reason: String) -> Error {
        // The number is there because names may repeat, or be empty.
        let describe = |kind| match self.name(kind).filter(|name| !name.is_empty()) {
            Some(name) => format!("{name} (kind {kind})"),
            None => format!("kind {kind}"),
        };
        Error::Refused {
            number: self.commands.len() + 1,
            command: kind.map_or("of any kind".to_owned(), describe),
            state: brief(&self.state),
            reason,
        }
    }
}
