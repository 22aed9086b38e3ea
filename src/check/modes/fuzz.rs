//! The body of a fuzz target.

use crate::execute::{Heartbeat, Outcome, execute_blocking};
use crate::{Check, Commands, Failure, FailureKind, Model, System};

/// Runs a fuzzer's sequence once, on a system from `set_up`, and shrinks it if it fails.
/// An inconclusive sequence passes.
///
/// Unlike a [`Check`], it starts no thread and reads no file unless there is a failure.
///
/// # Panics
///
/// With the shrunk report, if a check fails or the system panics. A failure that does
/// not repeat is reported as it first happened.
#[track_caller]
pub fn fuzz<C: Model, S: System<C>>(
    commands: &Commands<C>,
    mut set_up: impl FnMut(&C::State) -> S,
) {
    let evidence = match execute_blocking(commands, &mut set_up, &mut None, &Heartbeat::default()) {
        Outcome::Passed | Outcome::Inconclusive(_) => return,
        Outcome::Failed(evidence) | Outcome::Stopped(evidence) => evidence,
    };
    let check = Check::new().given([commands.clone()]).cases(0).fork(false);
    match check.try_sequential(set_up) {
        Err(failure) if failure.commands().is_some() => panic!("{failure}"),
        _ => panic!(
            "{}",
            Failure::of_one_run(FailureKind::Bug, commands.clone(), evidence)
        ),
    }
}
