//! Variables that stay in an engine between scripts.
//!
//! Other runs copy their objects in and out, so a walk whose data grows would take
//! quadratic time. Here a script changes them in place, and a copy is made only on demand.

use std::cell::{OnceCell, RefCell};

use super::engine::{Input, Outcome, Output};
use super::scripts::Scripts;
use super::source::ScriptId;
use super::supervisor::Supervisor;
use super::value::{FIRST_NAMED, HEAP, RANDOM, Value, Variables};

/// A checkpoint is due after one action for this many bytes in the last one. Checkpoints
/// then take a fixed share of the time, however large the data grows.
const BYTES_PER_ACTION: usize = 16;

pub(crate) struct Resident<'s> {
    scripts: &'s Scripts,
    /// `None` while no engine holds the variables, as after a failure.
    supervisor: RefCell<Option<Supervisor>>,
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
            supervisor: RefCell::new(None),
            due: variables.text_size() / BYTES_PER_ACTION,
            checkpoint: variables,
            journal: Vec::new(),
            copy: OnceCell::new(),
        }
    }

    /// Runs a task on the engine. If it fails, the engine may be in any state, and is dropped.
    fn with(&self, task: impl FnOnce(&mut Supervisor) -> Outcome) -> Outcome {
        let mut supervisor = self.supervisor.take().map_or_else(|| self.restore(), Ok)?;
        let result = task(&mut supervisor)?;
        self.supervisor.replace(Some(supervisor));
        Ok(result)
    }

    fn restore(&self) -> Result<Supervisor, String> {
        let names = self.scripts.symbols.names();
        let values = (FIRST_NAMED..).take(names.len());
        let values = values.map(|slot| self.checkpoint.get(slot).clone());
        let (values, heap) = (
            Vec::from_iter(values),
            self.checkpoint.get(HEAP).heap_text(),
        );
        let mut supervisor = Supervisor::default();
        supervisor.delegate(Box::new(move |engine| engine.load(names, &values, &heap)))?;
        for &(id, seed) in &self.journal {
            self.run(&mut supervisor, id, seed)?;
        }
        Ok(supervisor)
    }

    /// Runs a script in place, with this seed for `Math.random`.
    fn run(&self, supervisor: &mut Supervisor, id: ScriptId, seed: u32) -> Outcome {
        let input = Input {
            seed,
            is_resident: true,
            ..Input::default()
        };
        supervisor.run(id, &self.scripts[id], Some(input))
    }

    /// The value of a guard, and what it prints. Only the seed is taken from `random`.
    pub fn test(&self, id: ScriptId, random: &Variables) -> Result<(bool, String), String> {
        if self.scripts.only_reads(id)
            && let (Output::Guard(value), printed) =
                self.with(|it| self.run(it, id, random.seed(id)))?
        {
            return Ok((value.truth()?, printed));
        }
        // What a guard changes must be dropped.
        let copy = self.copy(random)?;
        let is_true = self.scripts.test(id, &copy)?;
        Ok((is_true, self.scripts.printed(id, &copy)))
    }

    /// Runs an action, and gives what it prints. Only the seed is taken from `random`.
    pub fn act(&mut self, id: ScriptId, random: &Variables) -> Result<String, String> {
        if let Some(Err(cause)) = self.copy.get() {
            return Err(cause.clone());
        }
        let seed = random.seed(id);
        let (_, printed) = self.with(|it| self.run(it, id, seed))?;
        self.journal.push((id, seed));
        self.copy.take();
        Ok(printed)
    }

    /// Takes back the latest actions.
    pub fn undo(&mut self, actions: usize) {
        self.journal.truncate(self.journal.len() - actions);
        self.supervisor.take();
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

    /// The variables as they are now, with the seed of `random`.
    pub fn copy(&self, random: &Variables) -> Result<Variables, String> {
        let save = || {
            let (output, _) = self.with(|it| it.delegate(Box::new(|engine| engine.save())))?;
            let mut variables = Variables::default();
            if let Output::Action { heap, others, .. } = output {
                for (name, value) in others {
                    variables.set(self.scripts.symbols.slot(name), value);
                }
                variables.set(HEAP, Value::heap(heap.unwrap_or_default()));
            }
            Ok(variables)
        };
        let mut variables = self.copy.get_or_init(save).clone()?;
        variables.set(RANDOM, random.get(RANDOM).clone());
        Ok(variables)
    }
}
