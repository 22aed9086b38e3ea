//! Measures the CPU time of another thread, which stands still while the process is
//! suspended or waits for a processor.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use cpu_time::ProcessTime;

/// The unit of the times in Linux's `/proc`.
const TICK: Duration = Duration::from_millis(10);

/// A thread's CPU clock. Only Linux shows it to other threads without `unsafe`, so
/// elsewhere the clock of the whole process stands in for it.
pub(super) struct ThreadClock {
    stat_file: Option<PathBuf>,
}

impl ThreadClock {
    /// The clock of the calling thread.
    pub fn current() -> Self {
        let stat_file = fs::canonicalize("/proc/thread-self/stat").ok();
        Self {
            stat_file: stat_file.filter(|path| read_stat(path).is_some()),
        }
    }

    /// The CPU time so far, unless the system fails to tell.
    pub fn read(&self) -> Option<Duration> {
        match &self.stat_file {
            Some(path) => read_stat(path),
            None => Some(ProcessTime::try_now().ok()?.as_duration()),
        }
    }
}

/// Adds `utime` and `stime`, which are the 12th and 13th fields after the thread's name.
fn read_stat(path: &Path) -> Option<Duration> {
    let text = fs::read_to_string(path).ok()?;
    let (_, after_name) = text.rsplit_once(')')?;
    let times = after_name.split_whitespace().skip(11).take(2);
    times.map(|ticks| Some(TICK * ticks.parse().ok()?)).sum()
}
