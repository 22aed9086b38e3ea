//! The one loop of every check, and the choice of the process that runs its cases.

use std::time::{Duration, Instant};

use super::cases::Checkpoint;
use super::environment;
use super::fork::{self, Executor, Remote, Role};
use super::in_flight::InFlight;
use super::method::Method;
use super::runner::{BlockingRunner, RunBlocking, Runner};
use super::session::Session;
use super::stray_panics::{FIRST_WAIT, StrayPanics};
use crate::execute::block_on;
use crate::{Check, Failure, FailureKind, Model, Summary};

/// A check waits for late panics of its last cases for at most one part in this many of its time.
const WAIT_SHARE: u32 = 8;
/// With only written cases it waits once for each of their repetitions, up to this often.
const MAX_WAITS: u64 = 128;

pub(super) async fn drive<C: Model, R: Runner<C>>(
    check: &Check<C>,
    method: Method,
    runner: &mut R,
) -> Result<Summary, Failure<C>> {
    let mut session = Session::start(check, method)?;
    let id = session.new_id();
    let role = fork::role(id);
    let wants_fork = session.options().fork;
    let (mut remote, mut in_flight) = (None, None);
    match role {
        Role::Serve => fork::serve(&mut session, Executor::local(runner)).await,
        Role::Replay(journal) => {
            session.cases.resume_from(journal.start);
            remote = Some(Remote::replaying(journal));
        }
        Role::RunInPlace => {}
        Role::Parent if wants_fork == Some(true) => remote = Some(Remote::new(id, &session)),
        Role::Parent if wants_fork == Some(false) => {}
        Role::Parent => in_flight = InFlight::claim(&session.name, id),
    }

    // The last run of this check never ended, so a child process looks for the reason.
    if let Some((seed, offset)) = in_flight.as_ref().and_then(|it| it.left_over) {
        if session.options().seed.is_none() {
            let start = Checkpoint {
                seed,
                offset,
                ..session.cases.start
            };
            session.cases.resume_from(start);
        }
        let mut remote = Remote::new(id, &session);
        let result = run_session::<C, R>(session, Executor::Remote(&mut remote)).await;
        let is_finding =
            |failure: &Failure<C>| matches!(failure.kind(), FailureKind::Bug | FailureKind::Flaky);
        if result.as_ref().is_err_and(is_finding) {
            if let Some(in_flight) = in_flight.filter(|_| remote.has_lost_a_child) {
                in_flight.keep();
            }
            remote.publish();
            return result;
        }
        // The test may count on what its closures do in this process.
        session = Session::start(check, method)?;
    }

    session.in_flight = in_flight;
    let executor = match &mut remote {
        Some(remote) => Executor::Remote(remote),
        None => Executor::local(runner),
    };
    let result = run_session(session, executor).await;
    remote.into_iter().for_each(Remote::publish);
    result
}

/// [`drive`] for a check that blocks, with the parts of a [`BlockingRunner`].
pub(super) fn drive_blocking<C: Model>(
    check: &Check<C>,
    method: Method,
    run: &mut RunBlocking<'_, C>,
    mistook_slow_for_hung: &dyn Fn() -> bool,
) -> Result<Summary, Failure<C>> {
    block_on(drive(
        check,
        method,
        &mut BlockingRunner(run, mistook_slow_for_hung),
    ))
}

/// Runs cases until one fails or there have been enough, and then shrinks.
async fn run_session<C: Model, R: Runner<C>>(
    mut session: Session<'_, C>,
    mut executor: Executor<'_, R>,
) -> Result<Summary, Failure<C>> {
    let (mut strays, started) = (StrayPanics::default(), Instant::now());
    let watches_panics = !session.options().allows_panics;
    while !session.has_failed() {
        if let Executor::Local(runner, _) = &mut executor {
            runner.run_ahead(&mut session);
            if session.has_failed() {
                break;
            }
        }
        if !watches_panics {
            strays.wait_for_other_checks().await;
        }
        let case = session.next();
        let is_last = case.is_none();
        if let Some(case) = case {
            let budget = case.source.retry_budget();
            let run_result = executor.run(&mut session, &case, budget).await;
            session.record(case, run_result);
        }
        if watches_panics && !session.has_failed() {
            let wait = match is_last {
                true if session.cases.latest_id().is_some() => {
                    FIRST_WAIT.min(started.elapsed() / WAIT_SHARE)
                }
                true => FIRST_WAIT * session.options().repetitions.clamp(1, MAX_WAITS) as u32,
                false => Duration::ZERO,
            };
            for panic in executor.stray_panics(wait).await {
                Box::pin(strays.investigate(panic, &mut session, &mut executor)).await;
            }
        }
        if is_last {
            break;
        }
    }

    while let Some(case) = session.next_to_shrink() {
        let run_result = strays.run(&case, &mut session, &mut executor).await;
        session.record(case, run_result);
    }
    match &executor {
        Executor::Local(runner, _) => {
            session.reports_first_failure = runner.mistook_slow_for_hung()
        }
        Executor::Remote(remote) => session.note_fork(remote.has_lost_a_child, remote.error()),
    }
    session.finish()
}

/// The summary of a check that passed, or else a panic with the report.
#[track_caller]
pub(super) fn passed<C: Model>(result: Result<Summary, Failure<C>>) -> Summary {
    match result {
        Ok(summary) => summary,
        Err(failure) if environment::wants_colour() => panic!("{failure:#}"),
        Err(failure) => panic!("{failure}"),
    }
}
