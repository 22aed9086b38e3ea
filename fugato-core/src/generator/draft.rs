//! The commands of a sequence in the making, and their places on the tape.

use std::sync::Arc;

use super::Settings;
use super::effort::Efforts;
use crate::Model;
use crate::commands::{Origin, Sequence, Tape};
use crate::draw::Dice;

pub(super) struct Draft<C> {
    pub commands: Vec<C>,
    /// The length of the tape after the latest command.
    pub taped: usize,
    heads: Vec<(u32, u32)>,
    first_var: u32,
}

impl<C: Model> Draft<C> {
    pub fn new(capacity: usize, first_var: u32) -> Self {
        Self {
            commands: Vec::with_capacity(capacity),
            taped: 0,
            heads: Vec::with_capacity(capacity + 1),
            first_var,
        }
    }

    /// Notes that all on the tape so far was drawn by `init`.
    pub fn begin(&mut self, dice: &Dice) {
        self.taped = dice.tape.len();
        self.heads.clear();
        self.heads.push((0, self.taped as u32));
    }

    #[inline(always)]
    pub fn push(&mut self, kind: usize, command: C, dice: &Dice) {
        let end = dice.tape.len();
        self.commands.push(command);
        self.heads.push((kind as u32, (end - self.taped) as u32));
        self.taped = end;
    }

    /// `ends` are the initial and the final state.
    pub fn finish(
        &mut self,
        ends: (Arc<C::State>, C::State),
        settings: Arc<Settings>,
        dice: &mut Dice,
        efforts: &Efforts,
    ) -> Sequence<C> {
        Sequence {
            initial: ends.0,
            commands: std::mem::take(&mut self.commands),
            last: ends.1,
            settings,
            origin: Origin::Generated(Tape {
                words: std::mem::take(&mut dice.tape),
                heads: std::mem::take(&mut self.heads),
                first_var: self.first_var,
                nested: std::mem::take(&mut dice.nested_kinds),
                rejections: efforts.rejections(),
            }),
        }
    }
}
