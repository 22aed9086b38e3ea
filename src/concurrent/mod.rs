//! Atomicity checking: a case's branches run at once, and the history must be
//! one that some order of the calls explains.

// Each group may use only those above it.

mod affinity;
mod budget;
mod log;
mod plan;
mod poison;

mod end_check;
mod linearize;

mod end_states;
mod run;

mod pool;
mod repeated;

mod race;
#[cfg(feature = "shuttle")]
pub(crate) mod shuttle;
mod threads;

pub(crate) use budget::{RetryBudget, shrink_timeout};
#[cfg(feature = "shuttle")]
pub(crate) use end_states::EndStates;
pub(crate) use race::{Repeat, race};
pub(crate) use threads::Threads;
