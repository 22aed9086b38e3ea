//! Running one case once: calling the system, catching its panics, and noticing a hang.

pub(crate) mod commands;
pub(crate) mod evidence;
pub(crate) mod heartbeat;
pub(crate) mod panics;
pub(crate) mod parts;
pub(crate) mod pause;
pub(crate) mod position;
pub(crate) mod sequential;
mod status;
mod watchdog;

pub(crate) use status::{Describe, PendingFailure};
