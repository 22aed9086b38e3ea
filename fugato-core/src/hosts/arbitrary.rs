//! Sequences from a fuzzer's input.

use arbitrary::{Arbitrary, Unstructured};

use crate::commands::Commands;
use crate::error::Error;
use crate::generate::decode;
use crate::generator::Generator;
use crate::model::Model;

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
        self.build(|blueprint| decode(blueprint, input))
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
