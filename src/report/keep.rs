//! The call that a report offers to paste into a test.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::time::Duration;

use fugato_core::runner::{AnyCommand, Declared, clip, short_name};

use super::sorter::{Sorter, default_initial_state};
use crate::execute::{Parts, catch};
use crate::text::literal;
use crate::text::rust_source::{self, RustSource, Unwritable};
use crate::text::sort::arranged;
use crate::text::types::{Type, Types};
use crate::{Commands, Model};

/// The most that is shown of a value that cannot be written.
const VALUE_WIDTH: usize = 80;
/// Up to this many commands get a line each. More are packed into lines of `LINE_WIDTH`.
const MAX_UNPACKED: usize = 15;
const LINE_WIDTH: usize = 100;

/// How to write the sequence as a test.
pub(crate) struct Keep {
    pub method: &'static str,
    /// Whether the initial state may be another than the model's simplest, however it prints.
    pub start_may_differ: bool,
    /// Without it, a call that was too slow would pass.
    pub timeout: Option<Duration>,
    /// Further calls that the test needs, such as `fork(true)`.
    pub settings: Vec<String>,
    /// The seed that made the sequence, unless the check was given it.
    pub seed: Option<u64>,
}

impl Keep {
    /// The test, or else why there is none and another way to keep the failure.
    pub(super) fn text<C: Model>(&self, commands: &Commands<C>) -> String {
        let store = "`.regressions(path)` with the feature `serde`";
        let way = match self.seed {
            Some(seed) => format!("add `.seed({seed:#x})` to the check, or {store}"),
            None => format!("go on giving the check this sequence, or use {store}"),
        };
        let is_uncertain = |command: &C| rust_source::is_uncertain(&AnyCommand::of(command));
        let what = match catch(|| self.source(commands)) {
            Ok(Ok(Some(source))) if commands.as_slice().iter().any(is_uncertain) => {
                return format!(
                    "{source}\n// This build hides the types inside your structs. \
                     If that does not compile, {way}."
                );
            }
            Ok(Ok(Some(source))) => return source,
            Ok(Ok(None)) => "the branches of this model".to_owned(),
            Ok(Err(Unwritable(value))) => format!("the value `{}`", clip(&value, VALUE_WIDTH)),
            Err(_) => "a value whose `Debug` panics".to_owned(),
        };
        format!("{what} cannot be written as Rust; to keep the failure, {way}.")
    }

    /// What follows the sequence.
    fn call(&self) -> String {
        let timeout = (self.timeout).map(|limit| format!("timeout({})", literal::duration(limit)));
        let mut calls = Vec::from_iter(timeout.as_deref());
        calls.extend(self.settings.iter().map(String::as_str));
        calls.push(self.method);
        calls.join(".")
    }

    /// `None` if the model writes its own tests, and cannot write this one.
    fn source<C: Model>(&self, commands: &Commands<C>) -> Result<Option<String>, Unwritable> {
        let refused = OnceCell::new();
        let write = |command: AnyCommand<'_>| {
            let (text, declared) = (format!("{:?}", command.value), command.declared);
            let types = Types::of(&[declared]);
            let (node, _) = arranged(&text, Type(declared.name), &types, &BTreeSet::new());
            rust_source::command(&command, &node).unwrap_or_else(|value| {
                _ = refused.set(value);
                String::new()
            })
        };
        let Some(check) = C::rust_source(commands.as_slice(), commands.initial_state(), &write)
        else {
            return self.replay_call(commands).map(Some);
        };
        if let Some(value) = refused.into_inner() {
            return Err(value);
        }
        // A model that has an `init` writes a test that starts from its simplest state.
        let mut sorter = Sorter::of(commands);
        if Self::starts_as_usual(commands, &mut sorter) == Some(false) {
            return Err(Unwritable(sorter.initial_text()));
        }
        // The model's own text has no branches, and without them a race would pass.
        let is_sequential = commands.branches().iter().all(|&branch| branch == 0);
        Ok(is_sequential.then(|| format!("{check}.{};", self.call())))
    }

    /// Whether the sequence starts from the model's default state. `None` if there is none.
    fn starts_as_usual<C: Model>(
        commands: &Commands<C>,
        sorter: &mut Sorter<'_, C>,
    ) -> Option<bool> {
        let usual = default_initial_state::<C>()?;
        // States with the same contents may still differ in the order of a set.
        let [usual, actual] = [&usual, commands.initial_state()].map(|state| format!("{state:?}"));
        Some(sorter.state(&usual, 0) == sorter.state(&actual, 0))
    }

    /// The call that makes the check, with the initial state unless that is the usual one.
    fn check<C: Model>(&self, commands: &Commands<C>, sorter: &mut Sorter<'_, C>) -> RustSource {
        let (model, initial) = (short_name::<C>(), commands.initial_state());
        let text = format!("{initial:?}");
        let node = sorter.state(&text, 0);
        let state = rust_source::state(initial, &node, Declared::model::<C>());
        // Text that cannot be written as Rust may hide a difference.
        let is_trusted = state.is_ok() || !self.start_may_differ;
        if is_trusted && Self::starts_as_usual(commands, sorter) == Some(true) {
            return Ok(format!("Check::<{model}>::new()"));
        }
        let state = state?;
        Ok(format!(
            "Check::<{model}>::with(Generator::new().starting_from({state}))"
        ))
    }

    fn replay_call<C: Model>(&self, commands: &Commands<C>) -> RustSource {
        let mut sorter = Sorter::of(commands);
        let check = self.check(commands, &mut sorter)?;
        let mut written = Vec::new();
        for command in commands.as_slice() {
            let text = format!("{command:?}");
            let node = sorter.command(&text);
            written.push(rust_source::command(&AnyCommand::of(command), &node)?);
        }
        Ok(self.lay_out(&check, &written, Parts::of(commands)))
    }

    /// The test that replays the `written` commands.
    fn lay_out(
        &self,
        check: &str,
        written: &[String],
        Parts { parallel, branches }: Parts,
    ) -> String {
        let call = self.call();
        if !branches.is_empty() {
            let list = |indexes: Vec<usize>| {
                let own = indexes.iter().map(|&at| written[at].as_str());
                format!("[{}]", Vec::from_iter(own).join(", "))
            };
            let branches = Vec::from_iter(branches.into_iter().map(list)).join(", vec!");
            let parts = [
                list((0..parallel.start).collect()),
                format!("[vec!{branches}]"),
                list((parallel.end..written.len()).collect()),
            ];
            let parts = parts.map(|part| format!("\n    {part},")).concat();
            return format!("{check}.replay_concurrent({parts}\n).{call};");
        }

        let is_packed = written.len() > MAX_UNPACKED;
        let mut lines: Vec<String> = Vec::new();
        for command in written {
            let has_room =
                |line: &&mut String| is_packed && line.len() + command.len() < LINE_WIDTH;
            match lines.last_mut().filter(has_room) {
                Some(line) => *line += &format!(" {command},"),
                None => lines.push(format!("\n    {command},")),
            }
        }
        format!("{check}.replay([{}\n]).{call};", lines.concat())
    }
}
