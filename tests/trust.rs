//! What a green check promises: no false pass, no false failure and no lost failure.

mod support;

#[path = "trust/background.rs"]
mod background;
#[path = "trust/end_states.rs"]
mod end_states;
#[path = "trust/fork.rs"]
mod fork;
#[path = "trust/intermittent.rs"]
mod intermittent;
#[path = "trust/models.rs"]
mod models;
#[path = "trust/reach.rs"]
mod reach;
#[path = "trust/written.rs"]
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
