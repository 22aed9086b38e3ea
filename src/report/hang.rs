//! The sequence of a case that hangs, which has no outputs to show.

use std::borrow::Cow;
use std::fmt::Write;

use fugato_core::runner::clip;

use crate::execute::Position;
use crate::{Commands, Model};

const LINE_WIDTH: usize = 200;

pub(crate) fn lines<C: Model>(commands: &Commands<C>) -> Vec<String> {
    commands
        .as_slice()
        .iter()
        .map(|command| format!("{command:?}"))
        .collect()
}

/// What can be said of a sequence without formatting it.
pub(crate) fn names(names: &[&str], kinds: &[usize]) -> Vec<String> {
    let name = |&kind: &usize| stub(names.get(kind).unwrap_or(&""));
    kinds.iter().map(name).collect()
}

/// [`names`] for a model that keeps them in its state, which may not be `Send`.
pub(crate) fn names_in_state<C: Model>(commands: &Commands<C>) -> Vec<String> {
    let mut state = Cow::Borrowed(commands.initial_state());
    let name = |command: &C| {
        let line = stub(C::name(&state, command.kind()));
        if !C::ROUTED {
            command.next_state(state.to_mut());
        }
        line
    };
    commands.as_slice().iter().map(name).collect()
}

fn stub(name: &str) -> String {
    [if name.is_empty() { "(unnamed)" } else { name }, " .."].concat()
}

/// The commands begun by `position`.
pub(crate) fn describe(lines: &[String], position: Position, repeat: &str) -> String {
    let mut text = String::new();
    for (number, line) in (1..=position.number).zip(lines) {
        _ = writeln!(text, "{number:5}  {}", clip(line, LINE_WIDTH));
    }
    text + &format!("\nrepeat:  {repeat}\n")
}
