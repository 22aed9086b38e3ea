//! Spreads the generated cases of a check over threads.
//!
//! Workers run cases ahead, in any order. The check's own thread takes their outcomes in
//! the order of the cases, and does all shrinking, so the result is that of one thread.

use std::collections::BTreeMap;

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Instant;

use crate::check::builder::Label;
use crate::check::driver::{drive, passed};
use crate::check::method::Method;
use crate::check::options::Options;
use crate::check::run_result::RunResult;
use crate::check::runner::{RunRequest, Runner};
use crate::check::session::Session;
use crate::execute::{Heartbeat, LogReader, Outcome, block_on, execute_blocking, test_property};
use crate::{Check, Commands, Conclusion, Failure, Generator, Model, Summary, System};

const MAX_THREADS: usize = 1024;
/// The most cases that a worker takes at once.
const MAX_BATCH: u64 = 64;

/// A [`Check`] that runs cases on several threads: see [`Check::threads`].
#[derive(Debug)]
#[must_use = "a check does nothing until it is given a system or a property"]
pub struct Threaded<C: Model> {
    check: Check<C>,
    threads: usize,
}

impl<C: Model<State: Send + Sync>> Check<C> {
    /// Spreads the generated cases over this many threads, or with 0 over all cores. Each
    /// case runs on one thread, so the system need not be `Send`. Call it last.
    ///
    /// For a given seed the summary, or the failure and its report, are those of one thread. A
    /// check that [forks](Check::fork) runs its cases one at a time.
    pub fn threads(self, threads: usize) -> Threaded<C> {
        let threads = match threads {
            0 => thread::available_parallelism().map_or(1, usize::from),
            _ => threads.min(MAX_THREADS),
        };
        Threaded {
            check: self,
            threads,
        }
    }
}

/// Cases that passed one after another, and what came after them.
struct Batch {
    start: u64,
    passed: Summary,
    /// The outcome of the last case that the worker took, unless it could not be generated.
    end: Option<Outcome>,
}

/// What the workers share.
struct WorkQueue<'a, C: Model> {
    generator: &'a Generator<C>,
    options: &'a Options,
    labels: &'a [Label<C>],
    offsets: Range<u64>,
    deadline: Option<Instant>,
    threads: u64,
    /// The offset of the first case that no worker has taken.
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
            &|commands, heartbeat| execute_blocking(commands, &set_up, &mut None, heartbeat),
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
            &|commands, heartbeat| test_property(commands, &property, heartbeat),
        )
    }

    fn drive(&self, method: Method, run: &RunCase<'_, C>) -> Result<Summary, Failure<C>> {
        let mut workers = Workers {
            threaded: self,
            run,
            resume_at: 0,
        };
        block_on(drive(&self.check, method, &mut workers))
    }
}

struct Workers<'a, C: Model> {
    threaded: &'a Threaded<C>,
    run: &'a RunCase<'a, C>,
    /// Before this offset, cases run on the check's own thread.
    resume_at: u64,
}

impl<C: Model<State: Send + Sync>> Runner<C> for Workers<'_, C> {
    async fn run(&mut self, request: RunRequest<'_, C>) -> RunResult {
        (self.run)(request.commands, request.heartbeat).into()
    }

    fn run_ahead(&mut self, session: &mut Session<'_, C>) {
        let is_due = |(offsets, _): &(Range<u64>, _)| offsets.start >= self.resume_at;
        let Some((offsets, deadline)) = session.ahead().filter(is_due) else {
            return;
        };
        let (Threaded { check, threads }, options) = (self.threaded, session.options_for_workers());
        let queue = WorkQueue {
            generator: &check.generator,
            options: &options,
            labels: &check.labels,
            taken: AtomicU64::new(offsets.start),
            is_over: AtomicBool::new(false),
            threads: *threads as u64,
            offsets,
            deadline,
        };
        // Only cases that run one at a time can show which of them causes a stray panic.
        if queue.run(session, self.run) {
            self.resume_at = queue.taken.load(Relaxed);
        }
    }
}

/// Runs one case, on any thread.
type RunCase<'a, C> = dyn Fn(&Commands<C>, &Heartbeat) -> Outcome + Sync + 'a;

impl<C: Model<State: Send + Sync>> WorkQueue<'_, C> {
    /// Returns whether it ended early, because of a panic that may be a system's.
    fn run(&self, session: &mut Session<'_, C>, run: &RunCase<'_, C>) -> bool {
        let log = Some(LogReader::from_now()).filter(|_| !session.options().allows_panics);
        let has_stray_panic = || log.as_ref().is_some_and(LogReader::has_unread);
        thread::scope(|scope| {
            let (sender, batches) = mpsc::channel();
            let mut workers = Vec::new();
            for _ in 0..self.threads {
                // The watchdog finds the test's name in that of the thread.
                let name = thread::current().name().unwrap_or_default().to_owned();
                let sender = sender.clone();
                // A label may panic. The others must then stop, since its cases will never be
                // counted.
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
                    && let Some(batch) = session.offset().and_then(|it| early.remove(&it))
                {
                    session.absorb(&batch.passed);
                    if !matches!(batch.end, Some(Outcome::Passed)) {
                        session.adopt(batch.end);
                    }
                }
                self.is_over
                    .fetch_or(session.offset().is_none() || has_stray_panic(), Relaxed);
            }
            if let Some(panic) = workers.into_iter().find_map(|it| it.join().flatten().err()) {
                resume_unwind(panic);
            }
        });
        has_stray_panic()
    }

    /// The body of a worker. It ends at a case that fails, and leaves that to the check's thread.
    fn work(&self, run: &RunCase<'_, C>, sender: &Sender<Batch>) {
        let check = Check {
            options: self.options.clone(),
            labels: self.labels.to_vec(),
            ..Check::with(self.generator.clone())
        };
        let Ok(mut session) = Session::start(&check, Method::default()) else {
            return;
        };
        for offsets in (1..).map_while(|number| self.take_cases(number)) {
            let mut start = offsets.start;
            for offset in offsets.clone() {
                if self.is_over.load(Relaxed) {
                    return;
                }
                let case = session.case_at(offset);
                let end = (case.as_ref()).map(|case| run(&case.commands, &session.heartbeat));
                if let (Some(case), Some(Outcome::Passed)) = (case, &end) {
                    session.record(case, Outcome::Passed.into());
                    if offset + 1 < offsets.end {
                        continue;
                    }
                }
                let goes_on = matches!(end, Some(Outcome::Passed | Outcome::Inconclusive(_)));
                let passed = session.take_summary();
                if sender.send(Batch { start, passed, end }).is_err() || !goes_on {
                    return;
                }
                start = offset + 1;
            }
        }
    }

    /// The cases of a worker's batch with this number, unless the cases or the time have run out.
    fn take_cases(&self, number: u64) -> Option<Range<u64>> {
        if self.deadline.is_some_and(|it| Instant::now() >= it) {
            return None;
        }
        // Batches start small, in case each case is slow, and shrink toward the end.
        let left = self.offsets.end.saturating_sub(self.taken.load(Relaxed));
        let size = (left / (4 * self.threads))
            .min(number / 4)
            .clamp(1, MAX_BATCH);
        let start = self.taken.fetch_add(size, Relaxed);
        (start < self.offsets.end).then(|| start..(start + size).min(self.offsets.end))
    }
}
