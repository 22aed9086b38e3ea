//! Threads that start their jobs at the same moment.
//!
//! New threads, or ones woken by a barrier, start microseconds apart, and most
//! races last nanoseconds. So these are reused, pinned to distinct cores, and
//! spin until all are ready.

use std::hash::{BuildHasher, RandomState};
use std::hint::{black_box, spin_loop};
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use fugato_core::__private::chain;

use super::run::Job;

/// How long a thread spins for the others before it lets other work run.
const SPIN: Duration = Duration::from_micros(100);
/// How long it then yields before it starts to sleep.
const YIELD: Duration = Duration::from_millis(2);
/// The stack that the test harness gives a test.
const STACK: usize = 8 << 20;

/// The threads are detached: one that deadlocks can only be left behind.
#[derive(Clone)]
pub(super) struct Pool {
    workers: Arc<[Sender<Job>]>,
    retired: Arc<AtomicBool>,
}

impl Pool {
    pub fn new(size: usize) -> io::Result<Self> {
        let cores = core_affinity::get_core_ids().unwrap_or_default();
        // Other test programs should not all settle on the same cores.
        let first = RandomState::new().hash_one(()) as usize % cores.len().max(1);
        let spawn = |number: usize| {
            let core = cores.iter().copied().cycle().nth(first + number);
            let (sender, jobs) = mpsc::channel();
            let builder = thread::Builder::new().name(format!("fugato branch {}", number + 1));
            builder.stack_size(STACK).spawn(move || {
                core.map(core_affinity::set_for_current);
                work(&jobs);
            })?;
            Ok(sender)
        };
        Ok(Self {
            workers: (0..size).map(spawn).collect::<io::Result<_>>()?,
            retired: Arc::default(),
        })
    }

    pub fn size(&self) -> usize {
        self.workers.len()
    }

    /// Gives a job to the first thread, which may call [`Self::together`].
    pub fn lead(&self, job: Job) {
        _ = self.workers[0].send(job);
    }

    /// From the first thread, runs one job itself and one on each of the others.
    /// Returns how long it waited for them to be ready.
    pub fn together(&self, jobs: Vec<Job>, seed: u64) -> Duration {
        let count = jobs.len();
        let counters = Arc::new([AtomicUsize::new(0), AtomicUsize::new(0)]);
        let launch = |number: usize, job: Job| {
            let (counters, retired) = (Arc::clone(&counters), Arc::clone(&self.retired));
            // Up to 512 turns of a loop, so that each alignment of the calls comes up.
            let dice = chain(seed, number as u64);
            let skew = (dice >> 32) % (1 << (dice % 10));
            move || {
                let [ready, done] = &*counters;
                ready.fetch_add(1, SeqCst);
                let waited = wait(|| ready.load(SeqCst) == count || retired.load(SeqCst));
                (0..skew).for_each(|turn| _ = black_box(turn));
                job();
                done.fetch_add(1, SeqCst);
                waited
            }
        };
        let mut jobs = jobs
            .into_iter()
            .enumerate()
            .map(|(number, job)| launch(number, job));
        let own = jobs.next();
        for (worker, job) in self.workers[1..].iter().zip(jobs) {
            _ = worker.send(Box::new(move || _ = job()));
        }
        let waited = own.map(|job| job()).unwrap_or_default();
        wait(|| counters[1].load(SeqCst) == count || self.retired.load(SeqCst));
        waited
    }

    /// Lets the threads that are only waiting for a stuck one go.
    pub fn retire(self) {
        self.retired.store(true, SeqCst);
    }
}

fn work(jobs: &Receiver<Job>) {
    while let Ok(job) = jobs.recv() {
        job();
    }
}

/// Returns how long it took.
fn wait(ready: impl Fn() -> bool) -> Duration {
    let (start, mut waited) = (Instant::now(), Duration::ZERO);
    loop {
        for _ in 0..64 {
            if ready() {
                return waited;
            }
            spin_loop();
        }
        waited = start.elapsed();
        if waited > YIELD {
            thread::sleep(SPIN);
        } else if waited > SPIN {
            thread::yield_now();
        }
    }
}
