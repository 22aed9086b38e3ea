//! Repeats a case on real threads. The test's own thread sleeps meanwhile, so it
//! is free to report a deadlock.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use super::pool::Pool;
use super::run::Run;
use super::{Concurrent, Plan, Repeated, Zeal};
use crate::evidence::{Evidence, Stage};
use crate::panics::{catch, lock};
use crate::search::Outcome;
use crate::verdict::Cause;
use crate::watchdog::Pulse;
use crate::{Fault, Model};

/// How long a call may take, unless a timeout is set.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
/// The least that shrinking waits. It waits less than the timeout, or each
/// candidate that deadlocks would cost all of that.
const SHRINK_TIMEOUT: Duration = Duration::from_millis(250);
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

/// A run's failure if any, and the time that it spent in the system.
type Ending = (Option<Evidence>, Duration);

pub(crate) struct Threads {
    timeout: Duration,
    pool: Option<Pool>,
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
        mut set_up: impl FnMut(&C::State) -> S,
    ) -> Repeated
    where
        C: Model<State: Send + Sync> + Send + Sync,
        S: Concurrent<C>,
    {
        let mut turn = Some(lock(&TURN));
        let ((wanted, budget, least), started) = (zeal.budget(), Instant::now());
        let (mut overlaps, mut busy, mut outcome) = (0, Duration::ZERO, Outcome::Passed);
        let attempts = if plan.branches.len() > 1 {
            20 * wanted
        } else {
            1
        };
        for attempt in 1..=attempts {
            let clock = Instant::now();
            pulse.enter(0, Stage::SetUp);
            let ready = self
                .pool(plan.branches.len())
                .and_then(|pool| Ok((pool, catch(|| set_up(plan.commands.initial_state()))?)));
            let (pool, system) = match ready {
                Ok(ready) => ready,
                Err(fault) => {
                    let outcome = Outcome::Stopped(Evidence::unrun(Stage::SetUp, fault));
                    return Repeated { outcome, overlaps };
                }
            };
            pulse.enter(0, Stage::Idle);
            busy += clock.elapsed();

            let run = Run::<C, S>::new(plan, true);
            let ending = self.start(&run, pool, system);
            let (failure, time) = self.watch(&run, &ending, zeal, &mut turn);
            match failure.map(Evidence::outcome) {
                // A later run may still fail.
                Some(unjudged @ Outcome::Inconclusive(_)) => outcome = unjudged,
                Some(outcome) => return Repeated { outcome, overlaps },
                None => {}
            }
            overlaps += u64::from(run.overlapped());
            busy += time;
            // A busy machine gets more time, but a slow system does not get more runs.
            let spent = busy >= budget || started.elapsed() >= 20 * budget;
            if overlaps >= wanted
                || (spent && attempt >= least && (overlaps > 0 || attempt >= 4 * least))
            {
                break;
            }
        }
        Repeated { outcome, overlaps }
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
            None => {
                Pool::new(branches.max(2)).map_err(|error| refuse(format!("no thread: {error}")))?
            }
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
            let (clock, mut waited) = (Instant::now(), Duration::ZERO);
            let failure = run.lead(system, |jobs| waited = pool.together(jobs, seed));
            _ = sender.send((failure, clock.elapsed().saturating_sub(waited)));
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
            Zeal::Shrink if self.stuck > 0 => {
                self.timeout.min(SHRINK_TIMEOUT.max(20 * self.slowest))
            }
            _ => self.timeout,
        };
        let (mut seen, mut since) = (None, Instant::now());
        let fault = loop {
            match ending.recv_timeout(POLL.min(limit / 4)) {
                Ok(ending) => {
                    self.slowest = self.slowest.max(ending.1);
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
        (Some(evidence), limit)
    }
}
