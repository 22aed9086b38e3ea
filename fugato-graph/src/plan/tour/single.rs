//! Plans one tour.
//!
//! Minimum-cost flow gives the shortest tour if guards are ignored. Where they allow it,
//! that is the answer. Otherwise its length is a lower bound: a greedy tour is annealed
//! toward it, and a small goal is searched in full.

use super::exact::{self, Outcome};
use super::{anneal, greedy, postman, simulate};
use crate::error::Error;
use crate::graph::{LinkId, Position};
use crate::plan::remaining::Remaining;

/// The links that the exact search may try before annealing, and after it.
const EXACT_BEFORE_ANNEALING: usize = 5_000;
const EXACT_AFTER_ANNEALING: usize = 150_000;
/// The links that it may try when no other method has found a complete tour.
const EXACT_LAST_RESORT: usize = 600_000;

/// The shortest tour that was found, and whether it covers all that remains. If none does,
/// it is one that covers much.
pub(crate) fn tour(
    from: &Position,
    remaining: &Remaining<'_>,
) -> Result<(Vec<LinkId>, bool), Error> {
    if remaining.is_done_at(from.vertex) {
        return Ok((Vec::new(), true));
    }
    remaining.tables.scripts.begin_epoch();
    let postman::Solution { walks, circuits } = postman::solve(from.vertex, remaining)?;
    let order = [walks[0].as_slice(), &circuits].concat();
    if circuits.is_empty()
        && let Some(length) = simulate::covering_length(from, remaining, &order)?
    {
        return Ok((order[..length].to_vec(), true));
    }
    let is_one_walk = walks.len() == 1 && circuits.is_empty();
    let greedy = greedy::best_tour(from, remaining, &order, is_one_walk)?;
    if greedy.is_complete() {
        let bound = remaining.tables.edges_in(&order);
        return Ok((shorten(from, remaining, greedy.links, bound)?, true));
    }
    if walks.len() == 1
        && let Outcome::Shortest(links) =
            exact::shortest(from, remaining, usize::MAX, EXACT_LAST_RESORT)?
    {
        return Ok((links, true));
    }
    Ok((greedy.links, false))
}

/// Shortens a legal tour toward a lower bound on its edges.
pub(super) fn shorten(
    from: &Position,
    remaining: &Remaining<'_>,
    tour: Vec<LinkId>,
    bound: usize,
) -> Result<Vec<LinkId>, Error> {
    let tables = remaining.tables;
    let search = |tour: &[LinkId], max_links: usize| match tables.edges_in(tour) {
        edges if edges <= bound => Ok(Outcome::NoneShorter),
        edges => exact::shortest(from, remaining, edges, max_links + tables.links.len()),
    };
    let tour = match search(&tour, EXACT_BEFORE_ANNEALING)? {
        Outcome::Shortest(links) => return Ok(links),
        Outcome::NoneShorter => return Ok(tour),
        Outcome::Unknown => anneal::shorten(from, remaining, tour, bound)?,
    };
    match search(&tour, EXACT_AFTER_ANNEALING)? {
        Outcome::Shortest(links) => Ok(links),
        Outcome::NoneShorter | Outcome::Unknown => Ok(tour),
    }
}
