//! Runs a default check, and counts what it asks of the system.

use std::cell::RefCell;

use fugato::{Check, FailureKind, Model, Step, System, Verdict};

/// A bug that a check found.
pub struct Find {
    /// The commands that ran, up to and including the first that failed.
    pub commands: usize,
    /// The length of the shrunk sequence.
    pub length: usize,
    /// The runs after the first failure, with those that confirm it.
    pub shrink_runs: usize,
    pub report: String,
}

/// `None` if the check passes.
pub fn check<C: Model, S: System<C> + Default>(name: &str, seed: u64) -> Option<Find> {
    let runs = RefCell::new(Vec::new());
    let check = Check::<C>::new().name(name).seed(seed);
    let result = check.try_sequential(|_| Counted {
        system: S::default(),
        run: Run::default(),
        runs: &runs,
    });
    let failure = result.err()?;
    assert_eq!(failure.kind(), FailureKind::Bug, "{failure}");
    let runs = runs.into_inner();
    let passed = runs.iter().take_while(|run| run.passed).count();
    let (search, shrinking) = runs.split_at(passed + 1);
    Some(Find {
        commands: search.iter().map(|run| run.commands).sum(),
        length: failure.len(),
        shrink_runs: shrinking.len(),
        report: failure.to_string(),
    })
}

#[derive(Clone, Copy, Default)]
struct Run {
    commands: usize,
    passed: bool,
}

struct Counted<'a, S> {
    system: S,
    run: Run,
    runs: &'a RefCell<Vec<Run>>,
}

impl<C: Model, S: System<C>> System<C> for Counted<'_, S> {
    type Output = S::Output;

    fn apply(&mut self, command: &C) -> Verdict<S::Output> {
        self.run.commands += 1;
        self.system.apply(command)
    }

    fn postcondition(step: &Step<C>, output: &S::Output) -> Verdict {
        S::postcondition(step, output)
    }

    fn invariant(&self, state: &C::State) -> Verdict {
        self.system.invariant(state)
    }

    fn finish(&mut self, state: &C::State) -> Verdict {
        self.system.finish(state)?;
        self.run.passed = true;
        Ok(())
    }

    fn tear_down(&mut self) -> Verdict {
        self.runs.borrow_mut().push(self.run);
        self.system.tear_down()
    }
}
