//! The making of a sequence from a fuzzer's input.

use std::sync::Arc;

use arbitrary::{Arbitrary, Unstructured};

use super::draft::Draft;
use super::effort::Efforts;
use super::follow::{describe, init};
use super::{Generator, MAX_LENGTH};
use crate::commands::Sequence;
use crate::draw::{Bytes, Dice, Random, Source};
use crate::error::brief;
use crate::unwind::{attempt, guard};
use crate::{Commands, Draw, Error, Model};

impl<C: Model> Generator<C> {
    /// Makes the sequence that a fuzzer's input stands for. The bytes answer the draws,
    /// so any input gives a valid sequence, which shrinks like a generated one.
    ///
    /// It ends when the input does, or at the greatest [`length`](Self::length) if one is
    /// set. A `freq` or weight matters only if it is 0. What an input means may change
    /// with the model, and from one release of fugato to the next.
    ///
    /// # Panics
    ///
    /// Where [`try_decode`](Self::try_decode) returns an error.
    #[must_use]
    #[track_caller]
    pub fn decode(&self, input: &[u8]) -> Commands<C> {
        match self.try_decode(input) {
            Ok(commands) => commands,
            Err(error) => panic!("{error}"),
        }
    }

    /// [`decode`](Self::decode), returning the error.
    ///
    /// # Errors
    ///
    /// If a setting makes no sense, a model function panics, or no initial state lets
    /// any command run. The input alone is never at fault.
    pub fn try_decode(&self, input: &[u8]) -> Result<Commands<C>, Error> {
        if let Some(mistake) = &self.mistake {
            return Err(mistake.clone());
        }
        let first_var = self.first_var();
        let mut draw = Draw::new(
            Source::Bytes(Bytes::new(input, first_var)),
            &self.settings.weights,
        );
        let initial = self.read_initial(&mut draw)?;
        let sequence = self.read_commands(initial, first_var, &mut draw)?;
        if draw.dice().next_var > first_var && self.misnumbered(first_var) {
            return self.try_decode(input);
        }
        if sequence.commands.is_empty() && draw.unread().is_some() {
            // Nothing could run. If that is always so, fuzzing would test nothing for ever.
            self.try_generate(0)?;
        }
        Ok(Commands::from_sequence(sequence))
    }

    fn read_initial(&self, draw: &mut Draw) -> Result<Arc<C::State>, Error> {
        if let Some(start) = &self.start {
            return Ok(Arc::clone(&start.state));
        }
        let state = guard(|| attempt(|| self.settings.init::<C>(draw)))
            .map_err(|message| Error::Setting(format!("`init` failed: {message}")))?;
        if let Some(state) = state {
            return Ok(Arc::new(state));
        }
        // The bytes that follow may be no better, so dice make the other tries.
        let mut rolled = Draw::new(
            Source::Dice(Dice::new(Random::new(0), false, 0)),
            &self.settings.weights,
        );
        let state = init::<C>(&self.settings, &mut rolled)?;
        std::mem::swap(draw.dice(), rolled.dice());
        Ok(Arc::new(state))
    }

    fn read_commands(
        &self,
        initial: Arc<C::State>,
        first_var: u32,
        draw: &mut Draw,
    ) -> Result<Sequence<C>, Error> {
        let longest = self.settings.length.map_or(MAX_LENGTH, |ends| ends.1);
        let (mut state, mut efforts) = (C::State::clone(&initial), Efforts::default());
        let mut draft = Draft::new(0, first_var);
        draft.begin(draw.dice());
        let mut current = None;
        let outcome = guard(|| {
            while draft.commands.len() < longest
                && let Some(bytes) = draw.unread()
            {
                bytes.depth = 0;
                current = bytes.kind::<C>(&state, |kind| self.settings.freq::<C>(&state, kind));
                let Some(kind) = current else { break };
                let next_var = bytes.dice.next_var;
                let command = attempt(|| C::args(&state, kind, draw));
                if let Some(command) = command.filter(|command| command.valid(&state)) {
                    command.next_state(&mut state);
                    draft.push(kind, command, draw.dice());
                } else {
                    // Its bytes stay used, so the later commands keep theirs.
                    draw.dice().rewind(draft.taped, next_var);
                    efforts.entry(kind).rejections += 1;
                }
                current = None;
            }
        });
        outcome.map_err(|message| Error::Refused {
            number: draft.commands.len() + 1,
            command: current.map_or("of any kind".to_owned(), |kind| describe::<C>(&state, kind)),
            state: brief(&state),
            reason: format!("the model failed: {message}"),
        })?;
        let settings = Arc::clone(&self.settings);
        Ok(draft.finish((initial, state), settings, draw.dice(), &efforts))
    }
}

/// As [`Generator::decode`]. It reads to the end of the input, so it belongs last in a
/// tuple or struct.
///
/// An [`Error`] is a panic, because fuzzers pass over an input that gives an `Err`.
impl<'a, C: Model> Arbitrary<'a> for Commands<C> {
    fn arbitrary(input: &mut Unstructured<'a>) -> arbitrary::Result<Self> {
        Ok(Generator::new().decode(input.bytes(input.len())?))
    }
}
