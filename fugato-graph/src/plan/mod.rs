//! Plans walks: a route to one link, or a tour that meets a coverage goal.

mod budget;
mod explain;
mod remaining;
mod route;
mod tour;
mod tree;

pub(crate) use budget::phase_budget;
pub(crate) use explain::{Reach, out_of_reach};
pub(crate) use remaining::Remaining;
pub(crate) use route::{Nearby, RouteResult, Router, rollout};
pub(crate) use tour::{suite, tour};
