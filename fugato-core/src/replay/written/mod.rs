//! Commands that were written or loaded, and so have no record of draws.

mod inverse;
mod refusal;
mod witness;

pub(super) use refusal::own_refusal;
pub(crate) use refusal::{kind_refusal, nested_reason, refusal};
pub(crate) use witness::Witness;
