//! Threads that start their jobs at the same moment.
//!
//! New threads, or ones woken by a barrier, start microseconds apart, and most
//! races last nanoseconds. So these are reused, pinned to distinct cores, and
//! spin until all are ready.

use std::hash::{BuildHasher, RandomState};
use std::hint::{black_box, spin_loop};
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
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
    /// The leader, and then a thread for each branch.
    workers: Arc<[Sender<Job>]>,
}

impl Pool {
    pub fn new(size: usize) -> io::Result<Self> {
        let cores = core_affinity::get_core_ids().unwrap_or_default();
        // Other test programs should not all settle on the same cores.
        let first = RandomState::new().hash_one(()) as usize % cores.len().max(1);
        let spawn = |number: usize| {
            // Threads inherit their pinning, so the leader, which runs all else, has none.
            let core = cores
                .iter()
                .copied()
                .cycle()
                .nth(first + number)
                .filter(|_| number > 0);
            let (sender, jobs) = mpsc::channel();
            let builder = thread::Builder::new().name(format!("fugato worker {number}"));
            builder.stack_size(STACK).spawn(move || {
                core.map(core_affinity::set_for_current);
                work(&jobs);
            })?;
            Ok(sender)
        };
        Ok(Self {
            workers: (0..=size).map(spawn).collect::<io::Result<_>>()?,
        })
    }

    pub fn size(&self) -> usize {
        self.workers.len() - 1
    }

    /// Gives a job to the leader, which may call [`Self::together`].
    pub fn lead(&self, job: Job) {
        _ = self.workers[0].send(job);
    }

    /// Runs each job on its own thread, and sleeps until all have ended. Returns
    /// how long they took to get ready.
    pub fn together(&self, jobs: Vec<Job>, seed: u64) -> Duration {
        let count = jobs.len();
        let (arrivals, (sender, endings)) = (Arc::new(AtomicUsize::new(0)), mpsc::channel());
        for (number, job) in (1..).zip(jobs) {
            let (arrivals, sender) = (Arc::clone(&arrivals), sender.clone());
            // Up to 512 turns of a loop, so that each alignment of the calls comes up.
            let dice = chain(seed, number as u64);
            let skew = (dice >> 32) % (1 << (dice % 10));
            _ = self.workers[number].send(Box::new(move || {
                // Twice, since a thread that waited long may be asleep after once.
                let waited = [count, 2 * count].map(|wanted| {
                    arrivals.fetch_add(1, SeqCst);
                    wait(|| arrivals.load(SeqCst) >= wanted)
                });
                (0..skew).for_each(|turn| _ = black_box(turn));
                job();
                _ = sender.send(waited[0] + waited[1]);
            }));
        }
        drop(sender);
        endings.iter().max().unwrap_or_default()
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
