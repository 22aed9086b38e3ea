//! The making of one sequence.

use std::fmt::Write;
use std::sync::Arc;

use super::Settings;
use super::chooser::{Chooser, Function};
use super::draft::Draft;
use super::guide::{Advice, Guide};
use crate::commands::Sequence;
use crate::draw::{Dice, Random, Source};
use crate::error::brief;
use crate::hash::chain;
use crate::sharing::Copies;
use crate::technique::uses;
use crate::unwind::{attempt, guard};
use crate::{Draw, Error, Model};

/// How many initial states to draw in search of one that allows a command.
pub(super) const INITIAL_STATES: usize = 1000;
pub(super) const NO_INITIAL_STATE: &str = "`init` always draws from an empty range or collection";
/// One sequence in this many is checked for a shallow `Clone`. A runner checks its first instead.
const CLONE_CHECK_EVERY: u64 = 32;

/// One sequence in the making. It outlives a panic, to say where that was.
pub(super) struct Walk<'a, C: Model> {
    settings: &'a Arc<Settings>,
    start: Option<&'a Arc<C::State>>,
    length: usize,
    first_var: u32,
    draw: Draw,
    chooser: Chooser,
    state: Option<C::State>,
    draft: Draft<C>,
    copies: Option<Copies<C>>,
}

impl<'a, C: Model> Walk<'a, C> {
    pub fn new(
        settings: &'a Arc<Settings>,
        start: Option<&'a Arc<C::State>>,
        seed: u64,
        first_var: u32,
    ) -> Self {
        let (shortest, longest) = settings.lengths();
        let mut random = Random::new(seed);
        // A test stops at the failure, so length costs nothing once it finds one.
        let full = settings.swarms() && !random.one_in(4) && uses("full length");
        let length = if full {
            longest
        } else {
            shortest + random.up_to((longest - shortest) as u128) as usize
        };
        let mut dice = Dice::new(random, settings.swarms(), first_var);
        if let Some((habits, random)) = dice.leaning()
            && settings.branches.is_some()
            && !random.one_in(4)
        {
            habits.crowd(random);
        }
        let copies = if settings.calm {
            Copies::new(Copies::<C>::THOROUGH)
        } else if !settings.trusts_clone && (chain(seed, 0) >> 32).is_multiple_of(CLONE_CHECK_EVERY)
        {
            Copies::new(Copies::<C>::QUICK)
        } else {
            None
        };
        Self {
            copies,
            settings,
            start,
            length,
            first_var,
            draw: Draw::new(Source::Dice(dice), &settings.weights),
            chooser: Chooser::new(Arc::clone(settings)),
            state: None,
            draft: Draft::new(length, first_var),
        }
    }

    pub fn made_vars(&mut self) -> bool {
        self.draw.dice().next_var > self.first_var
    }

    pub fn sequence(&mut self) -> Result<Sequence<C>, Error> {
        self.draw.dice().tape.reserve(2 * self.length);
        let mut rejections = 0;
        for _ in 0..INITIAL_STATES {
            self.chooser.calling = (Function::Init, 0);
            let initial = match self.start {
                Some(start) => Some(Arc::clone(start)),
                None => attempt(|| Arc::new(self.settings.init::<C>(&mut self.draw))),
            };
            let drawn = self.draw.dice().tape.len();
            if let Some(initial) = initial
                && let Some(sequence) = self.walk_from(initial)
            {
                self.copies.as_ref().map_or(Ok(()), Copies::check)?;
                return Ok(sequence);
            }
            self.draw.dice().rewind(0, self.first_var);
            rejections += self.chooser.efforts.total();
            // Stop if every state will be the same, or each is dear to rule out.
            if drawn == 0 || rejections > 10_000_000 {
                break;
            }
        }
        Err(self.no_first_command())
    }

    fn walk_from(&mut self, initial: Arc<C::State>) -> Option<Sequence<C>> {
        let state = self.state.insert(C::State::clone(&initial));
        self.draft.begin(self.draw.dice());
        let sight = self.settings.sight().filter(|_| uses("guidance"));
        let sight = sight.filter(|_| self.settings.calm || !self.draw.dice().random.one_in(4));
        let mut guide = sight.and_then(|sight| Guide::new::<C>(sight, state));
        while self.draft.commands.len() < self.length {
            if let Some(copies) = &mut self.copies {
                copies.note(self.draft.commands.len(), state);
            }
            let (start, next_var) = (self.draft.taped, self.draw.dice().next_var);
            let Some((kind, command)) = self.chooser.command::<C>(state, &mut self.draw) else {
                break;
            };
            self.chooser.calling = (Function::NextState, kind);
            if let Some(steering) = &mut guide {
                let mut next = state.clone();
                command.next_state(&mut next);
                match steering.judge::<C>(kind, &self.draw.dice().tape[start..], &next) {
                    Advice::Take => {}
                    Advice::GiveUp => guide = None,
                    Advice::ChooseAgain => {
                        self.draw.dice().rewind(start, next_var);
                        self.chooser.take_back();
                        continue;
                    }
                }
                *state = next;
            } else {
                command.next_state(state);
            }
            self.draft.push(kind, command, self.draw.dice());
        }
        if self.draft.commands.is_empty() && self.length > 0 {
            return None;
        }
        let (ends, settings) = ((initial, self.state.take()?), Arc::clone(self.settings));
        Some((self.draft).finish(ends, settings, self.draw.dice(), &self.chooser.efforts))
    }

    fn no_first_command(&self) -> Error {
        let Some(state) = &self.state else {
            return Error::Setting(NO_INITIAL_STATE.to_owned());
        };
        let reason = |kind| {
            (
                C::name(state, kind).to_owned(),
                self.chooser.obstacle::<C>(state, kind),
            )
        };
        Error::NoFirstCommand {
            state: brief(state),
            reasons: C::offered(state).map(reason).collect(),
        }
    }

    pub fn blame(&self, message: String, seed: u64, settings: String) -> Error {
        let (function, kind) = self.chooser.calling;
        let mut place = match function {
            Function::Init => "`init`",
            Function::Run => "`run`",
            Function::Freq => "`freq`",
            Function::Args => "`args`",
            Function::Valid => "`valid`",
            Function::NextState => "`next_state`",
        }
        .to_owned();
        if let Some(state) = self
            .state
            .as_ref()
            .filter(|_| !matches!(function, Function::Init))
        {
            // A `next_state` that stopped half-way may have changed the kinds.
            let name = guard(|| C::name(state, kind).to_owned()).unwrap_or(format!("kind {kind}"));
            _ = write!(
                place,
                " of {name}, at command {}",
                self.draft.commands.len() + 1
            );
        }
        Error::Model {
            place,
            message,
            seed,
            settings,
        }
    }
}
