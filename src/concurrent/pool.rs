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
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use fugato_core::runner::chain;

use super::STACK;
use super::run::Job;
use super::seat::Seat;

/// How long a thread spins for the others before it lets other work run.
const SPIN: Duration = Duration::from_micros(100);
/// How long it then yields before it starts to sleep.
const YIELD: Duration = Duration::from_millis(2);

/// Threads that leave the start within this time of each other were running at once.
const SAME_MOMENT: Duration = Duration::from_micros(50);

/// How the threads of a run began.
#[derive(Clone, Copy, Default)]
pub(super) struct Start {
    /// How long they took to get ready.
    pub waited: Duration,
    /// Whether two were running at once. If not, calls overlap only where one sleeps or is
    /// interrupted, which tells nothing about the rest of it.
    pub is_parallel: bool,
}

/// The threads end when the last clone is dropped, unless they are stuck.
#[derive(Clone)]
pub(super) struct Pool {
    /// The leader, and then a thread for each branch.
    workers: Arc<[(Sender<Job>, Seat)]>,
    cores: usize,
}

// `inline` keeps the channels out of the build of a user who checks no races.
impl Pool {
    #[inline]
    pub fn new(size: usize, handles: &mut Vec<JoinHandle<()>>) -> io::Result<Self> {
        // Other test programs should not all settle on the same cores.
        let first = RandomState::new().hash_one(()) as usize / 2;
        let spawn = |number: usize| {
            let seat = Seat::new(first + number);
            let (sender, jobs) = mpsc::channel::<Job>();
            let builder = thread::Builder::new().name(format!("fugato worker {number}"));
            handles.push(builder.stack_size(STACK).spawn(move || {
                // The leader runs the rest of the case, so it stays free.
                if number > 0 {
                    seat.take();
                }
                jobs.iter().for_each(|job| job());
            })?);
            Ok((sender, seat))
        };
        Ok(Self {
            workers: (0..=size).map(spawn).collect::<io::Result<_>>()?,
            cores: Seat::new(first).cores(),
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

    /// Runs each job on its own thread, and sleeps until all have ended.
    #[inline]
    pub fn together(&self, jobs: Vec<Job>, seed: u64) -> Start {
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
                let left_at = Instant::now();
                (0..skew).for_each(|turn| _ = black_box(turn));
                job();
                seat.take();
                _ = sender.send((left_at, waited));
            }));
        }
        drop(sender);
        let mut starts = Vec::from_iter(endings);
        starts.sort_unstable();
        let is_together = |pair: &[(Instant, Duration)]| pair[1].0 - pair[0].0 <= SAME_MOMENT;
        Start {
            waited: starts.iter().map(|start| start.1).max().unwrap_or_default(),
            // Miri has one core, and switches threads anywhere.
            is_parallel: cfg!(miri) || (self.cores > 1 && starts.windows(2).any(is_together)),
        }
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
