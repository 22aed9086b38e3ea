//! The concurrent ways of running a check.

use std::cell::RefCell;
use std::path::Path;

use crate::check::driver::{drive_blocking, passed};
use crate::check::method::Method;
use crate::check::run_result::RunResult;
use crate::check::runner::RunRequest;
use crate::concurrent::{Repeat, Threads, race};

use crate::{Check, Concurrent, Failure, Model, Summary};

impl<C: Model<State: Send + Sync> + Send + Sync> Check<C> {
    /// Sets how many branches a concurrent case has, from 2 to 8. Default: 2.
    pub fn branches(mut self, branches: usize) -> Self {
        self.options.branches = branches;
        self
    }

    /// Sets the most commands in one branch, from 1 to 16. Default: 3.
    pub fn branch_length(mut self, commands: usize) -> Self {
        self.options.branch_length = commands;
        self
    }

    /// Saves a failure's [timeline](Failure::timeline_html), if it has one, to the HTML
    /// file at `path`, and says so in the report. Default: none is saved.
    pub fn timeline(mut self, path: impl AsRef<Path>) -> Self {
        self.options.timeline = Some(path.as_ref().to_owned());
        self
    }

    /// [`replay`](Self::replay) for a concurrent case.
    pub fn replay_concurrent(
        mut self,
        prefix: impl IntoIterator<Item = C>,
        branches: impl IntoIterator<Item = Vec<C>>,
        suffix: impl IntoIterator<Item = C>,
    ) -> Self {
        let mut steps = Vec::from_iter(prefix.into_iter().map(|command| (command, 0)));
        for (index, branch) in branches.into_iter().enumerate() {
            let number = u8::try_from(index + 1).unwrap_or(u8::MAX);
            steps.extend(branch.into_iter().map(|command| (command, number)));
        }
        steps.extend(suffix.into_iter().map(|command| (command, 0)));
        self.replay = Some(steps.into_iter().unzip());
        self
    }

    /// Checks that the system's calls are atomic. Each case is a prefix, branches
    /// that run in parallel and a suffix, repeated on new systems from `set_up`.
    ///
    /// A case counts only if calls really overlapped. A call that outlasts the
    /// [`timeout`](Self::timeout), 10 s by default, is a failure;
    /// its threads are left behind.
    ///
    /// # Panics
    ///
    /// With the report, if the check fails.
    #[track_caller]
    pub fn concurrent<S: Concurrent<C>>(&self, set_up: impl FnMut(&C::State) -> S) -> Summary {
        passed(self.try_concurrent(set_up))
    }

    /// [`concurrent`](Self::concurrent), returning the failure.
    ///
    /// # Errors
    ///
    /// If the check fails.
    pub fn try_concurrent<S: Concurrent<C>>(
        &self,
        mut set_up: impl FnMut(&C::State) -> S,
    ) -> Result<Summary, Failure<C>> {
        let threads = RefCell::new(Threads::new(self.options.timeout));
        let mut run = |request: RunRequest<'_, C>| {
            run_case(&request, self.options.cover_all, &mut |plan, budget| {
                (threads.borrow_mut()).repeat(plan, budget, request.heartbeat, &mut set_up)
            })
        };
        let method = Method::concurrent::<S>("concurrent(set_up)");
        drive_blocking(self, method, &mut run, &|| {
            threads.borrow().mistook_slow_for_hung()
        })
    }

    /// [`concurrent`](Self::concurrent) under shuttle's scheduler, where a seed
    /// repeats a race exactly. Needs the feature `shuttle`, and a system built on
    /// `shuttle::sync`.
    ///
    /// # Panics
    ///
    /// With the report, if the check fails.
    #[cfg(feature = "shuttle")]
    #[track_caller]
    pub fn shuttle<S: Concurrent<C>>(
        &self,
        set_up: impl Fn(&C::State) -> S + Send + Sync + 'static,
    ) -> Summary {
        passed(self.try_shuttle(set_up))
    }

    /// [`shuttle`](Self::shuttle), returning the failure.
    ///
    /// # Errors
    ///
    /// If the check fails.
    #[cfg(feature = "shuttle")]
    pub fn try_shuttle<S: Concurrent<C>>(
        &self,
        set_up: impl Fn(&C::State) -> S + Send + Sync + 'static,
    ) -> Result<Summary, Failure<C>> {
        use crate::concurrent::{EndStates, shuttle};
        let (set_up, mut end_states) = (std::sync::Arc::new(set_up), EndStates::default());
        let mut run = |request: RunRequest<'_, C>| {
            let (seed, heartbeat) = (request.seed, request.heartbeat);
            run_case(&request, self.options.cover_all, &mut |plan, budget| {
                shuttle::repeat(plan, budget, seed, heartbeat, &mut end_states, &set_up)
            })
        };
        let method = Method::concurrent::<S>("shuttle(set_up)");
        drive_blocking(self, method, &mut run, &|| false)
    }
}

/// Runs a case. If it `counts_overlaps`, it also finds out which commands overlapped one
/// that changes the state.
fn run_case<C: Model>(
    request: &RunRequest<'_, C>,
    counts_overlaps: bool,
    repeat: Repeat<'_, C>,
) -> RunResult {
    let (repeated, plan) = race(request.commands, request.budget, repeat);
    let plan = plan.filter(|_| counts_overlaps);
    let changers = plan.map_or(Vec::new(), |plan| plan.interleavings.changers());
    let contended = repeated
        .pairs
        .iter()
        .filter(|(_, other)| changers.contains(other));
    RunResult {
        contended: contended.map(|(index, _)| *index).collect(),
        overlaps: repeated.overlaps,
        outcome: repeated.outcome,
    }
}
