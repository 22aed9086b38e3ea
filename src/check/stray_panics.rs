//! Telling the panics of a system's threads and tasks from those of other tests.
//!
//! A thread does not say who started it. So after a panic, the latest cases run again, in
//! turn with stretches in which none does. The system is to blame if the same line panics
//! during the runs, and never between them.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::{Duration, Instant};

use super::case::{Case, CaseSource};
use super::fork::Executor;
use super::run_result::{RunResult, StrayPanic};
use super::runner::Runner;
use super::session::Session;
use crate::concurrent::RetryBudget;
use crate::execute::{Evidence, Outcome, pause};
use crate::{Fault, Model};

/// How long after its case a panic is first assumed to come.
pub(super) const FIRST_WAIT: Duration = Duration::from_millis(10);
/// The waits in turn. A line that keeps panicking and is not explained by the last is ignored.
const WAITS: [Duration; 4] = [
    FIRST_WAIT,
    Duration::from_millis(40),
    Duration::from_millis(160),
    Duration::from_millis(640),
];
/// How many runs may show no panic with the first wait. Each later wait allows that many more.
const MISSES: usize = 2;
/// The accepted chance that another test's panics all came during the runs, and none between.
const COINCIDENCE: f64 = 1e-5;
/// How often the search for the case to blame may find nothing in either half of the suspects.
const BISECTION_MISSES: u32 = 16;
/// The longest wait for the [`TracingLock`], whose holder may hang.
const LOCK_WAIT: Duration = Duration::from_secs(60);
const LOCK_POLL: Duration = Duration::from_millis(1);

/// Lets one check at a time trace a panic, or each would see the other's. It is no `Mutex`,
/// since it is held across `await` and waiting for it has a limit.
struct TracingLock;

static IS_TAKEN: AtomicBool = AtomicBool::new(false);

impl TracingLock {
    async fn take() -> Self {
        let started = Instant::now();
        while IS_TAKEN.swap(true, SeqCst) && started.elapsed() < LOCK_WAIT {
            pause(LOCK_POLL).await;
        }
        Self
    }
}

impl Drop for TracingLock {
    fn drop(&mut self) {
        IS_TAKEN.store(false, SeqCst);
    }
}

/// The line that panics, and how long after a case that may happen.
struct SuspectedPanic {
    location: Option<String>,
    wait: Duration,
}

/// What running some cases again showed.
enum Rerun<C: Model> {
    NoPanic,
    Panicked(Fault),
    /// One of them failed in the ordinary way this time.
    Failed(Case<C>, Evidence),
}

enum Blame<C: Model> {
    Found(Case<C>, Evidence),
    /// The panic did not come again.
    NotRepeated,
    /// It came while no case was running: it is another test's, or later than was assumed.
    Unrelated,
}

/// What a check knows of the stray panics that it has seen.
#[derive(Default)]
pub(super) struct StrayPanics {
    /// For each line, how many of the waits have failed to explain its panics.
    waits_tried: HashMap<Option<String>, usize>,
    /// The panic that is being shrunk.
    blamed: Option<SuspectedPanic>,
    /// How long this check has waited for others.
    waited: Duration,
}

impl StrayPanics {
    /// Waits while another check is tracing a panic. This is for a check that takes no notice of
    /// stray panics, and so could keep causing the very ones that the other is tracing.
    pub async fn wait_for_other_checks(&mut self) {
        while IS_TAKEN.load(SeqCst) && self.waited < LOCK_WAIT {
            pause(LOCK_POLL).await;
            self.waited += LOCK_POLL;
        }
    }

    /// Records a failure in the session if the system is to blame for `panic`.
    pub async fn investigate<C: Model, R: Runner<C>>(
        &mut self,
        panic: StrayPanic,
        session: &mut Session<'_, C>,
        executor: &mut Executor<'_, R>,
    ) {
        let location = panic.fault.location().map(str::to_owned);
        let tried = self.waits_tried.entry(location.clone()).or_default();
        while let Some(&wait) = WAITS.get(*tried).filter(|_| !session.has_failed()) {
            *tried += 1;
            let _lock = TracingLock::take().await;
            let suspected = SuspectedPanic {
                location: location.clone(),
                wait,
            };
            let mut investigation = Investigation {
                suspected: &suspected,
                session,
                executor,
            };
            match investigation.blame(&panic, MISSES * *tried).await {
                Blame::Found(case, evidence) => {
                    // A pasted test waits `FIRST_WAIT` for each repetition, and should wait twice
                    // `wait`.
                    let repetitions = 2 * wait.div_duration_f64(FIRST_WAIT) as u64;
                    let is_stray = evidence.is_in_background();
                    session.kept_repetitions = if is_stray { repetitions } else { 1 };
                    self.blamed = is_stray.then_some(suspected);
                    session.record(case, Outcome::Failed(evidence).into());
                }
                // The first wait is short, so the second is tried at once.
                Blame::NotRepeated if *tried > 1 => break,
                Blame::NotRepeated | Blame::Unrelated => {}
            }
        }
    }

    /// Runs a candidate. If a stray panic is being shrunk, it waits for that.
    pub async fn run<C: Model, R: Runner<C>>(
        &mut self,
        case: &Case<C>,
        session: &mut Session<'_, C>,
        executor: &mut Executor<'_, R>,
    ) -> RunResult {
        let Some(suspected) = &self.blamed else {
            self.wait_for_other_checks().await;
            return executor.run(session, case, RetryBudget::Shrink).await;
        };
        let _lock = TracingLock::take().await;
        let mut it = Investigation {
            suspected,
            session,
            executor,
        };
        // Discard the panics from before this run.
        it.watch(Duration::ZERO).await;
        let run_result = it.executor.run(it.session, case, RetryBudget::Shrink).await;
        match it.watch(suspected.wait).await {
            Some(fault) => {
                Outcome::Failed(Evidence::in_background(case.commands.len(), fault)).into()
            }
            None => run_result,
        }
    }
}

/// Running cases again, to find one that causes the suspected panic.
struct Investigation<'a, 's, 'e, C: Model, R> {
    suspected: &'a SuspectedPanic,
    session: &'a mut Session<'s, C>,
    executor: &'a mut Executor<'e, R>,
}

impl<C: Model, R: Runner<C>> Investigation<'_, '_, '_, C, R> {
    /// Waits, and returns a panic of the suspected line if there was one.
    async fn watch(&mut self, wait: Duration) -> Option<Fault> {
        let panics = self.executor.stray_panics(wait).await;
        let mut faults = panics.into_iter().map(|it| it.fault);
        faults.find(|fault| fault.location() == self.suspected.location.as_deref())
    }

    async fn blame(&mut self, panic: &StrayPanic, mut misses: usize) -> Blame<C> {
        let wait = self.suspected.wait;
        // Wait for late panics of the earlier cases, and discard them.
        self.watch(wait).await;

        // The suspects are the latest case, and those that ran less than a wait before it.
        let (mut suspects, mut since) = (Vec::new(), None::<Instant>);
        let mut rerun = Rerun::NoPanic;
        let mut started = Instant::now();
        for source in self.session.cases.latest() {
            suspects.push(source);
            rerun = self.run(source).await;
            if !matches!(rerun, Rerun::NoPanic)
                || since.get_or_insert_with(Instant::now).elapsed() >= wait
            {
                break;
            }
        }
        if let Rerun::NoPanic = rerun {
            rerun = self.rerun(&[]).await;
        }

        let (mut running, mut resting, mut hits) = (Duration::ZERO, Duration::ZERO, 0);
        let fault = loop {
            let time = started.elapsed();
            running += time;
            match rerun {
                Rerun::Failed(case, evidence) => return Blame::Found(case, evidence),
                Rerun::NoPanic if misses > 0 => misses -= 1,
                Rerun::NoPanic if panic.is_on_own_thread => break panic.fault.clone(),
                Rerun::NoPanic => return Blame::NotRepeated,
                Rerun::Panicked(fault) if panic.is_on_own_thread => break fault,
                Rerun::Panicked(fault) => {
                    self.watch(wait).await;
                    let rest = wait.max(3 * time);
                    if self.watch(rest).await.is_some() {
                        return Blame::Unrelated;
                    }
                    // A panic that shows in only some runs is allowed more misses.
                    (resting, hits, misses) = (resting + rest, hits + 1, misses + 2 * MISSES);
                    if running.div_duration_f64(running + resting).powi(hits) < COINCIDENCE {
                        break fault;
                    }
                }
            }
            started = Instant::now();
            rerun = self.rerun(&suspects).await;
        };
        self.bisect(&suspects, fault).await
    }

    /// Narrows the suspects down to one.
    async fn bisect(&mut self, mut suspects: &[CaseSource], mut fault: Fault) -> Blame<C> {
        let mut misses = 0;
        while suspects.len() > 1 && misses < 2 * BISECTION_MISSES {
            self.watch(self.suspected.wait).await;
            let halves = suspects.split_at(suspects.len() / 2);
            let half = if misses % 2 == 0 { halves.0 } else { halves.1 };
            match self.rerun(half).await {
                Rerun::Failed(case, evidence) => return Blame::Found(case, evidence),
                Rerun::Panicked(again) => (suspects, fault, misses) = (half, again, 0),
                Rerun::NoPanic => misses += 1,
            }
        }
        self.watch(self.suspected.wait).await;
        let Some(case) = suspects.first().and_then(|&it| self.session.make(it)) else {
            return Blame::NotRepeated;
        };
        let evidence = Evidence::in_background(case.commands.len(), fault);
        Blame::Found(case, evidence)
    }

    /// Runs the cases until the line panics, and then waits for it to.
    async fn rerun(&mut self, sources: &[CaseSource]) -> Rerun<C> {
        for &source in sources {
            match self.run(source).await {
                Rerun::NoPanic => {}
                other => return other,
            }
        }
        // In parts, to stop at the panic: a longer run is weaker evidence against the system.
        const PARTS: u32 = 10;
        for _ in 0..PARTS {
            let part = self.suspected.wait / PARTS;
            if let Some(fault) = self.watch(part).await {
                return Rerun::Panicked(fault);
            }
        }
        Rerun::NoPanic
    }

    async fn run(&mut self, source: CaseSource) -> Rerun<C> {
        let Some(case) = self.session.make(source) else {
            return Rerun::NoPanic;
        };
        let run_result = self
            .executor
            .run(self.session, &case, RetryBudget::Search)
            .await;
        if let Outcome::Failed(evidence) = run_result.outcome {
            return Rerun::Failed(case, evidence);
        }
        let seen = self.watch(Duration::ZERO).await;
        seen.map_or(Rerun::NoPanic, Rerun::Panicked)
    }
}
