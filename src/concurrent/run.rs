//! One run of a case on one system, whatever provides the threads.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex, TryLockError};

use fugato_core::__private::{Interleavings, interleavings};

use super::Concurrent;
use super::conclude::{Finishes, conclude, unjudged};
use super::judge::judge;
use crate::evidence::{Evidence, Position, Span, Stage};
use crate::execute::show;
use crate::panics::{catch, lock};
use crate::parts::Parts;
use crate::verdict::Cause;
use crate::watchdog::Pulse;
use crate::{Commands, Fault, Model, Step, Verdict};

/// A case, with the model's side of it worked out once for all its runs.
pub(crate) struct Plan<C: Model> {
    pub commands: Commands<C>,
    pub parallel: Range<usize>,
    /// The indexes of each branch's commands.
    pub branches: Vec<Vec<usize>>,
    pub interleavings: Interleavings<C>,
    /// The initial state, and the state after each command of the prefix.
    prefix: Vec<C::State>,
    finishes: Arc<Finishes>,
}

impl<C: Model> Plan<C> {
    /// `None` unless every command is legal in every interleaving.
    pub fn new(commands: &Commands<C>, finishes: &Arc<Finishes>) -> Option<Self> {
        let Parts { parallel, branches } = Parts::of(commands);
        let mut state = commands.initial_state().clone();
        let mut prefix = vec![state.clone()];
        for command in &commands.as_slice()[..parallel.start] {
            command.next_state(&mut state);
            prefix.push(state.clone());
        }
        Some(Self {
            commands: commands.clone(),
            branches,
            interleavings: interleavings(commands)?,
            parallel,
            prefix,
            finishes: Arc::clone(finishes),
        })
    }
}

pub(super) type Job = Box<dyn FnOnce() + Send>;

/// A call's times on the run's clock, which are 0 until they come, and its result.
struct Logged<T> {
    start: AtomicU64,
    end: AtomicU64,
    result: Mutex<Option<Verdict<T>>>,
}

impl<T> Logged<T> {
    /// Reads the result without waiting: a check that hangs may be holding it.
    fn peek<R>(&self, read: impl FnOnce(&Verdict<T>) -> Option<R>) -> Option<R> {
        let result = match self.result.try_lock() {
            Ok(result) => result,
            Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
            Err(TryLockError::WouldBlock) => return None,
        };
        read(result.as_ref()?)
    }
}

/// What the threads of a run share. It is readable at any moment, so that a run
/// that never ends can still be reported.
pub(super) struct Run<C: Model, S: Concurrent<C>> {
    plan: Arc<Plan<C>>,
    clock: AtomicU64,
    calls: Vec<Logged<S::Output>>,
    /// Where the leading thread is.
    pulse: Pulse,
    /// Clients that have finished. Dropping one could change the system.
    clients: Mutex<Vec<S>>,
    /// Off under a scheduler that unwinds threads for its own ends.
    catches_panics: bool,
}

impl<C, S> Run<C, S>
where
    C: Model<State: Send + Sync> + Send + Sync,
    S: Concurrent<C>,
{
    pub fn new(plan: &Arc<Plan<C>>, catches_panics: bool) -> Arc<Self> {
        let unmade = |_| Logged {
            start: AtomicU64::new(0),
            end: AtomicU64::new(0),
            result: Mutex::new(None),
        };
        Arc::new(Self {
            plan: Arc::clone(plan),
            clock: AtomicU64::new(1),
            calls: (0..plan.commands.len()).map(unmade).collect(),
            pulse: Pulse::default(),
            clients: Mutex::default(),
            catches_panics,
        })
    }

    /// Runs the case and tears the system down. `together` runs jobs in parallel
    /// and returns when all have ended.
    pub fn lead(
        self: &Arc<Self>,
        mut system: S,
        together: impl FnOnce(Vec<Job>),
    ) -> Option<Evidence> {
        let verdict = self.guarded(|| self.drive(&mut system, together));
        let finished_twice = matches!(verdict, Ok(true));
        let mut failure = verdict
            .err()
            .map(|fault| self.evidence(self.pulse.position(), fault));

        self.pulse.enter(self.calls.len(), Stage::TearDown);
        let clients = std::mem::take(&mut *lock(&self.clients));
        let mut verdicts = Vec::from_iter(clients.into_iter().map(|client| self.discard(client)));
        verdicts.push(self.guarded(|| system.tear_down()));
        verdicts.push(self.discard(system));
        if let Some(mut fault) = verdicts.into_iter().find_map(Result::err) {
            if finished_twice {
                fault = unjudged(&format!(
                    "tearing down failed after a second call of `finish`: {fault}"
                ));
            }
            failure.get_or_insert_with(|| self.evidence(self.pulse.position(), fault));
        }
        self.pulse.enter(0, Stage::Idle);
        failure
    }

    fn discard<T>(&self, value: T) -> Verdict {
        self.guarded(|| {
            drop(value);
            Ok(())
        })
    }

    fn guarded<T>(&self, call: impl FnOnce() -> Verdict<T>) -> Verdict<T> {
        if self.catches_panics {
            catch(call).flatten()
        } else {
            call()
        }
    }

    /// On success, returns whether `finish` was called more than once.
    fn drive(self: &Arc<Self>, system: &mut S, together: impl FnOnce(Vec<Job>)) -> Verdict<bool> {
        let (plan, pulse) = (&*self.plan, &self.pulse);
        for (index, states) in plan.prefix.windows(2).enumerate() {
            pulse.enter(index + 1, Stage::Apply);
            self.call(system, index)?;
            pulse.enter(index + 1, Stage::Postcondition);
            self.postcondition(index, &states[0], &states[1])?;
            pulse.enter(index + 1, Stage::Invariant);
            system.invariant(&states[1])?;
        }

        pulse.enter(plan.parallel.start, Stage::Client);
        let jobs = (0..plan.branches.len()).map(|branch| self.job(branch, system.client()));
        let jobs = jobs.collect();
        pulse.enter(plan.parallel.end, Stage::Apply);
        together(jobs);
        if let Some((index, fault)) = self.first_fault() {
            pulse.enter(index + 1, Stage::Apply);
            return Err(fault);
        }
        pulse.enter(plan.parallel.end, Stage::Client);
        lock(&self.clients)
            .iter_mut()
            .for_each(|client| system.join(client));
        for index in plan.parallel.end..self.calls.len() {
            pulse.enter(index + 1, Stage::Apply);
            self.call(system, index)?;
        }

        let explains = |index: usize, before: &_, after: &_| {
            pulse.enter(index + 1, Stage::Postcondition);
            catch(|| self.postcondition(index, before, after)).flatten()
        };
        let ends = judge(plan, &self.spans(), explains).map_err(|(index, fault)| {
            pulse.enter(index + 1, Stage::Postcondition);
            fault
        })?;
        conclude(system, &ends, &plan.finishes, |stage| {
            pulse.enter(self.calls.len(), stage)
        })
    }

    fn job(self: &Arc<Self>, branch: usize, mut client: S) -> Job {
        let run = Arc::clone(self);
        Box::new(move || {
            // A fault stays in the log.
            _ = run.plan.branches[branch]
                .iter()
                .try_for_each(|&index| run.call(&mut client, index));
            lock(&run.clients).push(client);
        })
    }

    fn call(&self, system: &mut S, index: usize) -> Verdict {
        let (logged, command) = (&self.calls[index], &self.plan.commands[index]);
        let result = self.guarded(|| {
            logged.start.store(self.clock.fetch_add(1, SeqCst), SeqCst);
            system.apply(command)
        });
        let end = self.clock.fetch_add(1, SeqCst);
        let verdict = result.as_ref().map(|_| ()).map_err(Fault::clone);
        *lock(&logged.result) = Some(result);
        logged.end.store(end, SeqCst);
        verdict
    }

    fn postcondition(&self, index: usize, before: &C::State, after: &C::State) -> Verdict {
        match &*lock(&self.calls[index].result) {
            Some(Ok(output)) => S::postcondition(
                &Step::new(&self.plan.commands[index], before, after),
                output,
            ),
            _ => Err(Fault::at(
                Cause::Inconclusive,
                "a call has no result".to_owned(),
                None,
            )),
        }
    }

    /// The earliest: a panic that poisons a lock makes other branches panic too.
    fn first_fault(&self) -> Option<(usize, Fault)> {
        let fault = |index: usize| {
            self.calls[index].peek(|result| Some((index, result.as_ref().err()?.clone())))
        };
        let faults = self.plan.parallel.clone().filter_map(fault);
        faults.min_by_key(|(index, fault)| {
            (fault.is_poisoning(), self.calls[*index].end.load(SeqCst))
        })
    }

    fn spans(&self) -> Vec<Span> {
        let time = |time: &AtomicU64| Some(time.load(SeqCst)).filter(|&time| time > 0);
        let span = |logged: &Logged<_>| Span {
            start: time(&logged.start),
            end: time(&logged.end),
        };
        self.calls.iter().map(span).collect()
    }

    /// Whether two calls were in progress at once.
    pub fn overlapped(&self) -> bool {
        let spans = &self.spans()[self.plan.parallel.clone()];
        let within = |a: &Span, b: &Span| a.start < b.start && b.start < a.end;
        spans.iter().any(|a| spans.iter().any(|b| within(a, b)))
    }

    /// What the run has been waiting for longest: a call, or else a stage.
    pub fn awaited(&self) -> (Option<u64>, Position) {
        let open = self.spans().into_iter().filter(|span| span.end.is_none());
        (
            open.filter_map(|span| span.start).min(),
            self.pulse.position(),
        )
    }

    /// Whether every call that began has returned, and the leading thread is done.
    pub fn has_ended(&self) -> bool {
        let returned = |span: &Span| span.start.is_none() || span.end.is_some();
        self.pulse.position().stage == Stage::Idle && self.spans().iter().all(returned)
    }

    /// The evidence of a run that was cut off by `fault` before it ended.
    pub fn cut_off(&self, fault: Fault) -> Evidence {
        let open = self
            .spans()
            .iter()
            .rposition(|span| span.start.is_some() && span.end.is_none());
        let at = |index: usize| Position {
            number: index + 1,
            stage: Stage::Apply,
        };
        match self.first_fault() {
            Some((index, earlier)) => self.evidence(at(index), earlier),
            None => self.evidence(open.map_or(self.pulse.position(), at), fault),
        }
    }

    fn evidence(&self, position: Position, fault: Fault) -> Evidence {
        let output =
            |logged: &Logged<S::Output>| logged.peek(|result| Some(show(result.as_ref().ok()?)));
        let outputs = self
            .calls
            .iter()
            .map(|logged| output(logged).unwrap_or_default());
        let mut evidence = Evidence::new(position, fault, outputs.collect());
        let spans = self.spans();
        if spans[self.plan.parallel.clone()]
            .iter()
            .any(|span| span.start.is_some())
        {
            evidence.timeline = Some(spans);
        }
        evidence
    }
}
