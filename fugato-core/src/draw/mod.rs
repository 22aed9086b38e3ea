//! [`Draw`], and the sources that answer it: random, replayed, or a fuzzer's bytes.

mod any;
mod bias;
#[cfg(feature = "arbitrary")]
mod byte_source;
#[allow(
    clippy::module_inception,
    reason = "the folder is named for its main type"
)]
mod draw;
mod goal;
mod random_source;
mod replay_source;
mod scalar;
mod source;
mod supply;
mod weights;

#[cfg(feature = "arbitrary")]
pub(crate) use byte_source::ByteSource;
pub use draw::Draw;
pub(crate) use draw::lengths;
pub(crate) use goal::Goal;
pub use goal::Obstacle;
pub(crate) use random_source::RandomSource;
pub(crate) use replay_source::{Repair, ReplaySource};
pub use scalar::Scalar;
pub(crate) use scalar::char_number;
pub(crate) use source::Source;
pub(crate) use supply::Supply;
pub(crate) use weights::Weights;
