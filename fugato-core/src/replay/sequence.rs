//! A sequence of commands, with what it takes to replay it.

use std::sync::Arc;

use super::recording::{Recording, Tape};
use super::rules::Rules;
use super::written::{Witness, refusal};
use crate::choice::Kind;
use crate::error::Error;
use crate::model::{CloneCheck, Model};
use crate::text::brief;
use crate::unwind::guard;

pub(crate) struct Sequence<C: Model> {
    pub initial: Arc<C::State>,
    pub commands: Vec<C>,
    pub last: C::State,
    pub rules: Arc<Rules>,
    pub origin: Origin<C>,
}

pub(crate) enum Origin<C: Model> {
    Generated(Tape),
    /// With the branch of each command, if it has branches.
    Written(Vec<u8>),
    /// With the commands of the written sequence that it came from, if it did.
    Replayed(Arc<Recording>, WrittenCommands<C>),
}

/// Each command of a written sequence, with its witness once shrinking has begun.
pub(crate) type WrittenCommands<C> = Arc<[(C, Option<Witness>)]>;

impl<C: Model> Sequence<C> {
    /// A written sequence, unless the model refuses it.
    pub fn written(initial: C::State, commands: Vec<C>) -> Result<Self, Error> {
        let mut state = initial.clone();
        let mut clone_check = CloneCheck::<C>::new(false);
        for (index, command) in commands.iter().enumerate() {
            if let Some(check) = &mut clone_check {
                check.note(index, &state);
            }
            let outcome = guard(|| {
                refusal(command, &state).map_or(Ok(()), Err)?;
                command.next_state(&mut state);
                Ok(())
            });
            let outcome = outcome.map_err(|message| format!("the model failed: {message}"));
            outcome.flatten().map_err(|reason| Error::Refused {
                number: index + 1,
                command: brief(command),
                state: brief(&state),
                reason,
            })?;
        }
        clone_check.as_ref().map_or(Ok(()), CloneCheck::finish)?;
        Ok(Self {
            initial: Arc::new(initial),
            commands,
            last: state,
            rules: Arc::default(),
            origin: Origin::Written(Vec::new()),
        })
    }

    /// For each command 0, or the branch that it runs in.
    pub fn branches(&self) -> Vec<u8> {
        match &self.origin {
            Origin::Replayed(recording, _) => {
                recording.commands().iter().map(|it| it.branch).collect()
            }
            Origin::Written(branches) if !branches.is_empty() => branches.clone(),
            Origin::Written(_) | Origin::Generated(_) => vec![0; self.commands.len()],
        }
    }

    /// The kind of each command that was drawn inside another, with the index of that.
    pub fn nested_kinds(&self) -> Vec<(usize, Kind)> {
        match &self.origin {
            Origin::Generated(tape) => tape.nested_kinds(),
            Origin::Replayed(recording, _) => {
                let mut kinds = Vec::new();
                for (index, record) in recording.commands().iter().enumerate() {
                    let nested = record.nested.as_deref().unwrap_or_default();
                    kinds.extend(nested.iter().map(|&kind| (index, kind)));
                }
                kinds
            }
            Origin::Written(_) => Vec::new(),
        }
    }

    /// The kind of each command and of each nested one, with the index of the command.
    pub fn kinds(&self) -> impl Iterator<Item = (usize, Kind)> {
        let own = self.commands.iter().map(|it| Kind::of::<C>(it.kind()));
        own.enumerate().chain(self.nested_kinds())
    }
}
