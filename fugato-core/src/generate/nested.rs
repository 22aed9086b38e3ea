//! Commands of one model inside those of another.

use std::any::TypeId;
use std::sync::Arc;

use super::chooser::Chooser;
use crate::choice::{Kind, Role, Site};
#[cfg(feature = "arbitrary")]
use crate::draw::ByteSource;
use crate::draw::{Draw, Source};
use crate::model::Model;
use crate::replay::{Rules, nested_reason};
use crate::unwind::impossible;

/// How deeply a fuzzer's commands may nest. A run of equal bytes would otherwise take a
/// recursive model off the stack.
#[cfg(feature = "arbitrary")]
const MAX_DEPTH: usize = 64;

impl Draw {
    /// A command of another model, which obeys that model's `run`, `freq` and
    /// `valid`. Apply it with [`Model::next_state`].
    #[track_caller]
    pub fn command<Sub: Model>(&mut self, state: &Sub::State) -> Sub {
        let rules = || Rules::with_weights(self.weights.nested(Kind::of::<Sub>(0).model_name()));
        let kind = match &mut self.source {
            Source::Replay(source) => {
                if let Some(supply) = &mut source.supply
                    && let Some(command) = supply.take::<Sub>()
                {
                    supply.refusal =
                        (supply.refusal.take()).or_else(|| nested_reason(&command, state));
                    return command;
                }
                let rules = rules();
                let kinds = Sub::offered(state).filter(|&kind| rules.allows::<Sub>(state, kind));
                let kind = source.pick(Site::caller(), Role::Decision, kinds);
                source.nested.push(Kind::of::<Sub>(kind));
                kind
            }
            #[cfg(feature = "arbitrary")]
            Source::Bytes(bytes) if !bytes.is_spent() => {
                if bytes.depth >= MAX_DEPTH {
                    impossible();
                }
                let kind = read_kind::<Sub>(bytes, state, &rules()).unwrap_or_else(|| impossible());
                bytes.random.tape.push(kind as u64);
                bytes.depth += 1;
                kind
            }
            _ => return self.random_command(state).unwrap_or_else(|| impossible()),
        };
        let command = Sub::args(state, kind, self);
        #[cfg(feature = "arbitrary")]
        if let Some(bytes) = self.source.unread() {
            bytes.depth -= 1;
        }
        if !command.valid(state) {
            impossible();
        }
        command
    }

    /// Asks the chooser of `Sub`, and puts the kind on the tape before the command's draws.
    fn random_command<Sub: Model>(&mut self, state: &Sub::State) -> Option<Sub> {
        let mut chooser = self.take_chooser::<Sub>();
        let source = self.random_source();
        let (place, earlier) = (source.tape.len(), source.nested_kinds.len());
        let found = chooser.nested::<Sub>(state, self);
        let source = self.random_source();
        source.choosers.push((TypeId::of::<Sub>(), chooser));
        let (kind, command) = found?;
        source.tape[place] = kind as u64;
        source
            .nested_kinds
            .insert(earlier, (place, Kind::of::<Sub>(kind)));
        Some(command)
    }

    /// The chooser that `Sub` had before, or else a new one, as each level of a recursion has.
    fn take_chooser<Sub: Model>(&mut self) -> Box<Chooser> {
        let choosers = &mut self.random_source().choosers;
        let index = choosers
            .iter()
            .position(|(id, _)| *id == TypeId::of::<Sub>());
        let known = index.and_then(|index| choosers.swap_remove(index).1.downcast().ok());
        known.unwrap_or_else(|| {
            let weights = self.weights.nested(Kind::of::<Sub>(0).model_name());
            Box::new(Chooser::new(Arc::new(Rules::with_weights(weights))))
        })
    }
}

/// The kind that a fuzzer's input names, or the next one that is allowed.
#[cfg(feature = "arbitrary")]
pub(super) fn read_kind<C: Model>(
    bytes: &mut ByteSource,
    state: &C::State,
    rules: &Rules,
) -> Option<usize> {
    let offered = C::offered(state);
    let index = bytes.choose(offered.len(), |index| {
        rules.allows::<C>(state, offered.start + index)
    })?;
    Some(offered.start + index)
}
