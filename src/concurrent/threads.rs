//! Repeats a case on real threads. The test's own thread sleeps meanwhile, so it
//! is free to report a deadlock.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use fugato_core::runner::chain;

use super::budget::{RetryBudget, shrink_timeout};
use super::end_check::{EndCheck, Mode};
use super::end_states::EndStates;
use super::plan::Plan;
use super::pool::{Launch, Pool};
use super::repeated::Repeated;
use super::run::Run;
use crate::execute::{Activity, Evidence, Heartbeat, Outcome, catch, lock};
use crate::system::Cause;
use crate::{Concurrent, Fault, Model};

/// How long a call may take, unless a timeout is set.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
/// The most runs that may be left stuck, each with its threads.
const MAX_STUCK: usize = 16;
const POLL: Duration = Duration::from_millis(20);

/// Checks take turns, a case at a time, since each needs the cores to itself.
static CORES: Mutex<()> = Mutex::new(());

/// How far runs may exceed the overlaps that are wanted, and waiting for a busy machine may
/// exceed the time.
const SLACK: u32 = 20;
/// How far runs must exceed their minimum if calls have overlapped in none.
const NO_OVERLAP_FACTOR: u64 = 4;

/// Whether a case has had all that its budget allows. `busy` is the part of the `elapsed` time
/// that was spent in the system.
fn is_spent(
    budget: RetryBudget,
    runs: u64,
    overlaps: u64,
    busy: Duration,
    elapsed: Duration,
) -> bool {
    // How many runs in which calls overlap are enough, the most time to spend in the system, and
    // the runs to make however long they take.
    let (wanted, time, min_runs) = match budget {
        RetryBudget::Search => (32, Duration::from_millis(5), 1),
        RetryBudget::Shrink => (600, Duration::from_millis(150), 8),
        RetryBudget::Replay => (3000, Duration::from_secs(2), 30),
    };
    // A busy machine gets more time, but a slow system does not get more runs.
    let is_late = busy >= time || elapsed >= SLACK * time;
    let min_runs = min_runs * if overlaps == 0 { NO_OVERLAP_FACTOR } else { 1 };
    overlaps >= wanted || runs >= u64::from(SLACK) * wanted || (is_late && runs >= min_runs)
}

struct RunEnd {
    failure: Option<Evidence>,
    /// The time that the run spent in the system.
    time: Duration,
    is_parallel: bool,
}

/// What the runs of one case share.
struct CaseContext<'a, C: Model, S> {
    plan: &'a Arc<Plan<C>>,
    budget: RetryBudget,
    heartbeat: &'a Heartbeat,
    set_up: &'a mut dyn FnMut(&C::State) -> S,
    /// The hold on [`CORES`], until a run is too slow to need it.
    cores: Option<MutexGuard<'static, ()>>,
    /// The time that they have spent in the system.
    busy: Duration,
}

pub(crate) struct Threads {
    timeout: Duration,
    pool: Option<Pool>,
    handles: Vec<JoinHandle<()>>,
    end_states: EndStates,
    runs: u64,
    slowest: Duration,
    stuck: usize,
    /// Tells whether the latest stuck run has moved on after all.
    resumed: Option<Box<dyn Fn() -> bool>>,
}

impl Threads {
    pub fn new(timeout: Option<Duration>) -> Self {
        Self {
            timeout: timeout.unwrap_or(DEFAULT_TIMEOUT),
            pool: None,
            handles: Vec::new(),
            end_states: EndStates::default(),
            runs: 0,
            slowest: Duration::ZERO,
            stuck: 0,
            resumed: None,
        }
    }

    /// Whether the latest run that shrinking took for stuck was only slow.
    pub fn mistook_slow_for_hung(&self) -> bool {
        self.resumed.as_ref().is_some_and(|resumed| resumed())
    }

    pub fn repeat<C, S>(
        &mut self,
        plan: &Arc<Plan<C>>,
        budget: RetryBudget,
        heartbeat: &Heartbeat,
        set_up: &mut dyn FnMut(&C::State) -> S,
    ) -> Repeated
    where
        C: Model<State: Send + Sync> + Send + Sync,
        S: Concurrent<C>,
    {
        let mut case = CaseContext {
            plan,
            budget,
            heartbeat,
            set_up,
            cores: Some(lock(&CORES)),
            busy: Duration::ZERO,
        };
        let (mut repeated, started) = (Repeated::new(Outcome::Passed), Instant::now());
        let mut end_states = self.end_states.for_new_case();
        for attempt in 1.. {
            let mode = Mode::Race {
                choice: chain(!self.runs, 0) >> 32,
                precaution: end_states.precaution,
            };
            let (outcome, end_check, pairs) = self.run(&mut case, mode);
            let control = &mut |control| self.run(&mut case, Mode::Control(control)).0;
            repeated.add(end_states.review(end_check, outcome, control), pairs);

            let has_enough = plan.branches.len() < 2
                || is_spent(
                    budget,
                    attempt,
                    repeated.overlaps,
                    case.busy,
                    started.elapsed(),
                );

            if repeated.is_decided() || (has_enough && !end_states.wants_runs(attempt)) {
                break;
            }
        }
        self.end_states = end_states;
        repeated.ended(&self.end_states)
    }

    /// One run on a new system: its outcome, how its end was judged, and the calls that raced.
    fn run<C, S>(
        &mut self,
        case: &mut CaseContext<'_, C, S>,
        mode: Mode,
    ) -> (Outcome, Option<EndCheck>, Vec<(usize, usize)>)
    where
        C: Model<State: Send + Sync> + Send + Sync,
        S: Concurrent<C>,
    {
        let (plan, clock) = (case.plan, Instant::now());
        case.heartbeat.enter(0, Activity::SetUp);
        let set_up = |pool| {
            Ok((
                pool,
                catch(|| (case.set_up)(plan.commands.initial_state()))?,
            ))
        };
        let (pool, system) = match self.pool(plan.branches.len()).and_then(set_up) {
            Ok(ready) => ready,
            Err(fault) => {
                let evidence = Evidence::unrun(Activity::SetUp, fault);
                return (Outcome::Stopped(evidence), None, Vec::new());
            }
        };
        case.heartbeat.enter(0, Activity::Idle);
        case.busy += clock.elapsed();

        let run = Run::<C, S>::new(plan, mode, true);
        self.runs += 1;
        let (led, seed, (sender, end)) = (Arc::clone(&run), self.runs, mpsc::sync_channel(1));
        pool.clone().lead(Box::new(move || {
            let (clock, mut launch) = (Instant::now(), Launch::default());
            let failure = led.lead(system, |jobs| launch = pool.run_in_parallel(jobs, seed));
            _ = sender.send(RunEnd {
                failure,
                time: clock.elapsed().saturating_sub(launch.waited),
                is_parallel: launch.is_parallel,
            });
        }));
        let end = self.watch(&run, &end, case.budget, &mut case.cores);
        case.busy += end.time;
        let pairs = end.is_parallel.then(|| run.log.overlaps());
        let outcome = run.outcome(end.failure, case.heartbeat.forbids_panics);
        (outcome, run.end_check(), pairs.unwrap_or_default())
    }

    fn pool(&mut self, branches: usize) -> Result<Pool, Fault> {
        let refuse = |why: String| Fault::unlocated(Cause::Check, why);
        if self.stuck >= MAX_STUCK {
            return Err(refuse(format!(
                "the threads of {MAX_STUCK} runs are stuck already"
            )));
        }
        let pool = match self.pool.take().filter(|pool| pool.size() >= branches) {
            Some(pool) => pool,
            None => Pool::new(branches.max(2), &mut self.handles)
                .map_err(|error| refuse(format!("no thread: {error}")))?,
        };
        Ok(self.pool.insert(pool).clone())
    }

    /// Waits for a run to end, or to stop making progress.
    fn watch<C, S>(
        &mut self,
        run: &Arc<Run<C, S>>,
        end: &Receiver<RunEnd>,
        budget: RetryBudget,
        cores: &mut Option<MutexGuard<'_, ()>>,
    ) -> RunEnd
    where
        C: Model<State: Send + Sync> + Send + Sync,
        S: Concurrent<C>,
    {
        let limit = match budget {
            RetryBudget::Shrink if self.stuck > 0 => self.timeout.min(shrink_timeout(self.slowest)),
            _ => self.timeout,
        };
        let (mut seen, mut since) = (None, Instant::now());
        let fault = loop {
            match end.recv_timeout(POLL.min(limit / 4)) {
                Ok(end) => {
                    self.slowest = self.slowest.max(end.time);
                    return end;
                }
                Err(RecvTimeoutError::Disconnected) => {
                    break Fault::unlocated(Cause::Panic, "its thread died");
                }
                // A run this slow has no use for the cores.
                Err(RecvTimeoutError::Timeout) => *cores = None,
            }
            let progress @ (_, position) = run.progress();
            if seen != Some(progress) || position.activity == Activity::Idle {
                (seen, since) = (Some(progress), Instant::now());
            } else if since.elapsed() >= limit {
                break Fault::hang(limit);
            }
        };
        let evidence = run.cut_off(fault);
        self.stuck += 1;
        let stuck_run = Arc::clone(run);
        let resumed = move || stuck_run.has_ended();
        self.resumed = (limit < self.timeout).then(|| Box::new(resumed) as _);
        self.pool = None;
        self.handles.clear();
        RunEnd {
            failure: Some(evidence),
            time: limit,
            is_parallel: false,
        }
    }
}

/// Leaves no thread behind but those that are stuck.
impl Drop for Threads {
    fn drop(&mut self) {
        self.pool = None;
        self.handles.drain(..).for_each(|thread| _ = thread.join());
    }
}
