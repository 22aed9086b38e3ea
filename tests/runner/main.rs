//! Sequential checks: their settings, reports and files.

mod check;
#[cfg(feature = "graph")]
mod graph;
#[cfg(feature = "infer")]
mod infer;
mod process;
#[cfg(feature = "serde")]
mod regressions;
mod report;
#[path = "../support/mod.rs"]
mod support;
mod threads;
mod tours;
