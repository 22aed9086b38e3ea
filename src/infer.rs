//! Models inferred from logs, and tests from them. Needs the feature `infer`.

pub use fugato_infer::*;

use crate::{Fault, Step, System, Verdict};

/// A system that shows its state, so that the model's data invariants judge it too.
#[derive(Debug)]
pub struct Observed<S, F> {
    system: S,
    observe: F,
    latest: State,
}

impl<S, F: FnMut(&S) -> State> Observed<S, F> {
    /// After each event of `system`, checks what `observe` gives against the event's
    /// constraints. Those about a variable that it leaves out are not checked, but a state
    /// whose variables are all unknown to the model is a failure.
    pub fn new(system: S, mut observe: F) -> Self {
        let latest = observe(&system);
        Self {
            system,
            observe,
            latest,
        }
    }
}

impl<S: System<Event>, F: FnMut(&S) -> State> System<Event> for Observed<S, F> {
    type Output = S::Output;

    fn apply(&mut self, event: &Event) -> Verdict<S::Output> {
        let output = self.system.apply(event)?;
        let shown = (self.observe)(&self.system);
        let before = std::mem::replace(&mut self.latest, shown);
        event
            .check(Some(&before), &self.latest)
            .map_err(Fault::new)?;
        Ok(output)
    }

    fn postcondition(step: &Step<'_, Event>, output: &S::Output) -> Verdict {
        S::postcondition(step, output)
    }

    fn invariant(&self, stage: &Stage) -> Verdict {
        self.system.invariant(stage)
    }

    fn finish(&mut self, stage: &Stage) -> Verdict {
        self.system.finish(stage)
    }

    fn tear_down(&mut self) -> Verdict {
        self.system.tear_down()
    }
}
