//! The one loop that applies commands to a system and judges each.

use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;
use std::time::Instant;

use super::heartbeat::Heartbeat;
use super::position::Activity;
use crate::system::Cause;
use crate::{AsyncSystem, Fault, Model, Step, Verdict};

/// The model's side of a run: its state before and after each command.
pub(crate) trait States<C: Model> {
    /// The state before the first command.
    fn initial(&self) -> &C::State;

    /// The states before and after `command`, which is the next one.
    fn around(&mut self, command: &C) -> (&C::State, &C::State);

    /// Moves past `command`, which has been judged.
    fn advance(&mut self, command: &C);
}

/// Two copies of the state, one a command behind the other, so that no command needs a clone.
pub(crate) struct StatePair<C: Model> {
    pub before: C::State,
    pub after: C::State,
}

impl<C: Model> States<C> for StatePair<C> {
    fn initial(&self) -> &C::State {
        &self.after
    }

    #[inline(always)]
    fn around(&mut self, command: &C) -> (&C::State, &C::State) {
        command.next_state(&mut self.after);
        (&self.before, &self.after)
    }

    #[inline(always)]
    fn advance(&mut self, command: &C) {
        command.next_state(&mut self.before);
    }
}

/// All states worked out beforehand, for commands that run many times.
impl<C: Model> States<C> for &[C::State] {
    fn initial(&self) -> &C::State {
        &self[0]
    }

    fn around(&mut self, _: &C) -> (&C::State, &C::State) {
        (&self[0], &self[1])
    }

    fn advance(&mut self, _: &C) {
        *self = &self[1..];
    }
}

/// Awaits a call into the system. Without a timeout it skips [`timed`], which a debug build
/// would pay for on each command.
macro_rules! call {
    ($heartbeat:ident, $future:expr) => {
        if $heartbeat.timeout.is_none() {
            $future.await
        } else {
            timed($heartbeat, $future).await
        }
    };
}

/// Checks the invariant of a new system, and then applies each command and checks its
/// postcondition and the invariant. `outputs` starts empty, and gets what each command returned.
pub(crate) async fn run_commands<'a, C: Model, S: AsyncSystem<C>>(
    system: &mut S,
    commands: impl IntoIterator<Item = &'a C>,
    states: &mut impl States<C>,
    outputs: &mut Vec<S::Output>,
    heartbeat: &Heartbeat,
) -> Verdict {
    let mut number = 0;
    if !C::STARTS_OUTSIDE {
        heartbeat.enter(number, Activity::Invariant);
        call!(heartbeat, system.invariant(states.initial()))?;
    }
    for command in commands {
        number += 1;
        heartbeat.enter(number, Activity::Apply);
        outputs.push(call!(heartbeat, system.apply(command))?);
        heartbeat.enter(number, Activity::Postcondition);
        let (before, after) = states.around(command);
        S::postcondition(&Step::new(command, before, after), &outputs[number - 1])?;
        heartbeat.enter(number, Activity::Invariant);
        call!(heartbeat, system.invariant(after))?;
        states.advance(command);
    }
    Ok(())
}

/// Fails a call that takes too long. One that waits is dropped at the deadline;
/// one that blocks can only be judged when it returns.
pub(super) async fn timed<T>(
    heartbeat: &Heartbeat,
    call: impl Future<Output = Verdict<T>>,
) -> Verdict<T> {
    let with_deadline = |limit| Some((limit, Instant::now().checked_add(limit)?));
    let Some((limit, deadline)) = heartbeat.timeout.and_then(with_deadline) else {
        return call.await;
    };
    let mut call = pin!(call);
    poll_fn(|context| match call.as_mut().poll(context) {
        Poll::Ready(Err(fault)) => Poll::Ready(Err(fault)),
        _ if Instant::now() >= deadline => Poll::Ready(Err(Fault::unlocated(
            Cause::Timeout,
            format!("the limit is {limit:?}"),
        ))),
        Poll::Pending => {
            heartbeat.wake_at(deadline, context.waker());
            Poll::Pending
        }
        ready => ready,
    })
    .await
}
