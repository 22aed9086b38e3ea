//! Making new sequences. One loop, in `builder`, serves each way of choosing their commands.

mod builder;
mod chooser;
#[cfg(feature = "arbitrary")]
mod decode;
mod follow;
mod guide;
mod mix;
mod nested;
mod random;
mod reach;
mod retries;
mod settings;

pub(crate) use builder::Blueprint;
#[cfg(feature = "arbitrary")]
pub(crate) use decode::decode;
pub(crate) use follow::follow;
pub(crate) use random::{first_free_var, random};
pub(crate) use reach::reach;
pub(crate) use settings::{DEFAULT_LENGTH, MAX_LENGTH, Settings, Turn};
