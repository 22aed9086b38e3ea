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

use super::affinity::CpuAffinity;
use super::run::{Job, STACK};

/// How long a thread spins for the others before it lets other work run.
const SPIN: Duration = Duration::from_micros(100);
/// How long it then yields before it starts to sleep.
const YIELD: Duration = Duration::from_millis(2);

/// Threads that leave the start within this time of each other were running at once.
const SAME_MOMENT: Duration = Duration::from_micros(50);

/// How the threads of a run began.
#[derive(Clone, Copy, Default)]
pub(super) struct Launch {
    /// How long they took to get ready.
    pub waited: Duration,
    /// Whether two were running at once. If not, calls overlap only where one sleeps or is
    /// interrupted, which tells nothing about the rest of it.
    pub is_parallel: bool,
}

struct Worker {
    jobs: Sender<Job>,
    affinity: CpuAffinity,
}

/// The threads end when the last clone is dropped, unless they are stuck.
#[derive(Clone)]
pub(super) struct Pool {
    /// The leader, and then a thread for each branch.
    workers: Arc<[Worker]>,
    cores: usize,
}

// `inline` keeps the channels out of the build of a user who checks no races.
impl Pool {
    #[inline]
    pub fn new(size: usize, handles: &mut Vec<JoinHandle<()>>) -> io::Result<Self> {
        // Other test programs should not all settle on the same cores.
        let first = RandomState::new().hash_one(()) as usize / 2;
        let spawn = |number: usize| {
            let affinity = CpuAffinity::new(first + number);
            let (sender, jobs) = mpsc::channel::<Job>();
            let builder = thread::Builder::new().name(format!("fugato worker {number}"));
            handles.push(builder.stack_size(STACK).spawn(move || {
                // The leader runs the rest of the case, so it is not pinned.
                if number > 0 {
                    affinity.pin();
                }
                jobs.iter().for_each(|job| job());
            })?);
            Ok(Worker {
                jobs: sender,
                affinity,
            })
        };
        Ok(Self {
            workers: (0..=size).map(spawn).collect::<io::Result<_>>()?,
            cores: CpuAffinity::new(first).cores(),
        })
    }

    pub fn size(&self) -> usize {
        self.workers.len() - 1
    }

    /// Gives a job to the leader, which may call [`Self::run_in_parallel`].
    #[inline]
    pub fn lead(&self, job: Job) {
        _ = self.workers[0].jobs.send(job);
    }

    /// Runs each job on its own thread, and sleeps until all have ended.
    #[inline]
    pub fn run_in_parallel(&self, jobs: Vec<Job>, seed: u64) -> Launch {
        let count = jobs.len();
        let (arrivals, (sender, endings)) = (Arc::new(AtomicUsize::new(0)), mpsc::channel());
        for (number, job) in (1..).zip(jobs) {
            let (arrivals, sender) = (Arc::clone(&arrivals), sender.clone());
            // A delay of up to 512 iterations, so that each alignment of the calls comes up.
            let random = chain(seed, number as u64);
            let delay = (random >> 32) % (1 << (random % 10));
            let worker = &self.workers[number];
            let affinity = worker.affinity;
            _ = worker.jobs.send(Box::new(move || {
                let barrier = |wanted| {
                    arrivals.fetch_add(1, SeqCst);
                    wait(|| arrivals.load(SeqCst) >= wanted)
                };
                let mut waited = barrier(count);
                // A thread that the system starts would inherit the one core, for good.
                affinity.unpin();
                // A second barrier, since a thread that waited long at the first may be asleep.
                waited += barrier(2 * count);
                let left_at = Instant::now();
                (0..delay).for_each(|count| _ = black_box(count));
                job();
                affinity.pin();
                _ = sender.send((left_at, waited));
            }));
        }
        drop(sender);
        let (mut starts, waits): (Vec<Instant>, Vec<Duration>) = endings.into_iter().unzip();
        starts.sort_unstable();
        let is_together = |pair: &[Instant]| pair[1] - pair[0] <= SAME_MOMENT;
        Launch {
            waited: waits.into_iter().max().unwrap_or_default(),
            // Miri has one core, and switches threads anywhere.
            is_parallel: cfg!(miri) || (self.cores > 1 && starts.windows(2).any(is_together)),
        }
    }
}

/// Waits until `ready`, and returns how long that took.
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
