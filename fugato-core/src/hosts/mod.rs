//! The traits of other crates, by which they generate, shrink or store sequences.

#[cfg(feature = "arbitrary")]
mod arbitrary;
#[cfg(feature = "proptest")]
mod proptest;
mod quickcheck;
#[cfg(feature = "serde")]
mod serde;

#[cfg(feature = "proptest")]
pub use self::proptest::CommandsTree;
