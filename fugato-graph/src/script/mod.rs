//! Guards and actions.
//!
//! Planning and shrinking try many futures of one state, so the variables live in Rust
//! as [`Variables`], and a script is a pure function of those that it names.

mod clock;
mod dependencies;
mod dialect;
mod engine;
mod memo;
mod meter;
mod outline;
mod resident;
mod scripts;
mod source;
mod supervisor;
mod symbols;
mod tokens;
mod usage;
mod value;

pub(crate) use meter::WORK_PER_SECOND;
pub(crate) use resident::Resident;
pub(crate) use scripts::Scripts;
pub(crate) use source::ScriptId;
pub use value::Variable;
pub(crate) use value::{RANDOM, Slot, Value, Variables};
