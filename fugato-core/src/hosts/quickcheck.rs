//! Sequences as arguments of a quickcheck property.

use std::sync::Arc;

use quickcheck::{Arbitrary, Gen};

use crate::commands::Commands;
use crate::generate::MAX_LENGTH;
use crate::generator::Generator;
use crate::hash::chain;
use crate::model::Model;
use crate::shrink::Cursor;

impl<C: Model> Generator<C> {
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
}

impl<C: Model> Arbitrary for Commands<C> {
    fn arbitrary(source: &mut Gen) -> Self {
        Generator::new().swarm(true).guided(true).arbitrary(source)
    }

    fn shrink(&self) -> Box<dyn Iterator<Item = Self>> {
        // quickcheck shows no value unless some candidate fails, so a sequence
        // that it has not shown yet is its own last candidate.
        let itself = || Self::with_cursor(Arc::clone(self.sequence()), Some(Cursor::finished()));
        let itself = (!self.is_candidate()).then(itself);
        Box::new(self.candidates().chain(itself))
    }
}
