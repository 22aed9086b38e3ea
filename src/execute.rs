//! Runs one sequence on one system.

use std::fmt::Debug;
use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;
use std::time::{Duration, Instant};

use crate::evidence::{Evidence, Stage};
use crate::panics::{catch, catch_async, catch_noting, forget_recent};
use crate::pause::complete;
use crate::report::canonical;
use crate::search::Outcome;
use crate::system::Blocking;
use crate::verdict::Cause;
use crate::watchdog::{InHand, Pulse};
use crate::{
    AsyncSystem, Commands, Conclusion, Failure, FailureKind, Fault, Model, Step, System, Verdict,
};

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
    complete(run_async(commands, Blocking(system)))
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
    let outcome = execute(commands, async { system }, &mut None, &Pulse::default()).await;
    let (kind, evidence) = match outcome {
        Outcome::Passed => return Ok(()),
        Outcome::Inconclusive(evidence) => (FailureKind::Coverage, evidence),
        Outcome::Failed(evidence) | Outcome::Stopped(evidence) => (FailureKind::Bug, evidence),
    };
    Err(Failure::of_one_run(kind, commands.clone(), evidence))
}

/// The model's state before and after a command. They are kept from case to case,
/// because returning a large state's memory each time costs more than copying it.
pub(crate) type States<C> = Option<[<C as Model>::State; 2]>;

/// Sets up a system, runs the commands on it and tears it down.
pub(crate) async fn execute<C: Model, S: AsyncSystem<C>>(
    commands: &Commands<C>,
    set_up: impl Future<Output = S>,
    states: &mut States<C>,
    pulse: &Pulse,
) -> Outcome<Evidence> {
    forget_recent();
    pulse.enter(0, Stage::SetUp);
    let mut swallowed = None;
    let mut system = match catch_async(&mut swallowed, async { Ok(set_up.await) }).await {
        Ok(system) => system,
        Err(fault) => return Outcome::Stopped(Evidence::unrun(Stage::SetUp, fault)),
    };

    let mut outputs = Vec::with_capacity(commands.len());
    let run = drive(&mut system, commands, &mut outputs, states, pulse);
    let verdict = catch_async(&mut swallowed, run).await;
    let mut failure = verdict.err().map(|fault| (pulse.position(), fault));
    if let Some((position, fault)) = &failure {
        // A system that has failed may well hang in its tear-down.
        let evidence = Evidence::new(*position, fault.clone(), Vec::new());
        pulse.status().this_run = Some(InHand {
            position: *position,
            message: evidence.to_string(),
            describe: None,
        });
    }

    // Each is caught apart, since a panic during an unwind would abort.
    pulse.enter(commands.len(), Stage::TearDown);
    let torn_down = catch_async(&mut swallowed, system.tear_down()).await;
    let dropped = catch_noting(&mut swallowed, || drop(system));
    if failure.is_some() {
        pulse.status().this_run = None;
    }
    let late = torn_down.and(dropped).err();
    failure = failure.or(late.map(|fault| (pulse.position(), fault)));
    let swallowed = swallowed.filter(|_| pulse.forbids_panics);
    let swallowed = swallowed.map(|fault| Evidence::in_background(commands, fault));
    failure = failure.or(swallowed.map(|evidence| (evidence.position, evidence.fault)));

    let shown = match failure {
        Some(_) => outputs.iter().map(show).collect(),
        None => Vec::new(),
    };
    let late = catch(|| drop(outputs)).err();
    match failure.or(late.map(|fault| (pulse.position(), fault))) {
        Some((position, fault)) => Evidence::new(position, fault, shown).outcome(),
        None => Outcome::Passed,
    }
}

/// Runs a property of the whole sequence.
pub(crate) fn test_property<C: Model, R: Conclusion>(
    commands: &Commands<C>,
    property: impl FnOnce(&Commands<C>) -> R,
    pulse: &Pulse,
) -> Outcome<Evidence> {
    let call = timed(pulse, async { property(commands).verdict() });
    pulse.enter(commands.len(), Stage::Property);
    forget_recent();
    let mut swallowed = None;
    let verdict = complete(catch_async(&mut swallowed, call));
    match (verdict, swallowed.filter(|_| pulse.forbids_panics)) {
        (Ok(()), None) => Outcome::Passed,
        (Ok(()), Some(fault)) => Evidence::in_background(commands, fault).outcome(),
        (Err(fault), _) => Evidence::new(pulse.position(), fault, Vec::new()).outcome(),
    }
}

pub(crate) fn show(output: &impl Debug) -> String {
    catch(|| canonical::shown(output)).unwrap_or_else(|_| "(its `Debug` panics)".to_owned())
}

/// Awaits a call into the system, within the timeout if there is one.
macro_rules! call {
    ($pulse:ident, $future:expr) => {
        if $pulse.timeout.is_none() {
            $future.await
        } else {
            timed($pulse, $future).await
        }
    };
}

async fn drive<C: Model, S: AsyncSystem<C>>(
    system: &mut S,
    commands: &Commands<C>,
    outputs: &mut Vec<S::Output>,
    states: &mut States<C>,
    pulse: &Pulse,
) -> Verdict {
    let initial = commands.initial_state();
    states
        .iter_mut()
        .flatten()
        .for_each(|state| state.clone_from(initial));
    let [before, after] = states.get_or_insert_with(|| [initial.clone(), initial.clone()]);
    let mut number = 0;
    if !C::STARTS_OUTSIDE {
        pulse.enter(number, Stage::Invariant);
        call!(pulse, system.invariant(after))?;
    }
    for command in commands {
        number += 1;
        pulse.enter(number, Stage::Apply);
        outputs.push(call!(pulse, system.apply(command))?);
        pulse.enter(number, Stage::Postcondition);
        command.next_state(after);
        S::postcondition(&Step::new(command, before, after), &outputs[number - 1])?;
        pulse.enter(number, Stage::Invariant);
        call!(pulse, system.invariant(after))?;
        command.next_state(before);
    }
    pulse.enter(number, Stage::Finish);
    call!(pulse, system.finish(after))
}

/// Fails a call that takes too long. One that waits is dropped at the deadline;
/// one that blocks can only be judged when it returns.
async fn timed<T>(pulse: &Pulse, call: impl Future<Output = Verdict<T>>) -> Verdict<T> {
    let limit = pulse.timeout.unwrap_or(Duration::MAX);
    let Some(deadline) = Instant::now().checked_add(limit) else {
        return call.await;
    };
    let mut call = pin!(call);
    poll_fn(|context| match call.as_mut().poll(context) {
        Poll::Ready(Err(fault)) => Poll::Ready(Err(fault)),
        _ if Instant::now() >= deadline => Poll::Ready(Err(Fault::at(
            Cause::Timeout,
            format!("the limit is {limit:?}"),
            None,
        ))),
        Poll::Pending => {
            pulse.wake_at(deadline, context.waker());
            Poll::Pending
        }
        ready => ready,
    })
    .await
}
