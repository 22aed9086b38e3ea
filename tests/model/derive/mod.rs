//! `#[derive(Model)]` on input that compiles. `tests/project/ui` has the input that does not.

mod hygiene;
mod keys;
mod lints;
mod results;
