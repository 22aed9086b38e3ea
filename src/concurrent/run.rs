//! One run of a case on one system, whatever provides the threads.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex, TryLockError};

use fugato_core::runner::chain;

use super::judge::judge;
use super::poison::without_poisoning;
use super::{Concurrent, Plan};
use crate::evidence::{Evidence, Position, Span, Stage};
use crate::execute::show;
use crate::panics::{catch, catch_noting, lock};
use crate::search::Outcome;
use crate::vars::MISSING;
use crate::verdict::Cause;
use crate::watchdog::Pulse;
use crate::{Fault, Model, Step, Verdict};

/// Where a run can try only one state, one run in this many tries a decoy.
const DECOY_EVERY: usize = 3;

/// How a run goes.
pub(super) enum Mode {
    /// The branches run at once.
    Race {
        /// Decides which of the possible end states is tried first.
        choice: u64,
        caution: Caution,
    },
    Control(Control),
}

/// What a check does about a refusal that spoils the system for the next try.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Caution {
    /// Nothing, since none has.
    None,
    /// It keeps a panic from poisoning locks.
    NoPoisoning,
    /// That did not help, so a run tries only one state.
    OneTry,
}

/// A run whose end state is known, because its calls are made one at a time.
pub(super) struct Control {
    /// The indexes of all commands.
    pub order: Vec<usize>,
    /// The nodes of the end states to try, in turn.
    pub tried: Vec<usize>,
    pub caution: Caution,
}

/// How the end of a run was judged.
#[derive(Clone)]
pub(super) struct Judged {
    /// The nodes of the end states, in the order that they are tried in.
    pub possible: Vec<usize>,
    /// How many of those are tried at most.
    tries: usize,
    /// Whether the first was tried, and not accepted.
    pub was_refused: bool,
    /// A state that is tried in place of them all, because the system should refuse it.
    pub decoy: Option<usize>,
}

impl Judged {
    pub fn tried(&self) -> &[usize] {
        match &self.decoy {
            Some(decoy) => std::slice::from_ref(decoy),
            None => &self.possible[..self.tries],
        }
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
    mode: Mode,
    judged: Mutex<Option<Judged>>,
    /// The first panic that the system caught itself.
    swallowed: Mutex<Option<Fault>>,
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
    pub fn new(plan: &Arc<Plan<C>>, mode: Mode, catches_panics: bool) -> Arc<Self> {
        let unmade = |_| Logged {
            start: AtomicU64::new(0),
            end: AtomicU64::new(0),
            result: Mutex::new(None),
        };
        Arc::new(Self {
            plan: Arc::clone(plan),
            mode,
            judged: Mutex::default(),
            swallowed: Mutex::default(),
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
        let mut failure = verdict
            .err()
            .map(|fault| self.evidence(self.pulse.position(), fault));

        self.pulse.enter(self.calls.len(), Stage::TearDown);
        let clients = std::mem::take(&mut *lock(&self.clients));
        let mut verdicts = Vec::from_iter(clients.into_iter().map(|client| self.discard(client)));
        verdicts.push(self.guarded(|| system.tear_down()));
        verdicts.push(self.discard(system));
        if let Some(fault) = verdicts.into_iter().find_map(Result::err) {
            failure.get_or_insert_with(|| self.evidence(self.pulse.position(), fault));
        }
        self.pulse.enter(0, Stage::Idle);
        failure
    }

    /// What the run came to, given what [`lead`](Self::lead) returned.
    pub fn outcome(&self, failure: Option<Evidence>, forbids_panics: bool) -> Outcome<Evidence> {
        let swallowed = lock(&self.swallowed)
            .take()
            .filter(|it| forbids_panics && !it.is_poisoning());
        let position = Position {
            number: self.calls.len(),
            stage: Stage::Background,
        };
        let failure = failure.or_else(|| Some(self.evidence(position, swallowed?)));
        failure.map_or(Outcome::Passed, Evidence::outcome)
    }

    /// `None` unless the run got as far as its end states.
    pub fn judged(&self) -> Option<Judged> {
        lock(&self.judged).clone()
    }

    fn discard<T>(&self, value: T) -> Verdict {
        self.guarded(|| {
            drop(value);
            Ok(())
        })
    }

    fn guarded<T>(&self, call: impl FnOnce() -> Verdict<T>) -> Verdict<T> {
        if !self.catches_panics {
            return call();
        }
        let mut swallowed = None;
        let verdict = catch_noting(&mut swallowed, call).flatten();
        if let Some(fault) = swallowed {
            lock(&self.swallowed).get_or_insert(fault);
        }
        verdict
    }

    fn drive(self: &Arc<Self>, system: &mut S, together: impl FnOnce(Vec<Job>)) -> Verdict {
        let (plan, pulse) = (&*self.plan, &self.pulse);
        if !C::STARTS_OUTSIDE {
            pulse.enter(0, Stage::Invariant);
            system.invariant(&plan.prefix[0])?;
        }
        for (index, states) in plan.prefix.windows(2).enumerate() {
            pulse.enter(index + 1, Stage::Apply);
            self.call(system, index)?;
            pulse.enter(index + 1, Stage::Postcondition);
            self.postcondition(index, &states[0], &states[1])?;
            pulse.enter(index + 1, Stage::Invariant);
            system.invariant(&states[1])?;
        }

        pulse.enter(plan.parallel.start, Stage::Client);
        let clients = Vec::from_iter(plan.branches.iter().map(|_| system.client()));
        pulse.enter(plan.parallel.end, Stage::Apply);
        match &self.mode {
            Mode::Race { .. } => {
                let jobs = clients.into_iter().enumerate();
                together(
                    jobs.map(|(branch, client)| self.job(branch, client))
                        .collect(),
                );
            }
            Mode::Control(control) => self.call_in_order(clients, &control.order),
        }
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
        self.conclude(system, ends)
    }

    /// Tries `invariant` and `finish` on the end states in turn, until one passes both.
    fn conclude(&self, system: &mut S, mut possible: Vec<usize>) -> Verdict {
        let (tries, caution) = match &self.mode {
            &Mode::Race { choice, caution } => {
                let first = choice % possible.len().max(1) as u64;
                possible.rotate_left(first as usize);
                let most = if caution == Caution::OneTry {
                    1
                } else {
                    usize::MAX
                };
                (possible.len().min(most), caution)
            }
            Mode::Control(control) => {
                possible.clone_from(&control.tried);
                (possible.len(), control.caution)
            }
        };
        // A scheduler's locks take an unwinding thread for the end of the run.
        let avoids_poison = caution == Caution::NoPoisoning && tries > 1 && self.catches_panics;
        let decoy = match self.mode {
            Mode::Race { choice, .. } if caution == Caution::OneTry && possible.len() > 1 => {
                let (decoys, word) = (self.plan.near_ends(), chain(choice, 0) >> 32);
                decoys
                    .get(word as usize % (DECOY_EVERY * decoys.len()))
                    .copied()
            }
            _ => None,
        };
        let mut judged = Judged {
            decoy,
            possible,
            tries,
            // It stays so if the first try never returns.
            was_refused: true,
        };
        *lock(&self.judged) = Some(judged.clone());

        let mut first_refusal = None;
        for &end in judged.tried() {
            let state = &self.plan.interleavings.nodes[end].state;
            let check = || {
                self.pulse.enter(self.calls.len(), Stage::Invariant);
                system.invariant(state)?;
                self.pulse.enter(self.calls.len(), Stage::Finish);
                system.finish(state)
            };
            let verdict = match avoids_poison {
                true => without_poisoning(|| catch(check)),
                false => catch(check),
            };
            match verdict.flatten() {
                Ok(()) => {
                    judged.was_refused = first_refusal.is_some();
                    *lock(&self.judged) = Some(judged);
                    return match decoy {
                        Some(_) => Err(Fault::at(Cause::Check, decoy_message(state), None)),
                        None => Ok(()),
                    };
                }
                Err(fault) => _ = first_refusal.get_or_insert((self.pulse.position().stage, fault)),
            }
        }
        let Some((stage, fault)) = first_refusal else {
            let why = "no order of the calls is known".to_owned();
            return Err(Fault::at(Cause::Inconclusive, why, None));
        };
        self.pulse.enter(self.calls.len(), stage);
        if !fault.message().contains(MISSING) {
            return Err(fault);
        }
        let hint = "if a client made it, implement `Concurrent::join` to take it over";
        Err(Fault::at(
            Cause::Check,
            format!("{}\n{hint}", fault.message()),
            None,
        ))
    }

    fn call_in_order(&self, mut clients: Vec<S>, order: &[usize]) {
        for &index in order {
            let branch = self.plan.branches.iter().position(|it| it.contains(&index));
            // A fault stays in the log.
            if branch.is_some_and(|branch| self.call(&mut clients[branch], index).is_err()) {
                break;
            }
        }
        *lock(&self.clients) = clients;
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

    /// The indexes of each two calls that were in progress at once, both ways round.
    pub fn overlaps(&self) -> Vec<(usize, usize)> {
        let (spans, parallel) = (self.spans(), &self.plan.parallel);
        let pairs = parallel
            .clone()
            .flat_map(|a| parallel.clone().map(move |b| (a, b)));
        let within = |&(a, b): &(usize, usize)| {
            spans[a].start < spans[b].start && spans[b].start < spans[a].end
        };
        pairs
            .filter(within)
            .flat_map(|(a, b)| [(a, b), (b, a)])
            .collect()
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

fn decoy_message(state: &impl std::fmt::Debug) -> String {
    let state = show(state);
    format!(
        "this check refuses the state {state}, which lacks a call, after the calls in any order, but accepted it after the race"
    )
}
