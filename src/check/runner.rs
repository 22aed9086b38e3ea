//! The ways of running one case, behind one interface.

use super::session::Session;
use crate::concurrent::Zeal;
use crate::evidence::Evidence;
use crate::execute::{States, execute};
use crate::pause::yield_now;
use crate::search::Outcome;
use crate::watchdog::Pulse;
use crate::{AsyncSystem, Commands, Fault, Model};

/// A case to run, and how.
pub(super) struct Request<'a, C: Model> {
    pub commands: &'a Commands<C>,
    pub zeal: Zeal,
    /// A seed that belongs to the case, or to the one that it was shrunk from.
    #[cfg_attr(not(feature = "shuttle"), expect(dead_code))]
    pub seed: u64,
    pub pulse: &'a Pulse,
}

/// What running a case came to.
pub(crate) struct Ran {
    pub outcome: Outcome<Evidence>,
    /// The runs in which calls of different branches overlapped.
    pub overlaps: u64,
    /// The index of each command that overlapped one that changes the state.
    pub contended: Vec<usize>,
}

impl From<Outcome<Evidence>> for Ran {
    fn from(outcome: Outcome<Evidence>) -> Self {
        Self {
            outcome,
            overlaps: 0,
            contended: Vec::new(),
        }
    }
}

/// A panic that no check caught, on a thread that may be the system's.
pub(super) struct StrayPanic {
    pub fault: Fault,
    /// Then it came from a task, and no other test can have caused it.
    pub is_on_own_thread: bool,
}

pub(super) trait Runner<C: Model> {
    async fn run(&mut self, request: Request<'_, C>) -> Ran;

    /// Runs generated cases on other threads, if it has any, and counts those that pass.
    #[allow(unused_variables, reason = "the name documents the default")]
    fn run_ahead(&mut self, session: &mut Session<'_, C>) {}

    /// Whether shrinking took a run for stuck that was only slow.
    fn was_hasty(&self) -> bool {
        false
    }
}

/// A runner that blocks. As a trait object, it lets the checks of one model share their code.
pub(super) type Run<'a, C> = dyn FnMut(Request<'_, C>) -> Ran + 'a;

impl<C: Model> Runner<C> for Run<'_, C> {
    async fn run(&mut self, request: Request<'_, C>) -> Ran {
        self(request)
    }
}

/// Runs each case on a new async system.
pub(super) struct Awaiting<C: Model, F> {
    pub set_up: F,
    pub states: States<C>,
}

impl<C: Model, S: AsyncSystem<C>, F: AsyncFnMut(&C::State) -> S> Runner<C> for Awaiting<C, F> {
    async fn run(&mut self, request: Request<'_, C>) -> Ran {
        let system = async { (self.set_up)(request.commands.initial_state()).await };
        let outcome = execute(request.commands, system, &mut self.states, request.pulse).await;
        // If the system never waits, the tasks that it spawned have yet to run.
        yield_now().await;
        outcome.into()
    }
}
