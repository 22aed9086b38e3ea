//! Sequences in other libraries.

#[cfg(feature = "arbitrary")]
mod arbitrary;
#[cfg(feature = "serde")]
mod json;
#[cfg(feature = "proptest")]
mod proptest;
mod quickcheck;
