//! A benchmark of stateful property-testing libraries on planted bugs.
//!
//! A [`Case`] describes a model and a buggy system without reference to any
//! library. A [`Harness`] drives any case with one library. Every count is
//! taken inside [`Sut`], the metered system under test.

pub mod audit;
mod case;
pub mod cases;
pub mod extra;
pub mod fugato;
pub mod held_out;
pub mod longer;
mod meter;
pub mod peers;
pub mod report;

pub use case::{Arg, Case, Command, Domain, Kind, Reply, Suite, Visitor, always};
pub use meter::{
    Budget, Counterexample, Failure, Found, Harness, MAX_LENGTH, Sut, Trial, budget_spent, trial,
};
