//! Variables that stay in an engine between scripts.
//!
//! Other runs copy their objects in and out, so a walk whose data grows would take
//! quadratic time. Here a script changes them in place, and a copy is made only on demand.

use std::cell::{OnceCell, RefCell};

use super::engine::{Input, Output};
use super::runner::Runner;
use super::{HEAP, LUCK, ScriptId, Scripts, Value, Variables};

/// A checkpoint is due after one action for this many bytes in the last one. Checkpoints
/// then take a fixed share of the time, however large the data grows.
const BYTES_PER_ACTION: usize = 16;

pub(crate) struct Resident<'s> {
    scripts: &'s Scripts,
    /// `None` while no engine holds the variables, as after a failure.
    runner: RefCell<Option<Runner>>,
    /// The variables at the last checkpoint.
    checkpoint: Variables,
    /// The actions since then, each with its seed. Running them again undoes a failed step.
    journal: Vec<(ScriptId, u32)>,
    /// The length of the journal at which the next checkpoint is due.
    due: usize,
    copy: OnceCell<Result<Variables, String>>,
}

impl<'s> Resident<'s> {
    pub fn new(scripts: &'s Scripts, variables: Variables) -> Self {
        Self {
            scripts,
            runner: RefCell::new(None),
            due: variables.text_size() / BYTES_PER_ACTION,
            checkpoint: variables,
            journal: Vec::new(),
            copy: OnceCell::new(),
        }
    }

    /// Runs a task on the engine. If it fails, the engine may be in any state, and is dropped.
    fn with<T>(&self, task: impl FnOnce(&mut Runner) -> Result<T, String>) -> Result<T, String> {
        let mut runner = self.runner.take().map_or_else(|| self.restore(), Ok)?;
        let result = task(&mut runner)?;
        self.runner.replace(Some(runner));
        Ok(result)
    }

    fn restore(&self) -> Result<Runner, String> {
        let keys = self.scripts.keys().by_slot.split_at(LUCK + 1).1.to_vec();
        let values = (LUCK + 1..).take(keys.len());
        let values = values.map(|slot| self.checkpoint.get(slot).clone());
        let (values, heap) = (values.collect(), self.checkpoint.get(HEAP).clone());
        let mut runner = Runner::default();
        runner.delegate(Box::new(move |engine| engine.load(keys, values, &heap)))?;
        for &(id, seed) in &self.journal {
            runner.run(id, &self.scripts[id], Some(Input::resident(seed)))?;
        }
        Ok(runner)
    }

    /// Runs a script in place, with `Math.random` seeded by `luck`.
    fn run(&self, id: ScriptId, luck: &Variables) -> Result<Output, String> {
        let input = Input::resident(luck.seed(id));
        self.with(|runner| runner.run(id, &self.scripts[id], Some(input)))
    }

    /// The value of a guard, and what it prints. Only the seed is taken from `luck`.
    pub fn test(&self, id: ScriptId, luck: &Variables) -> Result<(bool, String), String> {
        if self.scripts.only_reads(id)
            && let Output::Test(value, printed) = self.run(id, luck)?
        {
            return Ok((value.truth()?, printed));
        }
        // What a guard changes must be dropped.
        let copy = self.copy(luck)?;
        Ok((
            self.scripts.test(id, &copy)?,
            self.scripts.printed(id, &copy),
        ))
    }

    /// Runs an action, and gives what it prints. Only the seed is taken from `luck`.
    pub fn act(&mut self, id: ScriptId, luck: &Variables) -> Result<String, String> {
        if let Some(Err(cause)) = self.copy.get() {
            return Err(cause.clone());
        }
        let mut output = self.run(id, luck)?;
        self.journal.push((id, luck.seed(id)));
        self.copy.take();
        Ok(output.take_printed())
    }

    /// Takes back the latest actions.
    pub fn undo(&mut self, actions: usize) {
        self.journal.truncate(self.journal.len() - actions);
        self.runner.take();
        self.copy.take();
    }

    /// Makes a checkpoint if one is due, which also enforces the limits on variables.
    pub fn check(&mut self) -> Result<(), String> {
        if self.journal.len() > self.due {
            self.checkpoint = self.copy(&Variables::default())?;
            self.due = self.checkpoint.text_size() / BYTES_PER_ACTION;
            self.journal.clear();
        }
        Ok(())
    }

    /// The variables as they are now, with the seed of `luck`.
    pub fn copy(&self, luck: &Variables) -> Result<Variables, String> {
        let save = || {
            let output = self.with(|runner| runner.delegate(Box::new(|engine| engine.save())))?;
            let mut variables = Variables::default();
            if let Output::Action { heap, others, .. } = output {
                for (key, value) in others {
                    variables.set(self.scripts.slot(key), value);
                }
                variables.set(HEAP, Value::heap(heap.unwrap_or_default()));
            }
            Ok(variables)
        };
        let mut variables = self.copy.get_or_init(save).clone()?;
        variables.set(LUCK, luck.get(LUCK).clone());
        Ok(variables)
    }
}
