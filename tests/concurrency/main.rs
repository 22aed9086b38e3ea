//! Concurrent checks, and the linearizability checker.
#![allow(
    clippy::duplicate_mod,
    reason = "`races` is built on the locks of std and of shuttle"
)]

mod history;
#[cfg(feature = "shuttle")]
mod shuttle;
#[path = "../support/mod.rs"]
mod support;
mod threads;
mod timeline;
