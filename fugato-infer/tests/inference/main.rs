//! Inference through its public interface.
//!
//! Two sets of tests are ignored by default: those with `corpus` in their path read the shared
//! corpus, and those with `slow` in their name work at a scale that takes seconds or minutes.

mod data;
mod machine;
mod network;
mod read;
mod support;
mod versions;
