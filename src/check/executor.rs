//! Runs a session's cases in this process or in a child.

use std::thread;
use std::time::Duration;

use super::case::Case;
use super::fork::Remote;
use super::invocation::is_test_thread;
use super::runner::{Ran, Request, Runner, StrayPanic};
use super::session::Session;
use crate::Model;
use crate::concurrent::Zeal;
use crate::panics::LogReader;
use crate::pause::pause;

pub(super) enum Executor<'a, R: ?Sized> {
    Local(&'a mut R, LogReader),
    Remote(&'a mut Remote),
}

impl<'a, R: ?Sized> Executor<'a, R> {
    pub fn local(runner: &'a mut R) -> Self {
        Self::Local(runner, LogReader::from_now())
    }

    pub async fn run<C: Model>(
        &mut self,
        session: &mut Session<'_, C>,
        case: &Case<C>,
        zeal: Zeal,
    ) -> Ran
    where
        R: Runner<C>,
    {
        match self {
            Self::Local(runner, _) => {
                let request = Request {
                    commands: &case.commands,
                    zeal,
                    seed: case.source.id().map_or(0, |id| id.sequence_seed()),
                    pulse: session.pulse(),
                };
                runner.run(request).await
            }
            Self::Remote(remote) => remote.run(case, zeal, session.is_trying_candidates()),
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
            // A poisoned lock is the echo of another panic, perhaps of a check's.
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
