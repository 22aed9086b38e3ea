//! Runs a session's cases in this process or in a child.

use std::thread;
use std::time::Duration;

use super::remote::Remote;
use crate::Model;
use crate::check::case::Case;
use crate::check::invocation::is_test_thread;
use crate::check::run_result::{RunResult, StrayPanic};
use crate::check::runner::{RunRequest, Runner};
use crate::check::session::Session;
use crate::concurrent::RetryBudget;
use crate::execute::{LogReader, pause};

pub(in crate::check) enum Executor<'a, R> {
    Local(&'a mut R, LogReader),
    Remote(&'a mut Remote),
}

impl<'a, R> Executor<'a, R> {
    pub fn local(runner: &'a mut R) -> Self {
        Self::Local(runner, LogReader::from_now())
    }

    pub async fn run<C: Model>(
        &mut self,
        session: &mut Session<'_, C>,
        case: &Case<C>,
        budget: RetryBudget,
    ) -> RunResult
    where
        R: Runner<C>,
    {
        match self {
            Self::Local(runner, _) => {
                let request = RunRequest {
                    commands: &case.commands,
                    budget,
                    seed: case.source.id().map_or(0, |id| id.sequence_seed()),
                    heartbeat: &session.heartbeat,
                };
                runner.run(request).await
            }
            Self::Remote(remote) => remote.run(case, budget, session.is_trying_candidates()),
        }
    }

    /// Waits, and returns the panics since the last call that the system may have caused.
    pub async fn stray_panics(&mut self, wait: Duration) -> Vec<StrayPanic> {
        let log = match self {
            Self::Local(_, log) => log,
            Self::Remote(remote) => return remote.stray_panics(wait),
        };
        pause(wait).await;
        let mut panics = Vec::new();
        for (thread, fault) in log.read() {
            let is_on_own_thread = thread.id() == thread::current().id();
            let is_of_other_test = !is_on_own_thread && thread.name().is_some_and(is_test_thread);
            // A poisoned lock only follows from another panic, perhaps one that a check caught.
            if !is_of_other_test && !fault.is_poisoning() {
                panics.push(StrayPanic {
                    fault,
                    is_on_own_thread,
                });
            }
        }
        panics
    }
}
