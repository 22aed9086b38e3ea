//! Repeats a case on real threads. The test's own thread sleeps meanwhile, so it
//! is free to report a deadlock.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use fugato_core::runner::chain;

use super::ends::MAX_DOUBTFUL_RUNS;
use super::pool::{Pool, Start};
use super::run::{Judged, Mode, Run};
use super::{Concurrent, EndStates, Plan, Repeated, Zeal, hasty_limit};
use crate::evidence::{Evidence, Stage};
use crate::panics::{catch, lock};
use crate::search::Outcome;
use crate::verdict::Cause;
use crate::watchdog::Pulse;
use crate::{Fault, Model};

/// How long a call may take, unless a timeout is set.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
/// The most runs that may be left stuck, each with its threads.
const MAX_STUCK: usize = 16;
const POLL: Duration = Duration::from_millis(20);

/// Checks take turns, a case at a time, since each needs the cores to itself.
static TURN: Mutex<()> = Mutex::new(());

impl Zeal {
    /// The overlapping runs wanted, the most time to spend in the system, and the
    /// runs to make however long they take.
    fn budget(self) -> (u64, Duration, u64) {
        match self {
            Self::Search => (32, Duration::from_millis(5), 1),
            Self::Shrink => (600, Duration::from_millis(150), 8),
            Self::Replay => (3000, Duration::from_secs(2), 30),
        }
    }
}

struct Ending {
    failure: Option<Evidence>,
    /// The time that the run spent in the system.
    time: Duration,
    is_parallel: bool,
}

/// What the runs of one case share.
struct Case<'a, C: Model, S> {
    plan: &'a Arc<Plan<C>>,
    zeal: Zeal,
    pulse: &'a Pulse,
    set_up: &'a mut dyn FnMut(&C::State) -> S,
    turn: Option<MutexGuard<'static, ()>>,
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
    pub fn was_hasty(&self) -> bool {
        self.resumed.as_ref().is_some_and(|resumed| resumed())
    }

    pub fn repeat<C, S>(
        &mut self,
        plan: &Arc<Plan<C>>,
        zeal: Zeal,
        pulse: &Pulse,
        set_up: &mut dyn FnMut(&C::State) -> S,
    ) -> Repeated
    where
        C: Model<State: Send + Sync> + Send + Sync,
        S: Concurrent<C>,
    {
        let mut case = Case {
            plan,
            zeal,
            pulse,
            set_up,
            turn: Some(lock(&TURN)),
            busy: Duration::ZERO,
        };
        let ((wanted, budget, least), started) = (zeal.budget(), Instant::now());
        let attempts = if plan.branches.len() > 1 {
            20 * wanted
        } else {
            1
        };
        let (mut repeated, mut end_states) =
            (Repeated::new(Outcome::Passed), self.end_states.clone());
        end_states.begin_case();
        for attempt in 1.. {
            let mode = Mode::Race {
                choice: chain(!self.runs, 0) >> 32,
                caution: end_states.caution,
            };
            let (outcome, judged, pairs) = self.run(&mut case, mode);
            let control = &mut |control| self.run(&mut case, Mode::Control(control)).0;
            repeated.add(end_states.review(plan, judged, outcome, control), pairs);

            // A busy machine gets more time, but a slow system does not get more runs.
            let spent = case.busy >= budget || started.elapsed() >= 20 * budget;
            let has_enough = attempt >= attempts
                || repeated.overlaps >= wanted
                || (spent && attempt >= least && (repeated.overlaps > 0 || attempt >= 4 * least));
            let is_doubtful = end_states.is_doubtful() && attempt < MAX_DOUBTFUL_RUNS;
            if repeated.is_decided() || (has_enough && !is_doubtful) {
                break;
            }
        }
        self.end_states = end_states;
        repeated.ended(&self.end_states)
    }

    /// One run on a new system: its outcome, how its end was judged, and the calls that raced.
    fn run<C, S>(
        &mut self,
        case: &mut Case<'_, C, S>,
        mode: Mode,
    ) -> (Outcome<Evidence>, Option<Judged>, Vec<(usize, usize)>)
    where
        C: Model<State: Send + Sync> + Send + Sync,
        S: Concurrent<C>,
    {
        let (plan, clock) = (case.plan, Instant::now());
        case.pulse.enter(0, Stage::SetUp);
        let ready = self.pool(plan.branches.len()).and_then(|pool| {
            Ok((
                pool,
                catch(|| (case.set_up)(plan.commands.initial_state()))?,
            ))
        });
        let (pool, system) = match ready {
            Ok(ready) => ready,
            Err(fault) => {
                return (
                    Outcome::Stopped(Evidence::unrun(Stage::SetUp, fault)),
                    None,
                    Vec::new(),
                );
            }
        };
        case.pulse.enter(0, Stage::Idle);
        case.busy += clock.elapsed();

        let run = Run::<C, S>::new(plan, mode, true);
        let ending = self.start(&run, pool, system);
        let ending = self.watch(&run, &ending, case.zeal, &mut case.turn);
        case.busy += ending.time;
        let pairs = if ending.is_parallel {
            run.overlaps()
        } else {
            Vec::new()
        };
        (
            run.outcome(ending.failure, case.pulse.forbids_panics),
            run.judged(),
            pairs,
        )
    }

    fn pool(&mut self, branches: usize) -> Result<Pool, Fault> {
        let refuse = |why: String| Fault::at(Cause::Check, why, None);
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

    fn start<C, S>(&mut self, run: &Arc<Run<C, S>>, pool: Pool, system: S) -> Receiver<Ending>
    where
        C: Model<State: Send + Sync> + Send + Sync,
        S: Concurrent<C>,
    {
        self.runs += 1;
        let (run, seed, (sender, ending)) = (Arc::clone(run), self.runs, mpsc::sync_channel(1));
        pool.clone().lead(Box::new(move || {
            let (clock, mut start) = (Instant::now(), Start::default());
            let failure = run.lead(system, |jobs| start = pool.together(jobs, seed));
            _ = sender.send(Ending {
                failure,
                time: clock.elapsed().saturating_sub(start.waited),
                is_parallel: start.is_parallel,
            });
        }));
        ending
    }

    /// Waits for a run to end, or to stop making progress.
    fn watch<C, S>(
        &mut self,
        run: &Arc<Run<C, S>>,
        ending: &Receiver<Ending>,
        zeal: Zeal,
        turn: &mut Option<MutexGuard<'_, ()>>,
    ) -> Ending
    where
        C: Model<State: Send + Sync> + Send + Sync,
        S: Concurrent<C>,
    {
        let limit = match zeal {
            Zeal::Shrink if self.stuck > 0 => self.timeout.min(hasty_limit(self.slowest)),
            _ => self.timeout,
        };
        let (mut seen, mut since) = (None, Instant::now());
        let fault = loop {
            match ending.recv_timeout(POLL.min(limit / 4)) {
                Ok(ending) => {
                    self.slowest = self.slowest.max(ending.time);
                    return ending;
                }
                Err(RecvTimeoutError::Disconnected) => {
                    break Fault::at(Cause::Panic, "its thread died".to_owned(), None);
                }
                // A run this slow has no use for the cores.
                Err(RecvTimeoutError::Timeout) => *turn = None,
            }
            let progress = run.awaited();
            if seen != Some(progress) || progress.1.stage == Stage::Idle {
                (seen, since) = (Some(progress), Instant::now());
            } else if since.elapsed() >= limit {
                break Fault::at(
                    Cause::Timeout,
                    format!("it did not return in {limit:.1?}"),
                    None,
                );
            }
        };
        let evidence = run.cut_off(fault);
        self.stuck += 1;
        let stuck_run = Arc::clone(run);
        let resumed = move || stuck_run.has_ended();
        self.resumed = (limit < self.timeout).then(|| Box::new(resumed) as _);
        self.pool = None;
        self.handles.clear();
        Ending {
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
