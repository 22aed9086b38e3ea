//! Running one given sequence, without a check.

use crate::execute::{Heartbeat, Outcome, block_on, execute};
use crate::system::Blocking;
use crate::{AsyncSystem, Commands, Failure, FailureKind, Model, System};

/// Runs one sequence on `system`, with no search and no shrinking.
///
/// A `quickcheck!` property can return the result as it is. quickcheck then
/// shrinks the sequence, and prints each output and the failed check.
///
/// It sees only the panics that reach it. Telling those of the system's threads and tasks from
/// other tests' takes further runs, which a [`Check`](crate::Check) makes.
///
/// # Errors
///
/// If a check fails, the system panics, or the case is inconclusive. The last has the kind
/// [`Coverage`](FailureKind::Coverage), by which a property can discard the case.
pub fn run<C: Model>(commands: &Commands<C>, system: impl System<C>) -> Result<(), Failure<C>> {
    block_on(run_async(commands, Blocking(system)))
}

/// [`run`] for an [`AsyncSystem`].
///
/// # Errors
///
/// As for [`run`].
pub async fn run_async<C: Model>(
    commands: &Commands<C>,
    system: impl AsyncSystem<C>,
) -> Result<(), Failure<C>> {
    let outcome = execute(commands, async { system }, &mut None, &Heartbeat::default()).await;
    let (kind, evidence) = match outcome {
        Outcome::Passed => return Ok(()),
        Outcome::Inconclusive(evidence) => (FailureKind::Coverage, evidence),
        Outcome::Failed(evidence) | Outcome::Stopped(evidence) => (FailureKind::Bug, evidence),
    };
    Err(Failure::of_one_run(kind, commands.clone(), evidence))
}
