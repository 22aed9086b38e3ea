//! Running one case once: calling the system, catching its panics, and noticing a hang.

// Each group may use only those above it.

mod panics;
mod parts;
mod pause;
mod position;

mod evidence;
mod status;

mod watchdog;

mod heartbeat;

mod commands;

mod sequential;

pub(crate) use commands::run_commands;
pub(crate) use evidence::{Evidence, Outcome, Span};
pub(crate) use heartbeat::Heartbeat;
pub(crate) use panics::{LogReader, catch, catch_noting, lock};
#[cfg(feature = "shuttle")]
pub(crate) use panics::{chain_hook, mute_hook};
pub(crate) use parts::Parts;
pub(crate) use pause::{block_on, pause, yield_now};
pub(crate) use position::{Activity, Position};
pub(crate) use sequential::{ReusedStates, execute, execute_blocking, show, test_property};
pub(crate) use status::{Describe, PendingFailure};
