//! Plans tours: the shortest walks that meet a coverage goal.

mod anneal;
mod exact;
mod flow;
mod greedy;
mod moves;
mod paths;
mod postman;
mod simulate;
mod single;
mod suite;

pub(crate) use single::tour;
pub(crate) use suite::suite;
