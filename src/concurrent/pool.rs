//! Threads that start their jobs at the same moment.
//!
//! New threads, or ones woken by a barrier, start microseconds apart, and most
//! races last nanoseconds. So these are reused, wait on distinct cores, and
//! spin until all are ready.

use std::hash::{BuildHasher, RandomState};
use std::hint::{black_box, spin_loop};
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant};

use fugato_core::__private::chain;

use super::STACK;
use super::run::Job;
use super::seat::Seat;

/// How long a thread spins for the others before it lets other work run.
const SPIN: Duration = Duration::from_micros(100);
/// How long it then yields before it starts to sleep.
const YIELD: Duration = Duration::from_millis(2);

/// The threads are detached: one that deadlocks can only be left behind.
#[derive(Clone)]
pub(super) struct Pool {
    /// The leader, and then a thread for each branch.
    workers: Arc<[(Sender<Job>, Seat)]>,
}

// `inline` keeps the channels out of the build of a user who checks no races.
impl Pool {
    #[inline]
    pub fn new(size: usize) -> io::Result<Self> {
        // Other test programs should not all settle on the same cores.
        let first = RandomState::new().hash_one(()) as usize / 2;
        let spawn = |number: usize| {
            let seat = Seat::new(first + number);
            let (sender, jobs) = mpsc::channel::<Job>();
            let builder = thread::Builder::new().name(format!("fugato worker {number}"));
            builder.stack_size(STACK).spawn(move || {
                // The leader runs the rest of the case, so it stays free.
                if number > 0 {
                    seat.take();
                }
                jobs.iter().for_each(|job| job());
            })?;
            Ok((sender, seat))
        };
        Ok(Self {
            workers: (0..=size).map(spawn).collect::<io::Result<_>>()?,
        })
    }

    pub fn size(&self) -> usize {
        self.workers.len() - 1
    }

    /// Gives a job to the leader, which may call [`Self::together`].
    #[inline]
    pub fn lead(&self, job: Job) {
        _ = self.workers[0].0.send(job);
    }

    /// Runs each job on its own thread, and sleeps until all have ended. Returns
    /// how long they took to get ready.
    #[inline]
    pub fn together(&self, jobs: Vec<Job>, seed: u64) -> Duration {
        let count = jobs.len();
        let (arrivals, (sender, endings)) = (Arc::new(AtomicUsize::new(0)), mpsc::channel());
        for (number, job) in (1..).zip(jobs) {
            let (arrivals, sender) = (Arc::clone(&arrivals), sender.clone());
            // Up to 512 turns of a loop, so that each alignment of the calls comes up.
            let dice = chain(seed, number as u64);
            let skew = (dice >> 32) % (1 << (dice % 10));
            let (worker, seat) = (&self.workers[number].0, self.workers[number].1);
            _ = worker.send(Box::new(move || {
                let meet = |wanted| {
                    arrivals.fetch_add(1, SeqCst);
                    wait(|| arrivals.load(SeqCst) >= wanted)
                };
                let mut waited = meet(count);
                // A thread that the system starts would inherit the one core, for good.
                seat.leave();
                // Again, since a thread that waited long may be asleep after once.
                waited += meet(2 * count);
                (0..skew).for_each(|turn| _ = black_box(turn));
                job();
                seat.take();
                _ = sender.send(waited);
            }));
        }
        drop(sender);
        endings.iter().max().unwrap_or_default()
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
