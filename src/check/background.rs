//! Telling the panics of a system's threads and tasks from those of other tests.
//!
//! A thread does not say who started it. So after a panic, the latest cases run again, in
//! turn with stretches in which none does. The system is to blame if the same line panics
//! during the runs, and never between them.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::{Duration, Instant};

use super::case::{Case, Source};
use super::executor::Executor;
use super::runner::{Ran, Runner, StrayPanic};
use super::session::Session;
use crate::concurrent::Zeal;
use crate::evidence::Evidence;
use crate::pause::pause;
use crate::search::Outcome;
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
/// How many runs may show no panic, for the first wait. Each later wait allows that many more.
const MISSES: usize = 2;
/// The accepted chance that another test's panics fell on the runs alone.
const COINCIDENCE: f64 = 1e-5;
/// How often the search for the case to blame may find nothing in either half of the suspects.
const BISECTION_MISSES: u32 = 16;
/// The longest wait for the turn, whose holder may hang.
const TURN_WAIT: Duration = Duration::from_secs(60);
const TURN_POLL: Duration = Duration::from_millis(1);

/// Checks whose systems panic take turns, or each would see the other's panics.
struct Turn;

static IS_TAKEN: AtomicBool = AtomicBool::new(false);

impl Turn {
    async fn take() -> Self {
        let started = Instant::now();
        while IS_TAKEN.swap(true, SeqCst) && started.elapsed() < TURN_WAIT {
            pause(TURN_POLL).await;
        }
        Self
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        IS_TAKEN.store(false, SeqCst);
    }
}

/// The line that panics, and how long after a case it may.
#[derive(Clone)]
struct Suspicion {
    location: Option<String>,
    wait: Duration,
}

impl Suspicion {
    /// Waits, and returns a panic of that line if there was one.
    async fn watch<R: ?Sized>(
        &self,
        executor: &mut Executor<'_, R>,
        wait: Duration,
    ) -> Option<Fault> {
        let faults = executor
            .stray_panics(wait)
            .await
            .into_iter()
            .map(|it| it.fault);
        { faults }.find(|fault| fault.location() == self.location.as_deref())
    }
}

/// What running some cases again showed.
enum Rerun<C: Model> {
    Quiet,
    Panicked(Fault),
    /// One of them failed in the ordinary way this time.
    Failed(Case<C>, Evidence),
}

enum Blame<C: Model> {
    Found(Case<C>, Evidence),
    /// The panic did not come again.
    Unrepeated,
    /// It came while no case was running: it is another test's, or later than was assumed.
    Unprompted,
}

#[derive(Default)]
pub(super) struct Background {
    /// For each line, how many of the waits have failed to explain its panics.
    waits_tried: HashMap<Option<String>, usize>,
    /// The panic that is being shrunk.
    blamed: Option<Suspicion>,
    /// How long this check has waited for others.
    waited: Duration,
}

impl Background {
    /// Waits while another check has the turn. This is for a check that takes no notice of stray
    /// panics, and so could keep causing the very ones that the other is tracing.
    pub async fn give_way(&mut self) {
        while IS_TAKEN.load(SeqCst) && self.waited < TURN_WAIT {
            pause(TURN_POLL).await;
            self.waited += TURN_POLL;
        }
    }

    /// Records a failure in the session if the system is to blame for `panic`.
    pub async fn investigate<C: Model, R: Runner<C> + ?Sized>(
        &mut self,
        panic: StrayPanic,
        session: &mut Session<'_, C>,
        executor: &mut Executor<'_, R>,
    ) {
        let location = panic.fault.location().map(str::to_owned);
        let tried = self.waits_tried.entry(location.clone()).or_default();
        while let Some(&wait) = WAITS.get(*tried).filter(|_| !session.has_found()) {
            *tried += 1;
            let _turn = Turn::take().await;
            let suspicion = Suspicion {
                location: location.clone(),
                wait,
            };
            let mut trial = Trial {
                suspicion: &suspicion,
                session,
                executor,
            };
            match trial.blame(&panic, MISSES * *tried).await {
                Blame::Found(case, evidence) => {
                    // A kept test waits for this long for each of its repetitions.
                    let repetitions = 2 * wait.div_duration_f64(FIRST_WAIT) as u64;
                    session.repeat_when_kept(if evidence.is_in_background() {
                        repetitions
                    } else {
                        1
                    });
                    self.blamed = evidence.is_in_background().then_some(suspicion);
                    session.record(case, Outcome::Failed(evidence).into());
                }
                // The first wait is short, so the second is tried at once.
                Blame::Unrepeated if *tried > 1 => break,
                Blame::Unrepeated | Blame::Unprompted => {}
            }
        }
    }

    /// Runs a candidate. If a stray panic is being shrunk, it waits for that.
    pub async fn run<C: Model, R: Runner<C> + ?Sized>(
        &mut self,
        case: &Case<C>,
        session: &mut Session<'_, C>,
        executor: &mut Executor<'_, R>,
    ) -> Ran {
        let Some(blamed) = &self.blamed else {
            self.give_way().await;
            return executor.run(session, case, Zeal::Shrink).await;
        };
        let _turn = Turn::take().await;
        // What came before this run is not its doing.
        blamed.watch(executor, Duration::ZERO).await;
        let ran = executor.run(session, case, Zeal::Shrink).await;
        match blamed.watch(executor, blamed.wait).await {
            Some(fault) => Outcome::Failed(Evidence::in_background(&case.commands, fault)).into(),
            None => ran,
        }
    }
}

struct Trial<'a, 's, 'e, C: Model, R: ?Sized> {
    suspicion: &'a Suspicion,
    session: &'a mut Session<'s, C>,
    executor: &'a mut Executor<'e, R>,
}

impl<C: Model, R: Runner<C> + ?Sized> Trial<'_, '_, '_, C, R> {
    async fn blame(&mut self, panic: &StrayPanic, mut misses: usize) -> Blame<C> {
        let wait = self.suspicion.wait;
        // Late panics of the earlier cases come and go.
        self.suspicion.watch(self.executor, wait).await;

        // The suspects are the latest case, and those that ran less than a wait before it.
        let (mut suspects, mut since) = (Vec::new(), None::<Instant>);
        let mut rerun = Rerun::Quiet;
        let mut started = Instant::now();
        for source in self.session.latest() {
            suspects.push(source);
            rerun = self.run(source).await;
            if !matches!(rerun, Rerun::Quiet)
                || since.get_or_insert_with(Instant::now).elapsed() >= wait
            {
                break;
            }
        }
        if let Rerun::Quiet = rerun {
            rerun = self.rerun(&[]).await;
        }

        let (mut running, mut resting, mut hits) = (Duration::ZERO, Duration::ZERO, 0);
        let fault = loop {
            let time = started.elapsed();
            running += time;
            match rerun {
                Rerun::Failed(case, evidence) => return Blame::Found(case, evidence),
                Rerun::Quiet if misses > 0 => misses -= 1,
                Rerun::Quiet if panic.is_on_own_thread => break panic.fault.clone(),
                Rerun::Quiet => return Blame::Unrepeated,
                Rerun::Panicked(fault) if panic.is_on_own_thread => break fault,
                Rerun::Panicked(fault) => {
                    self.suspicion.watch(self.executor, wait).await;
                    let rest = wait.max(3 * time);
                    if self.suspicion.watch(self.executor, rest).await.is_some() {
                        return Blame::Unprompted;
                    }
                    // A panic that shows in only some runs gets its chances anew.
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
    async fn bisect(&mut self, mut suspects: &[Source], mut fault: Fault) -> Blame<C> {
        let mut misses = 0;
        while suspects.len() > 1 && misses < 2 * BISECTION_MISSES {
            self.suspicion
                .watch(self.executor, self.suspicion.wait)
                .await;
            let halves = suspects.split_at(suspects.len() / 2);
            let half = if misses % 2 == 0 { halves.0 } else { halves.1 };
            match self.rerun(half).await {
                Rerun::Failed(case, evidence) => return Blame::Found(case, evidence),
                Rerun::Panicked(again) => (suspects, fault, misses) = (half, again, 0),
                Rerun::Quiet => misses += 1,
            }
        }
        self.suspicion
            .watch(self.executor, self.suspicion.wait)
            .await;
        match suspects
            .first()
            .and_then(|&source| self.session.make(source))
        {
            Some(case) => {
                let evidence = Evidence::in_background(&case.commands, fault);
                Blame::Found(case, evidence)
            }
            None => Blame::Unrepeated,
        }
    }

    /// Runs the cases until the line panics, and then waits for it to.
    async fn rerun(&mut self, sources: &[Source]) -> Rerun<C> {
        for &source in sources {
            match self.run(source).await {
                Rerun::Quiet => {}
                other => return other,
            }
        }
        // In parts, so that the time in which another test's panic would count stays short.
        const PARTS: u32 = 10;
        for _ in 0..PARTS {
            let part = self.suspicion.wait / PARTS;
            if let Some(fault) = self.suspicion.watch(self.executor, part).await {
                return Rerun::Panicked(fault);
            }
        }
        Rerun::Quiet
    }

    async fn run(&mut self, source: Source) -> Rerun<C> {
        let Some(case) = self.session.make(source) else {
            return Rerun::Quiet;
        };
        let ran = self.executor.run(self.session, &case, Zeal::Search).await;
        if let Outcome::Failed(evidence) = ran.outcome {
            return Rerun::Failed(case, evidence);
        }
        let seen = self.suspicion.watch(self.executor, Duration::ZERO).await;
        seen.map_or(Rerun::Quiet, Rerun::Panicked)
    }
}
