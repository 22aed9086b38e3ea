//! What a green check promises: no false pass, no false failure and no lost failure.
//!
//! These tests panic on threads of their own, which makes every check in the process run cases
//! again. So they share no program with the tests that count runs.

mod background;
mod end_states;
mod fork;
mod intermittent;
mod models;
mod reach;
#[path = "../support/mod.rs"]
mod support;
mod written;

use fugato::Model;

/// The model of most of these tests.
#[derive(Clone, Debug, PartialEq, Model)]
#[model(state = u32)]
enum Tally {
    #[model(next_state = |total, amount| *total += amount)]
    Add(#[model(args = 0..20)] u32),
    Look,
}
