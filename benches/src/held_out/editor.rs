//! A text editor in which a deletion does not clear what could be redone.
//!
//! Minimum 5: two insertions, an undo, a deletion, a redo.

use std::mem::replace;

use crate::Arg::{Int, State};
use crate::{Case, Command, Domain, Kind, Reply, always};

#[derive(Clone, Debug, Default)]
pub struct Editor {
    text: Vec<i64>,
    undo: Vec<Vec<i64>>,
    redo: Vec<Vec<i64>>,
}

impl Case for Editor {
    type State = Self;

    const NAME: &str = "editor";
    const KINDS: &[Kind<Self>] = &[
        Kind::new(
            "insert",
            4,
            always,
            &[
                State(|s| Domain::Range(0, s.text.len() as i64)),
                Int(97, 122),
            ],
        ),
        Kind::new(
            "delete",
            1,
            |s| !s.text.is_empty(),
            &[State(|s| Domain::Range(0, s.text.len() as i64 - 1))],
        ),
        Kind::new("undo", 1, always, &[]),
        Kind::new("redo", 1, always, &[]),
    ];
    const WITNESS: &str = "insert(0,97) insert(0,97) undo delete(0) redo";

    fn next_state(state: &mut Self, command: &Command) -> Reply {
        state.apply(command, false)
    }

    fn apply(&mut self, command: &Command, buggy: bool) -> Reply {
        match command.parts() {
            ("undo", _) => self.redo.push(replace(&mut self.text, self.undo.pop()?)),
            ("redo", _) => self.undo.push(replace(&mut self.text, self.redo.pop()?)),
            (name, args) => {
                self.undo.push(self.text.clone());
                match *args {
                    [at, letter] => self.text.insert(at as usize, letter),
                    _ => _ = self.text.remove(args[0] as usize),
                }
                if name == "insert" || !buggy {
                    self.redo.clear();
                }
            }
        }
        None
    }

    fn check(&self, state: &Self) -> bool {
        self.text == state.text
    }
}
