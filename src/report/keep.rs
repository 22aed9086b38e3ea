//! The call that a report offers to paste into a test.

use std::time::Duration;

use fugato_core::__private::short_name;

use super::source;
use crate::parts::Parts;
use crate::{Commands, Model};

/// A sequence of more commands than this fills lines of this width.
const FILL: (usize, usize) = (15, 100);

/// How to write the sequence as a test.
pub(crate) struct Keep {
    pub method: &'static str,
    /// Whether the initial state can go unsaid.
    pub usual_start: bool,
    /// Without it, a call that was too slow would pass.
    pub timeout: Option<Duration>,
}

impl Keep {
    /// What follows the sequence.
    fn call(&self) -> String {
        let timeout = self
            .timeout
            .map(|limit| format!("timeout({}).", source::duration(limit)));
        timeout.unwrap_or_default() + self.method
    }

    pub(super) fn source<C: Model>(&self, commands: &Commands<C>) -> Option<String> {
        let Some(check) = C::__keep(
            commands.as_slice(),
            commands.initial_state(),
            &source::erased,
        ) else {
            return Some(self.replay_call(commands));
        };
        // The model's own text has no branches, and without them a race would pass.
        (commands.__lanes().iter().all(|&lane| lane == 0))
            .then(|| format!("keep:    {check}.{};", self.call()))
    }

    fn replay_call<C: Model>(&self, commands: &Commands<C>) -> String {
        const INDENT: &str = "\n         ";
        let model = short_name::<C>();
        let check = if self.usual_start {
            format!("Check::<{model}>::new()")
        } else {
            let state = source::state(commands.initial_state());
            format!("Check::<{model}>::with(Generator::new().starting_from({state}))")
        };
        let Parts { parallel, branches } = Parts::of(commands);
        if !branches.is_empty() {
            let list = |indexes: Vec<usize>| {
                let own = indexes.iter().map(|&at| source::command(&commands[at]));
                format!("[{}]", Vec::from_iter(own).join(", "))
            };
            let branches = Vec::from_iter(branches.into_iter().map(list)).join(", vec!");
            let parts = [
                list((0..parallel.start).collect()),
                format!("[vec!{branches}]"),
                list((parallel.end..commands.len()).collect()),
            ];
            let parts = parts.map(|part| format!("{INDENT}    {part},")).concat();
            return format!(
                "keep:    {check}.replay_concurrent({parts}{INDENT}).{};",
                self.call()
            );
        }
        // A long sequence fills its lines.
        let room = if commands.len() > FILL.0 { FILL.1 } else { 0 };
        let mut lines: Vec<String> = Vec::new();
        for command in commands.as_slice().iter().map(source::command) {
            match lines
                .last_mut()
                .filter(|line| line.len() + command.len() < room)
            {
                Some(line) => *line += &format!(" {command},"),
                None => lines.push(format!("{INDENT}    {command},")),
            }
        }
        format!(
            "keep:    {check}.replay([{}{INDENT}]).{};",
            lines.concat(),
            self.call()
        )
    }
}
