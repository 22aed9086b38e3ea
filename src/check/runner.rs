//! The ways of running one case, behind one interface.

use super::run_result::RunResult;
use super::session::Session;
use crate::concurrent::RetryBudget;
use crate::execute::Heartbeat;
use crate::{Commands, Model};

/// A case to run, and how.
pub(super) struct RunRequest<'a, C: Model> {
    pub commands: &'a Commands<C>,
    pub budget: RetryBudget,
    /// A seed that belongs to the case, or to the one that it was shrunk from.
    #[cfg_attr(not(feature = "shuttle"), expect(dead_code))]
    pub seed: u64,
    pub heartbeat: &'a Heartbeat,
}

pub(super) trait Runner<C: Model> {
    async fn run(&mut self, request: RunRequest<'_, C>) -> RunResult;

    /// Runs generated cases on other threads, if it has any, and counts those that pass.
    #[allow(unused_variables, reason = "the name documents the default")]
    fn run_ahead(&mut self, session: &mut Session<'_, C>) {}

    /// Whether shrinking mistook a slow run for one that hangs.
    fn mistook_slow_for_hung(&self) -> bool {
        false
    }
}

pub(super) type RunBlocking<'a, C> = dyn FnMut(RunRequest<'_, C>) -> RunResult + 'a;

/// A runner that blocks: its `run` and its `mistook_slow_for_hung`. As trait objects, they let the
/// checks of one model share their code.
pub(super) struct BlockingRunner<'a, C: Model>(
    pub &'a mut RunBlocking<'a, C>,
    pub &'a dyn Fn() -> bool,
);

impl<C: Model> Runner<C> for BlockingRunner<'_, C> {
    async fn run(&mut self, request: RunRequest<'_, C>) -> RunResult {
        self.0(request)
    }

    fn mistook_slow_for_hung(&self) -> bool {
        self.1()
    }
}
