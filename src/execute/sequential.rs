//! Runs one sequence on one system.

use std::fmt::Debug;

use super::commands::{StatePair, run_commands, timed};
use super::evidence::{Evidence, Outcome};
use super::heartbeat::Heartbeat;
use super::panics::{catch, catch_async, catch_noting, forget_recent};
use super::pause::block_on;
use super::position::Activity;
use super::status::PendingFailure;
use crate::system::Blocking;
use crate::text::sort::shown;
use crate::{AsyncSystem, Commands, Conclusion, Model, System};

/// The states are kept from case to case, because returning a large state's memory each time
/// costs more than copying it.
pub(crate) type ReusedStates<C> = Option<StatePair<C>>;

/// [`execute`] for a system that blocks.
pub(crate) fn execute_blocking<C: Model, S: System<C>>(
    commands: &Commands<C>,
    set_up: impl FnOnce(&C::State) -> S,
    states: &mut ReusedStates<C>,
    heartbeat: &Heartbeat,
) -> Outcome {
    let system = async { Blocking(set_up(commands.initial_state())) };
    block_on(execute(commands, system, states, heartbeat))
}

/// Sets up a system, runs the commands on it and tears it down.
pub(crate) async fn execute<C: Model, S: AsyncSystem<C>>(
    commands: &Commands<C>,
    set_up: impl Future<Output = S>,
    states: &mut ReusedStates<C>,
    heartbeat: &Heartbeat,
) -> Outcome {
    forget_recent();
    heartbeat.enter(0, Activity::SetUp);
    let mut swallowed = None;
    let mut system = match catch_async(&mut swallowed, async { Ok(set_up.await) }).await {
        Ok(system) => system,
        Err(fault) => return Outcome::Stopped(Evidence::unrun(Activity::SetUp, fault)),
    };

    let mut outputs = Vec::with_capacity(commands.len());
    let run = async {
        let states = reset(states, commands.initial_state());
        run_commands(&mut system, commands, states, &mut outputs, heartbeat).await?;
        heartbeat.enter(commands.len(), Activity::Finish);
        timed(heartbeat, system.finish(&states.after)).await
    };
    let verdict = catch_async(&mut swallowed, run).await;
    let evidence = |fault| Evidence::new(heartbeat.position(), fault);
    let failure = verdict.err().map(evidence);
    if let Some(evidence) = &failure {
        // A system that has failed may well hang in its tear-down.
        heartbeat.status().this_run = Some(PendingFailure {
            position: evidence.position,
            message: evidence.to_string(),
            describe: None,
        });
    }

    // Each is caught apart, since a panic during an unwind would abort.
    heartbeat.enter(commands.len(), Activity::TearDown);
    let torn_down = catch_async(&mut swallowed, system.tear_down()).await;
    let dropped = catch_noting(&mut swallowed, || drop(system));
    if failure.is_some() {
        heartbeat.status().this_run = None;
    }
    let late = torn_down.and(dropped).err().map(evidence);
    let swallowed = swallowed.filter(|_| heartbeat.forbids_panics);
    let swallowed = swallowed.map(|fault| Evidence::in_background(commands.len(), fault));
    let mut failure = failure.or(late).or(swallowed);
    if let Some(evidence) = &mut failure {
        evidence.outputs = outputs.iter().map(show).collect();
    }
    let late = catch(|| drop(outputs)).err().map(evidence);
    failure.or(late).map_or(Outcome::Passed, Evidence::outcome)
}

fn reset<'a, C: Model>(
    states: &'a mut ReusedStates<C>,
    initial: &C::State,
) -> &'a mut StatePair<C> {
    if let Some(StatePair { before, after }) = states {
        before.clone_from(initial);
        after.clone_from(initial);
    }
    states.get_or_insert_with(|| StatePair {
        before: initial.clone(),
        after: initial.clone(),
    })
}

/// Runs a property of the whole sequence.
pub(crate) fn test_property<C: Model, R: Conclusion>(
    commands: &Commands<C>,
    property: impl FnOnce(&Commands<C>) -> R,
    heartbeat: &Heartbeat,
) -> Outcome {
    let call = timed(heartbeat, async { property(commands).verdict() });
    heartbeat.enter(commands.len(), Activity::Property);
    forget_recent();
    let mut swallowed = None;
    let verdict = block_on(catch_async(&mut swallowed, call));
    match (verdict, swallowed.filter(|_| heartbeat.forbids_panics)) {
        (Ok(()), None) => Outcome::Passed,
        (Ok(()), Some(fault)) => Evidence::in_background(commands.len(), fault).outcome(),
        (Err(fault), _) => Evidence::new(heartbeat.position(), fault).outcome(),
    }
}

/// The text of an output, for a report.
pub(crate) fn show(output: &impl Debug) -> String {
    catch(|| shown(output)).unwrap_or_else(|_| "(its `Debug` panics)".to_owned())
}
