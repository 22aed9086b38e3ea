//! Spreads the generated cases of a check over threads.
//!
//! Workers run cases ahead, in any order. The check's own thread takes their outcomes in
//! the order of the cases, and does all shrinking, so the result is that of one thread.

use std::collections::BTreeMap;
use std::fmt::{self, Debug};
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Instant;

use super::driver::drive;
use super::runner::{Ran, Request, Runner};
use super::session::{Method, Session};
use super::{Check, Label, Options, passed};
use crate::evidence::Evidence;
use crate::execute::{execute, test_property};
use crate::panics::LogReader;
use crate::pause::complete;
use crate::search::Outcome;
use crate::system::Blocking;
use crate::watchdog::Pulse;
use crate::{Commands, Conclusion, Failure, Generator, Model, Summary, System};

const MAX_THREADS: usize = 1024;
/// The most cases that a worker takes at once.
const MAX_BATCH: u64 = 64;

/// A [`Check`] that runs cases on several threads: see [`Check::threads`].
#[must_use = "a check does nothing until it is given a system or a property"]
pub struct Threaded<C: Model> {
    check: Check<C>,
    threads: usize,
}

impl<C: Model<State: Send + Sync>> Check<C> {
    /// Spreads the generated cases over this many threads, or with 0 over all cores. Each
    /// case runs on one thread, so the system need not be `Send`. Call it last.
    ///
    /// For a given seed the summary, or the failure and its report, are those of one thread. A check
    /// that [forks](Check::fork) runs its cases one at a time.
    pub fn threads(self, threads: usize) -> Threaded<C> {
        let cores = || thread::available_parallelism().map_or(1, usize::from);
        Threaded {
            check: self,
            threads: if threads == 0 {
                cores()
            } else {
                threads.min(MAX_THREADS)
            },
        }
    }
}

/// Cases that passed one after another, and the outcome of the next if it did not.
struct Batch {
    start: u64,
    passed: Summary,
    /// `Some(None)` if that case could not be made.
    next: Option<Option<Outcome<Evidence>>>,
}

/// What the workers share.
struct Round<'a, C: Model> {
    parts: (&'a Generator<C>, &'a Options, &'a [Label<C>]),
    positions: Range<u64>,
    deadline: Option<Instant>,
    threads: u64,
    taken: AtomicU64,
    is_over: AtomicBool,
}

impl<C: Model<State: Send + Sync>> Threaded<C> {
    /// As [`Check::sequential`].
    ///
    /// # Panics
    ///
    /// With the report, if the check fails.
    #[track_caller]
    pub fn sequential<S: System<C>>(&self, set_up: impl Fn(&C::State) -> S + Sync) -> Summary {
        passed(self.try_sequential(set_up))
    }

    /// As [`Check::try_sequential`].
    ///
    /// # Errors
    ///
    /// If the check fails.
    pub fn try_sequential<S: System<C>>(
        &self,
        set_up: impl Fn(&C::State) -> S + Sync,
    ) -> Result<Summary, Failure<C>> {
        self.drive(
            Method::sequential::<S>("sequential(set_up)"),
            &|commands, pulse| {
                let system = async { Blocking(set_up(commands.initial_state())) };
                complete(execute(commands, system, &mut None, pulse))
            },
        )
    }

    /// As [`Check::property`].
    ///
    /// # Panics
    ///
    /// With the report, if the check fails.
    #[track_caller]
    pub fn property<R: Conclusion>(&self, property: impl Fn(&Commands<C>) -> R + Sync) -> Summary {
        passed(self.try_property(property))
    }

    /// As [`Check::try_property`].
    ///
    /// # Errors
    ///
    /// If the check fails.
    pub fn try_property<R: Conclusion>(
        &self,
        property: impl Fn(&Commands<C>) -> R + Sync,
    ) -> Result<Summary, Failure<C>> {
        self.drive(
            Method::sequential::<()>("property(property)"),
            &|commands, pulse| test_property(commands, &property, pulse),
        )
    }

    fn drive(&self, method: Method, run: &Run<'_, C>) -> Result<Summary, Failure<C>> {
        let mut workers = Workers {
            threaded: self,
            run,
            resume_at: 0,
        };
        complete(drive(&self.check, method, &mut workers))
    }
}

struct Workers<'a, C: Model> {
    threaded: &'a Threaded<C>,
    run: &'a Run<'a, C>,
    /// Before this place, cases run on the check's own thread.
    resume_at: u64,
}

impl<C: Model<State: Send + Sync>> Runner<C> for Workers<'_, C> {
    async fn run(&mut self, request: Request<'_, C>) -> Ran {
        (self.run)(request.commands, request.pulse).into()
    }

    fn run_ahead(&mut self, session: &mut Session<'_, C>) {
        let ahead = session.ahead();
        let Some((positions, deadline)) = ahead.filter(|it| it.0.start >= self.resume_at) else {
            return;
        };
        let (Threaded { check, threads }, options) = (self.threaded, session.options_for_workers());
        let round = Round {
            parts: (&check.generator, &options, &check.labels),
            taken: AtomicU64::new(positions.start),
            is_over: AtomicBool::new(false),
            threads: *threads as u64,
            positions,
            deadline,
        };
        // Only cases that run one at a time can show which of them causes a stray panic.
        if round.run(session, self.run) {
            self.resume_at = round.taken.load(Relaxed);
        }
    }
}

type Run<'a, C> = dyn Fn(&Commands<C>, &Pulse) -> Outcome<Evidence> + Sync + 'a;

impl<C: Model<State: Send + Sync>> Round<'_, C> {
    /// Returns whether it ended early, because of a panic that may be a system's.
    fn run(&self, session: &mut Session<'_, C>, run: &Run<'_, C>) -> bool {
        let log = Some(LogReader::from_now()).filter(|_| !session.options().allows_panics);
        let has_stray_panic = || log.as_ref().is_some_and(LogReader::has_news);
        thread::scope(|scope| {
            let (sender, batches) = mpsc::channel();
            let mut workers = Vec::new();
            for _ in 0..self.threads {
                // The watchdog finds the test's name in that of the thread.
                let name = thread::current().name().unwrap_or_default().to_owned();
                let sender = sender.clone();
                // A label may panic. The others must not go on behind cases that never come.
                let work = move || {
                    catch_unwind(AssertUnwindSafe(|| self.work(run, &sender)))
                        .inspect_err(|_| self.is_over.store(true, Relaxed))
                };
                // With no workers at all, the check's own thread runs every case.
                workers.extend(thread::Builder::new().name(name).spawn_scoped(scope, work));
            }
            drop(sender);
            let mut early = BTreeMap::new();
            for batch in batches {
                early.insert(batch.start, batch);
                while !has_stray_panic()
                    && let Some(batch) = session.position().and_then(|it| early.remove(&it))
                {
                    session.absorb(&batch.passed);
                    if let Some(outcome) = batch.next {
                        session.adopt(outcome);
                    }
                }
                self.is_over
                    .fetch_or(session.position().is_none() || has_stray_panic(), Relaxed);
            }
            if let Some(panic) = workers.into_iter().find_map(|it| it.join().flatten().err()) {
                resume_unwind(panic);
            }
        });
        has_stray_panic()
    }

    fn work(&self, run: &Run<'_, C>, sender: &Sender<Batch>) -> Option<()> {
        let (generator, options, labels) = self.parts;
        let check = Check {
            options: options.clone(),
            labels: labels.to_vec(),
            ..Check::with(generator.clone())
        };
        let mut session = Session::start(&check, Method::default()).ok()?;
        // Batches start small, in case each case is slow, and shrink toward the end.
        for size in 1.. {
            self.deadline
                .is_none_or(|it| Instant::now() < it)
                .then_some(())?;
            let left = self.positions.end.saturating_sub(self.taken.load(Relaxed));
            let size = (left / (4 * self.threads))
                .min(size / 4)
                .clamp(1, MAX_BATCH);
            let mut start = self.taken.fetch_add(size, Relaxed);
            let end = (start + size).min(self.positions.end);
            let positions = Some(start..end).filter(|it| !it.is_empty())?;
            for position in positions {
                (!self.is_over.load(Relaxed)).then_some(())?;
                let next = match session
                    .case_at(position)
                    .map(|it| (run(&it.commands, session.pulse()), it))
                {
                    Some((Outcome::Passed, case)) => {
                        session.record(case, Outcome::Passed.into());
                        None
                    }
                    other => Some(other.map(|(outcome, _)| outcome)),
                };
                if next.is_some() || position + 1 == end {
                    let is_last = !matches!(next, None | Some(Some(Outcome::Inconclusive(_))));
                    let passed = session.take_summary();
                    sender
                        .send(Batch {
                            start,
                            passed,
                            next,
                        })
                        .ok()?;
                    (!is_last).then_some(())?;
                    start = position + 1;
                }
            }
        }
        None
    }
}

impl<C: Model> Debug for Threaded<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Threaded");
        fields
            .field("check", &self.check)
            .field("threads", &self.threads)
            .finish()
    }
}
