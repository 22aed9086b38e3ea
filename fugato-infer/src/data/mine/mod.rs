//! Finds the data invariants of a log.

mod candidates;
mod equalities;
mod evidence;
mod group;
mod inequality;
mod inherit;
pub(super) mod levels;
mod prover;
mod relations;
mod sample;
mod single;
mod summary;
mod timeline;
mod upstream;
