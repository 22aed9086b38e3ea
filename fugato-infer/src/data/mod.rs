//! Data invariants: what the states around an event have in common, and new states like them.

mod constraint;
mod disclosure;
mod domains;
mod draw;
mod formula;
mod gaps;
mod invariant;
mod mine;
mod model;
mod number;
mod required;
mod term;
mod text;

pub(crate) use constraint::Constraint;
pub(crate) use domains::Domains;
pub(crate) use gaps::Gaps;
pub use invariant::Invariant;
pub(crate) use mine::levels::infer_data;
pub(crate) use model::DataModel;
pub(crate) use required::Required;
