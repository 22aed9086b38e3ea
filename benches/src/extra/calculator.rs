//! A stack calculator that keeps its numbers in a byte.
//!
//! Minimum 5: three operands and two operations, since two digits reach only 81.

use crate::{Arg::Int, Case, Command, Kind, Reply, always};

#[derive(Clone, Debug, Default)]
pub struct Calculator(Vec<i64>);

impl Case for Calculator {
    type State = Self;

    const NAME: &str = "calculator";
    const KINDS: &[Kind<Self>] = &[
        Kind::new("digit", 3, always, &[Int(0, 9)]),
        Kind::new("add", 1, |s| s.0.len() > 1, &[]),
        Kind::new("multiply", 1, |s| s.0.len() > 1, &[]),
        Kind::new("swap", 1, |s| s.0.len() > 1, &[]),
        Kind::new("drop", 1, |s| !s.0.is_empty(), &[]),
    ];
    const WITNESS: &str = "3*digit(9) 2*multiply";

    fn next_state(state: &mut Self, command: &Command) -> Reply {
        state.apply(command, false)
    }

    fn apply(&mut self, command: &Command, buggy: bool) -> Reply {
        let length = self.0.len();
        let result = match command.name {
            "digit" => command.args[0],
            "add" => self.0.pop()? + self.0.pop()?,
            "multiply" => self.0.pop()? * self.0.pop()?,
            "swap" => self.0.remove(length - 2),
            _ => return self.0.pop(),
        };
        self.0.push(result % if buggy { 256 } else { 1_000_000 });
        self.0.last().copied()
    }
}
