//! Tests that call Cargo or rustc, to see what the user of a project sees.

mod built;
mod check_history;
mod core_only;
mod examples;
mod features;
mod keep;
#[cfg(unix)]
mod repeat;
#[path = "../support/mod.rs"]
mod support;
mod ui;
