//! Checks that run one command at a time, on the test's own thread.

use crate::check::driver::{drive, drive_blocking, passed};
use crate::check::method::Method;
use crate::check::run_result::RunResult;
use crate::check::runner::{RunRequest, Runner};
use crate::execute::{ReusedStates, execute, execute_blocking, test_property, yield_now};
use crate::{AsyncSystem, Check, Commands, Conclusion, Failure, Model, Summary, System};

impl<C: Model> Check<C> {
    /// Runs each case on a new system from `set_up`, which is given the model's
    /// initial state.
    ///
    /// # Panics
    ///
    /// With the report, if the check fails.
    #[track_caller]
    pub fn sequential<S: System<C>>(&self, set_up: impl FnMut(&C::State) -> S) -> Summary {
        passed(self.try_sequential(set_up))
    }

    /// [`sequential`](Self::sequential), returning the failure.
    ///
    /// # Errors
    ///
    /// If the check fails.
    pub fn try_sequential<S: System<C>>(
        &self,
        mut set_up: impl FnMut(&C::State) -> S,
    ) -> Result<Summary, Failure<C>> {
        let mut states = None;
        let method = Method::sequential::<S>("sequential(set_up)");
        let mut run = |it: RunRequest<'_, C>| {
            execute_blocking(it.commands, &mut set_up, &mut states, it.heartbeat).into()
        };
        drive_blocking(self, method, &mut run, &|| false)
    }

    /// [`sequential`](Self::sequential) for an [`AsyncSystem`], on whichever
    /// runtime awaits it. Write `set_up` as `async |state| ..`.
    ///
    /// # Panics
    ///
    /// With the report, if the check fails.
    pub async fn sequential_async<S: AsyncSystem<C>>(
        &self,
        set_up: impl AsyncFnMut(&C::State) -> S,
    ) -> Summary {
        passed(self.try_sequential_async(set_up).await)
    }

    /// [`sequential_async`](Self::sequential_async), returning the failure.
    ///
    /// # Errors
    ///
    /// If the check fails.
    pub async fn try_sequential_async<S: AsyncSystem<C>>(
        &self,
        set_up: impl AsyncFnMut(&C::State) -> S,
    ) -> Result<Summary, Failure<C>> {
        let method = Method::sequential::<S>("sequential_async(set_up).await");
        let states = None;
        drive(self, method, &mut AsyncRunner { set_up, states }).await
    }

    /// Gives each case to `property`, which runs it in its own way and returns
    /// `()`, a `bool` or a [`Verdict`](crate::Verdict), or panics.
    ///
    /// # Panics
    ///
    /// With the report, if the check fails.
    #[track_caller]
    pub fn property<R: Conclusion>(&self, property: impl FnMut(&Commands<C>) -> R) -> Summary {
        passed(self.try_property(property))
    }

    /// [`property`](Self::property), returning the failure.
    ///
    /// # Errors
    ///
    /// If the check fails.
    pub fn try_property<R: Conclusion>(
        &self,
        mut property: impl FnMut(&Commands<C>) -> R,
    ) -> Result<Summary, Failure<C>> {
        let method = Method::sequential::<()>("property(property)");
        let mut run =
            |it: RunRequest<'_, C>| test_property(it.commands, &mut property, it.heartbeat).into();
        drive_blocking(self, method, &mut run, &|| false)
    }
}

/// Runs each case on a new async system.
struct AsyncRunner<C: Model, F> {
    set_up: F,
    states: ReusedStates<C>,
}

impl<C: Model, S: AsyncSystem<C>, F: AsyncFnMut(&C::State) -> S> Runner<C> for AsyncRunner<C, F> {
    async fn run(&mut self, request: RunRequest<'_, C>) -> RunResult {
        let commands = request.commands;
        let system = async { (self.set_up)(commands.initial_state()).await };
        let outcome = execute(commands, system, &mut self.states, request.heartbeat).await;
        // If the system never waits, the tasks that it spawned have yet to run.
        yield_now().await;
        outcome.into()
    }
}
