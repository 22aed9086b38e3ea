//! A thread that watches a check: for hangs, for async deadlines, and to show
//! progress.

use std::io::{IsTerminal, Write, stderr};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::Waker;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::evidence::{Position, Stage};
use crate::panics::lock;
use crate::report::count;

const TICK: Duration = Duration::from_millis(100);
/// How long a check runs before it shows progress.
const QUIET_TIME: Duration = Duration::from_secs(2);
/// How long past its timeout a call runs before its sequence is printed.
const OVERDUE: Duration = Duration::from_secs(5);
/// The status of a test program whose tests failed.
const FAILED: i32 = 101;

/// Writes out the running case up to a position, and how to repeat it.
pub(crate) type Describe = Box<dyn Fn(Position) -> String + Send>;

/// When to wake a task.
type Alarm = (Instant, Waker);

/// What a check is doing, for the watchdog to read.
#[derive(Default)]
pub(crate) struct Status {
    pub runs: u64,
    pub cases: u64,
    /// The length of the smallest failure so far.
    pub shrunk_to: Option<usize>,
    pub describe: Option<Describe>,
}

#[derive(Default)]
struct Shared {
    position: AtomicU64,
    status: Mutex<Status>,
}

impl Shared {
    fn position(&self) -> Position {
        let packed = self.position.load(Relaxed);
        Position {
            number: (packed >> 8) as usize,
            stage: Stage::ALL[(packed & 0xff) as usize].0,
        }
    }

    fn status(&self) -> MutexGuard<'_, Status> {
        lock(&self.status)
    }
}

/// A check's side of the watchdog. The default has no thread behind it.
#[derive(Default)]
pub(crate) struct Pulse {
    pub timeout: Option<Duration>,
    shared: Arc<Shared>,
    thread: Option<(Sender<Alarm>, JoinHandle<()>)>,
    started: Option<Instant>,
}

impl Pulse {
    pub fn watched(
        name: &str,
        timeout: Option<Duration>,
        hang_time: Duration,
        shows_progress: bool,
    ) -> std::io::Result<Self> {
        let (shared, (sender, alarms)) = (Arc::<Shared>::default(), mpsc::channel());
        let started = Instant::now();
        let watchdog = Watchdog {
            name: name.to_owned(),
            shared: Arc::clone(&shared),
            warn_after: timeout.map_or(hang_time, |limit| {
                hang_time.min(limit.saturating_add(OVERDUE))
            }),
            exit_after: timeout.map(|limit| limit.saturating_add(hang_time)),
            started,
            shows_progress,
        };
        let builder = thread::Builder::new().name("fugato watchdog".to_owned());
        Ok(Self {
            timeout,
            shared,
            thread: Some((sender, builder.spawn(move || watchdog.watch(&alarms))?)),
            started: Some(started),
        })
    }

    #[inline(always)]
    pub fn enter(&self, number: usize, stage: Stage) {
        self.shared
            .position
            .store((number as u64) << 8 | stage as u64, Relaxed);
    }

    pub fn position(&self) -> Position {
        self.shared.position()
    }

    pub fn status(&self) -> MutexGuard<'_, Status> {
        self.shared.status()
    }

    /// Stands in for a timer, so that no particular runtime is needed.
    pub fn wake_at(&self, deadline: Instant, waker: &Waker) {
        if let Some((alarms, _)) = &self.thread {
            _ = alarms.send((deadline, waker.clone()));
        }
    }
}

impl Drop for Pulse {
    fn drop(&mut self) {
        // Wait only if there may be a progress line to erase before the report.
        let drew = self
            .started
            .is_some_and(|started| started.elapsed() >= QUIET_TIME);
        if let Some((alarms, thread)) = self.thread.take().filter(|_| drew) {
            drop(alarms);
            _ = thread.join();
        }
    }
}

struct Watchdog {
    name: String,
    shared: Arc<Shared>,
    warn_after: Duration,
    exit_after: Option<Duration>,
    started: Instant,
    shows_progress: bool,
}

impl Watchdog {
    fn watch(&self, alarms: &Receiver<Alarm>) {
        let mut alarm: Option<Alarm> = None;
        let (mut seen, mut since, mut warned) = (None, Instant::now(), false);
        let (mut drawn, terminal) = (
            None::<Instant>,
            self.shows_progress && stderr().is_terminal(),
        );
        loop {
            let due = alarm
                .as_ref()
                .map(|(due, _)| due.saturating_duration_since(Instant::now()));
            match alarms.recv_timeout(due.map_or(TICK, |due| due.min(TICK))) {
                Ok(next) => alarm = Some(next),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            if let Some((_, waker)) = alarm.take_if(|(due, _)| *due <= Instant::now()) {
                waker.wake();
            }

            let (status, position) = (self.shared.status(), self.shared.position());
            let now = Some((status.runs, position));
            if now != seen || position.stage == Stage::Idle {
                (seen, since) = (now, Instant::now());
            }
            // The timeout is for the system.
            let exit_after = self.exit_after.filter(|_| position.stage != Stage::Model);
            if exit_after.is_some_and(|limit| since.elapsed() >= limit) {
                let ending = "It cannot be stopped, so the test program exits.";
                print(&self.hang(&status, position, since.elapsed(), ending));
                std::process::exit(FAILED);
            } else if !warned && position.stage != Stage::Idle && since.elapsed() >= self.warn_after
            {
                warned = true;
                print(&self.hang(&status, position, since.elapsed(), "Still waiting for it."));
            } else if terminal
                && self.started.elapsed() >= QUIET_TIME
                && drawn.is_none_or(|drawn| drawn.elapsed() >= TICK)
            {
                drawn = Some(Instant::now());
                print(&self.progress(&status));
            }
        }
        if drawn.is_some() {
            print(CLEAR_LINE);
        }
    }

    fn hang(&self, status: &Status, position: Position, time: Duration, ending: &str) -> String {
        let (name, stage) = (&self.name, position.stage.name());
        let case = status.describe.as_ref().map(|describe| describe(position));
        let case = case.unwrap_or_default();
        format!("\n{name} hangs: {stage} has not returned in {time:.1?}\n\n{case}\n{ending}\n")
    }

    fn progress(&self, status: &Status) -> String {
        let doing = match status.shrunk_to {
            Some(length) => format!("shrinking, now {}", count(length as u64, "command")),
            None => count(status.cases, "case"),
        };
        format!(
            "{CLEAR_LINE}{}: {doing}, {} s",
            self.name,
            self.started.elapsed().as_secs()
        )
    }
}

const CLEAR_LINE: &str = "\r\x1b[K";

/// Writes to the real stderr: the test harness would swallow `eprint!`.
fn print(text: &str) {
    _ = stderr().write_all(text.as_bytes());
}
