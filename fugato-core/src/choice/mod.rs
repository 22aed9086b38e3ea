//! What a command drew, in the forms that generation writes and shrinking edits.

mod answer;
mod arbitrary;
mod kind;
mod random;
mod record;
mod var;

pub(crate) use answer::{Answer, Decimal, Float, Item, Menu, Number, Pick, Role};
pub(crate) use arbitrary::{ArbitraryValue, MAX_SIZE, size};
pub use kind::Kind;
pub(crate) use random::Random;
pub(crate) use record::{Choice, Record, Site, elements, past, siblings};
pub use var::Var;
