//! The shell command that repeats a check.

use std::fmt::{self, Display};

use super::invocation::Invocation;
use super::shard::Shard;

/// It is cheap to make. Displaying it reads files, and may start a process.
pub(super) struct RepeatCommand {
    pub invocation: Invocation,
    pub seed: Option<u64>,
    pub shard: Shard,
    /// The number of cases, if the check's own limit may end it too soon.
    pub cases: Option<u64>,
    pub forks: bool,
}

impl Display for RepeatCommand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(seed) = self.seed {
            write!(f, "FUGATO_SEED={seed:016x} ")?;
        }
        if self.shard != Shard::WHOLE {
            write!(f, "FUGATO_SHARD={} ", self.shard)?;
        }
        if let Some(cases) = self.cases {
            write!(f, "FUGATO_CASES={cases} ")?;
        }
        if self.forks {
            f.write_str("FUGATO_FORK=1 ")?;
        }
        f.write_str(&self.invocation.command())
    }
}
