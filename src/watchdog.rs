//! A thread that watches a check: for hangs, for slow shrinking, for async deadlines, and to
//! show progress.

use std::fs::File;
use std::io::{IsTerminal, Seek, Write, stderr};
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
/// How long a failure is held before it is printed, since the job may be killed. Smaller ones
/// follow at intervals that grow by this factor.
const HOLD_TIME: Duration = Duration::from_secs(3);
const HOLD_GROWTH: u32 = 4;
/// The status of a test program whose tests failed.
const FAILED: i32 = 101;

/// Writes out the running case up to a position, and how to repeat it.
pub(crate) type Describe = Arc<dyn Fn(Position) -> String + Send + Sync>;

/// A failure that is known, and not yet reported.
pub(crate) struct InHand {
    pub position: Position,
    pub message: String,
    /// `None` for the running case.
    pub describe: Option<Describe>,
}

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
    /// The failure of the running case, while its system is torn down.
    pub this_run: Option<InHand>,
    /// The smallest failure so far, unless it has been printed.
    smallest: Option<InHand>,
    /// Whether a parent process watches for hangs instead.
    is_child: bool,
}

impl Status {
    pub fn hold(&mut self, failure: InHand) {
        self.smallest = Some(failure);
    }
}

#[derive(Default)]
struct Shared {
    position: AtomicU64,
    status: Mutex<Status>,
}

impl Shared {
    fn position(&self) -> Position {
        Position::unpack(self.position.load(Relaxed))
    }

    fn status(&self) -> MutexGuard<'_, Status> {
        lock(&self.status)
    }
}

/// A check's side of the watchdog. The default has no thread behind it.
#[derive(Default)]
pub(crate) struct Pulse {
    pub timeout: Option<Duration>,
    /// Whether a panic that the system catches itself fails a case.
    pub forbids_panics: bool,
    /// In a child process, where the parent reads the position.
    position_file: Option<File>,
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
        // Miri fails a program that leaves a thread behind, and its clock is no measure of a hang.
        if cfg!(miri) {
            let mut pulse = Self::default();
            pulse.timeout = timeout;
            return Ok(pulse);
        }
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
            forbids_panics: false,
            position_file: None,
            shared,
            thread: Some((sender, builder.spawn(move || watchdog.watch(&alarms))?)),
            started: Some(started),
        })
    }

    #[inline(always)]
    pub fn enter(&self, number: usize, stage: Stage) {
        let packed = Position { number, stage }.pack();
        self.shared.position.store(packed, Relaxed);
        if let Some(file) = &self.position_file {
            write_position(file, packed);
        }
    }

    pub fn report_to(&mut self, file: Option<File>) {
        self.position_file = file;
        self.status().is_child = true;
    }

    pub fn position(&self) -> Position {
        self.shared.position()
    }

    pub fn status(&self) -> MutexGuard<'_, Status> {
        self.shared.status()
    }

    /// Stands in for a timer, so that no particular runtime is needed.
    pub fn wake_at(&self, deadline: Instant, waker: &Waker) {
        match &self.thread {
            Some((alarms, _)) => _ = alarms.send((deadline, waker.clone())),
            None => waker.wake_by_ref(),
        }
    }
}

#[cold]
fn write_position(mut file: &File, packed: u64) {
    _ = (file.rewind()).and_then(|()| file.write_all(&packed.to_le_bytes()));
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
        let (mut held_since, mut hold_time) = (None::<Instant>, HOLD_TIME);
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

            let (mut status, position) = (self.shared.status(), self.shared.position());
            if status.is_child {
                continue;
            }
            let is_holding = status.shrunk_to.is_some() || status.this_run.is_some();
            held_since = is_holding.then(|| held_since.unwrap_or_else(Instant::now));
            if held_since.is_some_and(|held| held.elapsed() >= hold_time)
                && self.print_in_hand(&mut status)
            {
                hold_time *= HOLD_GROWTH;
            }
            let now = Some((status.runs, position));
            if now != seen || position.stage == Stage::Idle {
                (seen, since) = (now, Instant::now());
            }
            // The timeout is for the system.
            let exit_after = self.exit_after.filter(|_| position.stage != Stage::Model);
            if exit_after.is_some_and(|limit| since.elapsed() >= limit) {
                self.print_in_hand(&mut status);
                let ending = "It cannot be stopped, so the test program exits.";
                print(&self.hang(&status, position, since.elapsed(), ending));
                std::process::exit(FAILED);
            } else if !warned && position.stage != Stage::Idle && since.elapsed() >= self.warn_after
            {
                warned = true;
                self.print_in_hand(&mut status);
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

    /// Prints the failure in hand, and says whether there was one that is news.
    fn print_in_hand(&self, status: &mut Status) -> bool {
        let (failure, doing) = match status.shrunk_to {
            Some(_) => (status.smallest.take(), "shrinking"),
            None => (status.this_run.take(), "tearing down"),
        };
        let Some(failure) = failure else {
            return false;
        };
        let describe = failure.describe.as_ref().or(status.describe.as_ref());
        let case = describe.map(|describe| describe(failure.position));
        let (name, message, case) = (&self.name, failure.message, case.unwrap_or_default());
        print(&format!(
            "\n{name} has failed, and is still {doing}: {message}\n\n{case}\n"
        ));
        true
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
