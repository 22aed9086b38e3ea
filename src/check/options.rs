//! The settings of a check that do not depend on its model.

use std::path::PathBuf;
use std::time::Duration;

use super::shard::Shard;

const DEFAULT_CASES: u64 = 256;

#[derive(Clone, Debug)]
pub(super) struct Options {
    pub name: Option<String>,
    pub seed: Option<u64>,
    pub cases: Option<u64>,
    pub time: Option<Duration>,
    pub timeout: Option<Duration>,
    pub hang_time: Duration,
    pub shrink_runs: u64,
    pub shrink_time: Duration,
    pub trace: bool,
    pub cover_all: bool,
    /// `None` to fork only after a run that never ended.
    pub fork: Option<bool>,
    pub allows_panics: bool,
    pub repetitions: u64,
    pub shard: Shard,
    pub shows_progress: bool,
    pub branches: usize,
    pub branch_length: usize,
    pub timeline: Option<PathBuf>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            name: None,
            seed: None,
            cases: None,
            time: None,
            timeout: None,
            hang_time: Duration::from_secs(60),
            shrink_runs: 20_000,
            shrink_time: Duration::from_secs(300),
            trace: false,
            cover_all: false,
            fork: None,
            allows_panics: false,
            repetitions: 1,
            shard: Shard::WHOLE,
            shows_progress: true,
            branches: 2,
            branch_length: 3,
            timeline: None,
        }
    }
}

impl Options {
    /// How many generated cases must pass, in all shards together.
    pub fn case_limit(&self) -> Option<u64> {
        self.cases.or(self.time.is_none().then_some(DEFAULT_CASES))
    }

    /// Whether a check is sure to get as far as case `index`.
    pub fn reaches(&self, index: u64) -> bool {
        self.time.is_none() && self.case_limit().is_some_and(|limit| index < limit)
    }
}
