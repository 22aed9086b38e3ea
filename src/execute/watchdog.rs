//! A thread that watches a check: for hangs, for slow shrinking, for async deadlines, and to
//! show progress.

use std::io::{IsTerminal, Write, stderr};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::task::Waker;
use std::time::{Duration, Instant};

use super::panics::lock;
use super::position::{Activity, Position};
use super::status::{Shared, Status};
use crate::text::numbers::count;

const TICK: Duration = Duration::from_millis(100);
/// How long a check runs before it shows progress.
pub(super) const QUIET_TIME: Duration = Duration::from_secs(2);
/// How long past its timeout a call runs before its sequence is printed.
const OVERDUE: Duration = Duration::from_secs(5);
/// How long a failure is held before it is printed, since the job may be killed. Smaller
/// ones follow at intervals that grow by this factor.
const HOLD_TIME: Duration = Duration::from_secs(3);
const HOLD_GROWTH: u32 = 4;
/// The status of a test program whose tests failed.
const FAILED: i32 = 101;

/// When to wake a task.
pub(super) type Alarm = (Instant, Waker);

pub(super) struct Watchdog {
    pub name: String,
    pub shared: Arc<Shared>,
    pub timeout: Option<Duration>,
    pub hang_time: Duration,
    pub started: Instant,
    pub shows_progress: bool,
}

impl Watchdog {
    /// Runs until the sender of `alarms` is dropped.
    pub fn watch(&self, alarms: &Receiver<Alarm>) {
        let past_timeout = |time| Some(self.timeout?.saturating_add(time));
        let warn_after = past_timeout(OVERDUE).map_or(self.hang_time, |it| it.min(self.hang_time));
        let mut alarm: Option<Alarm> = None;
        let (mut seen, mut since, mut warned) = (None, Instant::now(), false);
        let (mut held_since, mut hold_time) = (None::<Instant>, HOLD_TIME);
        let terminal = self.shows_progress && stderr().is_terminal();
        let mut drawn = None::<Instant>;
        loop {
            let until = |(due, _): &Alarm| due.saturating_duration_since(Instant::now());
            match alarms.recv_timeout(alarm.as_ref().map_or(TICK, until).min(TICK)) {
                Ok(next) => alarm = Some(next),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            if let Some((_, waker)) = alarm.take_if(|(due, _)| *due <= Instant::now()) {
                waker.wake();
            }

            let (mut status, position) = (lock(&self.shared.status), self.shared.position());
            if status.is_child {
                continue;
            }
            let is_holding = status.shrunk_to.is_some() || status.this_run.is_some();
            held_since = is_holding.then(|| held_since.unwrap_or_else(Instant::now));
            if held_since.is_some_and(|held| held.elapsed() >= hold_time)
                && self.print_pending(&mut status)
            {
                hold_time *= HOLD_GROWTH;
            }
            let now = Some((status.runs, position));
            if now != seen || position.activity == Activity::Idle {
                (seen, since) = (now, Instant::now());
            }
            // The timeout limits calls of the system, not of the model.
            let exit_after =
                past_timeout(self.hang_time).filter(|_| position.activity != Activity::Model);
            if exit_after.is_some_and(|limit| since.elapsed() >= limit) {
                self.print_pending(&mut status);
                let ending = "It cannot be stopped, so the test program exits.";
                print(&self.hang(&status, position, since.elapsed(), ending));
                std::process::exit(FAILED);
            } else if !warned
                && position.activity != Activity::Idle
                && since.elapsed() >= warn_after
            {
                warned = true;
                self.print_pending(&mut status);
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

    /// Prints the pending failure, and says whether there was one.
    fn print_pending(&self, status: &mut Status) -> bool {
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
        let (name, activity) = (&self.name, position.activity.name());
        let case = status.describe.as_ref().map(|describe| describe(position));
        let case = case.unwrap_or_default();
        format!("\n{name} hangs: {activity} has not returned in {time:.1?}\n\n{case}\n{ending}\n")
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
