//! One run of a case on one system, whatever provides the threads.

use std::sync::{Arc, Mutex};

use super::end_check::{EndCheck, Mode};
use super::linearize::judge;
use super::log::{CallLog, LogEntry};
use super::plan::Plan;
use crate::execute::{
    Activity, Evidence, Heartbeat, Outcome, Position, Span, block_on, catch, catch_noting, lock,
    run_commands,
};
use crate::system::Blocking;
use crate::{Concurrent, Fault, Model, Step, System, Verdict};

/// The stack of each thread that calls the system: as much as a program's first thread has.
pub(super) const STACK: usize = 8 << 20;

pub(super) type Job = Box<dyn FnOnce() + Send>;

/// What the threads of a run share. It is readable at any moment, so that a run
/// that never ends can still be reported.
pub(super) struct Run<C: Model, S: Concurrent<C>> {
    plan: Arc<Plan<C>>,
    mode: Mode,
    end_check: Mutex<Option<EndCheck>>,
    /// The first panic that the system caught itself.
    swallowed: Mutex<Option<Fault>>,
    pub log: CallLog<S::Output>,
    /// Where the leading thread is.
    heartbeat: Heartbeat,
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
        Arc::new(Self {
            plan: Arc::clone(plan),
            mode,
            end_check: Mutex::default(),
            swallowed: Mutex::default(),
            log: CallLog::new(plan.commands.len(), plan.parallel.clone()),
            heartbeat: Heartbeat::default(),
            clients: Mutex::default(),
            catches_panics,
        })
    }

    /// Runs the case and tears the system down. `run_in_parallel` runs jobs in parallel
    /// and returns when all have ended.
    pub fn lead(
        self: &Arc<Self>,
        mut system: S,
        run_in_parallel: impl FnOnce(Vec<Job>),
    ) -> Option<Evidence> {
        let verdict = self.guarded(|| self.run_case(&mut system, run_in_parallel));
        let evidence = |fault| self.log.evidence(self.heartbeat.position(), fault);
        let failure = verdict.err().map(evidence);

        self.heartbeat
            .enter(self.plan.commands.len(), Activity::TearDown);
        let clients = std::mem::take(&mut *lock(&self.clients));
        let mut verdicts = Vec::from_iter(clients.into_iter().map(|client| self.discard(client)));
        verdicts.push(self.guarded(|| system.tear_down()));
        verdicts.push(self.discard(system));
        let failure = failure.or_else(|| verdicts.into_iter().find_map(Result::err).map(evidence));
        self.heartbeat.enter(0, Activity::Idle);
        failure
    }

    /// The outcome of the run, given what [`lead`](Self::lead) returned.
    pub fn outcome(&self, failure: Option<Evidence>, forbids_panics: bool) -> Outcome {
        let swallowed = lock(&self.swallowed)
            .take()
            .filter(|it| forbids_panics && !it.is_poisoning());
        let position = Activity::Background.at(self.plan.commands.len());
        let failure = failure.or_else(|| Some(self.log.evidence(position, swallowed?)));
        failure.map_or(Outcome::Passed, Evidence::outcome)
    }

    /// `None` unless the run got as far as its end states.
    pub fn end_check(&self) -> Option<EndCheck> {
        lock(&self.end_check).clone()
    }

    fn discard<T>(&self, value: T) -> Verdict {
        self.guarded(|| {
            drop(value);
            Ok(())
        })
    }

    /// Calls the system, and catches its panics if the run does.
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

    fn run_case(
        self: &Arc<Self>,
        system: &mut S,
        run_in_parallel: impl FnOnce(Vec<Job>),
    ) -> Verdict {
        let (plan, heartbeat) = (&*self.plan, &self.heartbeat);
        self.run_prefix(system)?;

        heartbeat.enter(plan.parallel.start, Activity::Client);
        let clients = Vec::from_iter(plan.branches.iter().map(|_| system.client()));
        heartbeat.enter(plan.parallel.end, Activity::Apply);
        match &self.mode {
            Mode::Race { .. } => {
                let jobs = clients.into_iter().enumerate();
                run_in_parallel(
                    jobs.map(|(branch, client)| self.job(branch, client))
                        .collect(),
                );
            }
            Mode::Control(control) => self.call_in_order(clients, &plan.order_to(control.end)),
        }
        if let Some((index, fault)) = self.log.first_fault() {
            heartbeat.enter(index + 1, Activity::Apply);
            return Err(fault);
        }
        heartbeat.enter(plan.parallel.end, Activity::Client);
        lock(&self.clients)
            .iter_mut()
            .for_each(|client| system.join(client));
        for index in plan.parallel.end..self.plan.commands.len() {
            heartbeat.enter(index + 1, Activity::Apply);
            self.call(system, index)?;
        }

        let follow = |node: usize, index: usize| {
            let nodes = &plan.interleavings.nodes;
            let &(_, next) = nodes[node].next.iter().find(|it| it.0 == index)?;
            heartbeat.enter(index + 1, Activity::Postcondition);
            let step = Step::new(
                &plan.commands[index],
                &nodes[node].state,
                &nodes[next].state,
            );
            let check = || self.log.entries[index].check(|output| S::postcondition(&step, output));
            Some(catch(check).flatten().map(|()| next))
        };
        let ends =
            judge(plan.parallel.start, &self.log.spans(), &follow).map_err(|(index, fault)| {
                heartbeat.enter(index + 1, Activity::Postcondition);
                fault
            })?;
        self.check_end(system, ends)
    }

    fn run_prefix(&self, system: &mut S) -> Verdict {
        let mut system = Blocking(Logging {
            run: self,
            system,
            next: 0,
        });
        let commands = &self.plan.commands.as_slice()[..self.plan.parallel.start];
        let (mut states, mut outputs) = (&self.plan.prefix[..], Vec::with_capacity(commands.len()));
        block_on(run_commands(
            &mut system,
            commands,
            &mut states,
            &mut outputs,
            &self.heartbeat,
        ))
    }

    fn check_end(&self, system: &mut S, possible: Vec<usize>) -> Verdict {
        let mut end_check = EndCheck::new(&self.plan, &self.mode, possible);
        // A scheduler's locks take an unwinding thread for the end of the run.
        end_check.avoids_poison &= self.catches_panics;
        *lock(&self.end_check) = Some(end_check.clone());
        let verdict = end_check.run(&self.plan, system, &self.heartbeat);
        *lock(&self.end_check) = Some(end_check);
        verdict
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
        let command = &self.plan.commands[index];
        let result = self.guarded(|| {
            self.log.begin(index);
            system.apply(command)
        });
        self.log.end(index, result)
    }

    /// When the oldest unfinished call began, and where the leading thread is. While neither
    /// changes, the run makes no progress.
    pub fn progress(&self) -> (Option<u64>, Position) {
        let spans = self.log.spans().into_iter();
        let starts = spans
            .filter(|it| it.end.is_none())
            .filter_map(|it| it.start);
        (starts.min(), self.heartbeat.position())
    }

    /// Whether every call that began has returned, and the leading thread is done.
    pub fn has_ended(&self) -> bool {
        let (oldest, position) = self.progress();
        oldest.is_none() && position.activity == Activity::Idle
    }

    /// The evidence of a run that was cut off by `fault` before it ended.
    pub fn cut_off(&self, fault: Fault) -> Evidence {
        let is_open = |span: &Span| span.start.is_some() && span.end.is_none();
        let open = self.log.spans().iter().rposition(is_open);
        let at = |index: usize| Activity::Apply.at(index + 1);
        let (position, fault) = match self.log.first_fault() {
            Some((index, earlier)) => (at(index), earlier),
            None => (open.map_or(self.heartbeat.position(), at), fault),
        };
        self.log.evidence(position, fault)
    }
}

/// The system during the prefix. Its calls go into the log, and an output is its entry there.
struct Logging<'a, C: Model, S: Concurrent<C>> {
    run: &'a Run<C, S>,
    system: &'a mut S,
    /// The index of the next command.
    next: usize,
}

impl<'a, C, S> System<C> for Logging<'a, C, S>
where
    C: Model<State: Send + Sync> + Send + Sync,
    S: Concurrent<C>,
{
    type Output = &'a LogEntry<S::Output>;

    fn apply(&mut self, _: &C) -> Verdict<Self::Output> {
        let index = self.next;
        self.next += 1;
        self.run.call(self.system, index)?;
        Ok(&self.run.log.entries[index])
    }

    fn postcondition(step: &Step<'_, C>, entry: &Self::Output) -> Verdict {
        entry.check(|output| S::postcondition(step, output))
    }

    fn invariant(&self, state: &C::State) -> Verdict {
        self.system.invariant(state)
    }
}
