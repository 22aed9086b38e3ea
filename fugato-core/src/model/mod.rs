//! The [`Model`] trait, and what can be said of any model.

mod declared;
mod describe;
mod identity;
mod key;
mod landmark;
#[allow(
    clippy::module_inception,
    reason = "the folder is named for its main type"
)]
mod model;
mod sharing;
mod step;

pub use declared::{AnyCommand, Declared, FieldTexts, Mention, Variant, WriteCommand};
pub(crate) use identity::{Reading, identify};
pub use key::Key;
pub use landmark::Landmark;
pub use model::Model;
pub(crate) use sharing::CloneCheck;
pub use step::{Snapshot, Step};
