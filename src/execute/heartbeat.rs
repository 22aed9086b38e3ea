//! How a running check shows its watchdog that it makes progress.

use std::fs::File;
use std::io::{Seek, Write};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, MutexGuard};
use std::task::Waker;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::panics::lock;
use super::position::{Activity, Position};
use super::status::{Shared, Status};
use super::watchdog::{Alarm, QUIET_TIME, Watchdog};

/// A check's side of the watchdog. The default has no thread behind it.
#[derive(Default)]
pub(crate) struct Heartbeat {
    pub timeout: Option<Duration>,
    /// Whether a panic that the system catches itself fails a case.
    pub forbids_panics: bool,
    /// In a child process, where the parent reads the position.
    position_file: Option<File>,
    shared: Arc<Shared>,
    /// The watchdog: the way to it, its thread, and when it started.
    thread: Option<(Sender<Alarm>, JoinHandle<()>, Instant)>,
}

impl Heartbeat {
    pub fn watched(
        name: &str,
        timeout: Option<Duration>,
        hang_time: Duration,
        shows_progress: bool,
    ) -> std::io::Result<Self> {
        let (mut heartbeat, started) = (Self::default(), Instant::now());
        heartbeat.timeout = timeout;
        // Miri fails a program that leaves a thread behind, and its clock is no measure of a hang.
        if cfg!(miri) {
            return Ok(heartbeat);
        }
        let watchdog = Watchdog {
            name: name.to_owned(),
            shared: Arc::clone(&heartbeat.shared),
            timeout,
            hang_time,
            started,
            shows_progress,
        };
        let (sender, alarms) = mpsc::channel();
        let builder = thread::Builder::new().name("fugato watchdog".to_owned());
        let thread = builder.spawn(move || watchdog.watch(&alarms))?;
        heartbeat.thread = Some((sender, thread, started));
        Ok(heartbeat)
    }

    /// Notes that the run has begun `number` commands, and is now at this activity.
    #[inline(always)]
    pub fn enter(&self, number: usize, activity: Activity) {
        let packed = Position { number, activity }.pack();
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
        lock(&self.shared.status)
    }

    /// Stands in for a timer, so that no particular runtime is needed.
    pub fn wake_at(&self, deadline: Instant, waker: &Waker) {
        match &self.thread {
            Some((alarms, ..)) => _ = alarms.send((deadline, waker.clone())),
            None => waker.wake_by_ref(),
        }
    }
}

#[cold]
fn write_position(mut file: &File, packed: u64) {
    _ = (file.rewind()).and_then(|()| file.write_all(&packed.to_le_bytes()));
}

impl Drop for Heartbeat {
    fn drop(&mut self) {
        // Wait only if there may be a progress line to erase before the report.
        if let Some((alarms, thread, started)) = self.thread.take()
            && started.elapsed() >= QUIET_TIME
        {
            drop(alarms);
            _ = thread.join();
        }
    }
}
