//! The generator as a proptest strategy, and the shrinker as its value tree.

use std::cell::Cell;
use std::fmt::{self, Debug};
use std::sync::Arc;

use proptest::arbitrary::Arbitrary;
use proptest::strategy::{NewTree, Strategy, ValueTree};
use proptest::test_runner::TestRunner;

use crate::commands::{Candidates, Commands};
use crate::generate::DEFAULT_LENGTH;
use crate::generator::Generator;
use crate::model::Model;
use crate::series::Series;

/// Unless they are set, [swarm testing](Generator::swarm) is on, and so is
/// [guidance](Generator::guided) for states that have a key or a hash.
///
/// An [`Error`](crate::Error) aborts the test.
impl<C: Model> Strategy for Generator<C> {
    type Tree = CommandsTree<C>;
    type Value = Commands<C>;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        // Nothing else may vary from case to case, or a persisted seed would not repeat.
        let seed = proptest::num::u64::ANY.new_tree(runner)?.current();
        let commands = Series::new(self, 1..=DEFAULT_LENGTH, true).generate(seed);
        Ok(CommandsTree {
            failed: commands.map_err(|error| error.to_string())?,
            candidates: None,
            trial: None,
            seen: Cell::new(false),
            forked: runner.config().fork(),
        })
    }
}

/// The strategy is [`Generator::new`].
impl<C: Model> Arbitrary for Commands<C> {
    type Parameters = ();
    type Strategy = Generator<C>;

    fn arbitrary_with((): ()) -> Generator<C> {
        Generator::new()
    }
}

/// The [`ValueTree`] of a [`Generator`].
///
/// `simplify` takes the current value to have failed, and moves to its first
/// [candidate](Commands::candidates). `complicate` moves to the next candidate, and
/// after the last one back to the value that failed.
pub struct CommandsTree<C: Model> {
    failed: Commands<C>,
    /// Those of `failed`. They wait until it has run, and so holds its hint.
    candidates: Option<Candidates<C>>,
    trial: Option<Commands<C>>,
    /// Whether `trial` has been handed out.
    seen: Cell<bool>,
    /// A forking runner repeats the search in other processes from the verdicts alone,
    /// so nothing else may steer it.
    forked: bool,
}

impl<C: Model> CommandsTree<C> {
    fn advance(&mut self) {
        let candidates = (self.candidates).get_or_insert_with(|| self.failed.candidates());
        self.trial = candidates.next();
        self.seen.set(false);
    }
}

impl<C: Model> ValueTree for CommandsTree<C> {
    type Value = Commands<C>;

    fn current(&self) -> Commands<C> {
        self.seen.set(true);
        let current = self.trial.as_ref().unwrap_or(&self.failed);
        if self.forked {
            // Reading this copy leaves no hint in the original.
            Commands::with_cursor(Arc::clone(current.sequence()), None)
        } else {
            current.clone()
        }
    }

    fn simplify(&mut self) -> bool {
        if let Some(trial) = self.trial.take() {
            (self.failed, self.candidates) = (trial, None);
        }
        self.advance();
        self.trial.is_some()
    }

    fn complicate(&mut self) -> bool {
        if self.trial.take().is_none() {
            return false;
        }
        // A runner that is out of budget complicates to the end without looking.
        if self.seen.get() || self.forked {
            self.advance();
        }
        // Going back to `failed` counts too: `false` would end the shrinking of
        // every later argument.
        true
    }
}

impl<C: Model> Clone for CommandsTree<C> {
    fn clone(&self) -> Self {
        Self {
            failed: self.failed.clone(),
            candidates: self
                .candidates
                .as_ref()
                .map(|it| Candidates(it.0.resumed())),
            trial: self.trial.clone(),
            seen: self.seen.clone(),
            forked: self.forked,
        }
    }
}

impl<C: Model> Debug for CommandsTree<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("CommandsTree");
        (fields.field("failed", &self.failed)).field("trial", &self.trial);
        fields.finish_non_exhaustive()
    }
}
