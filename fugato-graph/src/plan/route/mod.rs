//! Finds a route: a legal path from a position to a wanted link.

mod abstraction;
mod breadth_first;
mod rollout;
mod router;
mod search;
mod subgoal;

pub(crate) use breadth_first::Nearby;
pub(crate) use rollout::rollout;
pub(crate) use router::{MIN_POSITIONS, Router};
pub(crate) use search::{Obstacle, RouteResult};
