//! The sequence of a case that hangs, which has no outputs to show.

use std::fmt::Write;

use super::canonical::clip;
use crate::failure::Position;
use crate::{Commands, Model};

pub(crate) fn lines<C: Model>(commands: &Commands<C>) -> Vec<String> {
    commands
        .as_slice()
        .iter()
        .map(|command| format!("{command:?}"))
        .collect()
}

/// What can be said of a sequence without formatting it.
pub(crate) fn names(names: &[&str], kinds: &[usize]) -> Vec<String> {
    let name = |&kind: &usize| format!("{} ..", names.get(kind).unwrap_or(&"a command"));
    kinds.iter().map(name).collect()
}

/// The commands begun by `position`.
pub(crate) fn describe(lines: &[String], position: Position, repeat: &str) -> String {
    let mut text = String::new();
    for (number, line) in (1..=position.number).zip(lines) {
        _ = writeln!(text, "{number:5}  {}", clip(line, 200));
    }
    text + &format!("\nrepeat:  {repeat}\n")
}
