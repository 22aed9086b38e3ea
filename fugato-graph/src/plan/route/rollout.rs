//! Random walks on a copy of the variables, for where a search has too many states.
//!
//! A search visits every state near its start. A rollout visits few, but gets far. Scripts
//! draw the same random numbers on the same walk, so a successful rollout can be followed.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::search::{LinkFilter, Obstacle, RouteResult, Searcher};
use crate::graph::Position;

/// The links that the first rollout tries. It may lock itself out, so others begin afresh,
/// each with half as many again.
const FIRST_LENGTH: usize = 64;
/// A longer route would be of no use to a test.
const MAX_LENGTH: usize = 200_000;

/// A route to a wanted link, if chance finds one with this much work.
pub(crate) fn rollout(
    searcher: &mut Searcher<'_>,
    from: &Position,
    is_wanted: LinkFilter<'_>,
    is_barred: LinkFilter<'_>,
    work: usize,
) -> RouteResult {
    let work_done = |searcher: &Searcher<'_>| searcher.links_tried + searcher.budget.used();
    let deadline = work_done(searcher) + work;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(searcher.links_tried as u64);
    let mut length = FIRST_LENGTH;
    while work_done(searcher) < deadline {
        let (mut position, mut links) = (from.clone(), Vec::new());
        for _ in 0..length {
            searcher.links_tried += 1;
            let exits = searcher.tables.exits(position.vertex);
            if exits.is_empty() || work_done(searcher) >= deadline {
                break;
            }
            let link = random.random_range(exits);
            let may_be_open = matches!(
                searcher.closed.get(&link),
                None | Some(Obstacle::TooManyStates)
            );
            if may_be_open
                && !is_barred(link)
                && let Some(next) = searcher.try_link(link, &position)?
            {
                position = next;
                links.push(link);
                if is_wanted(link) {
                    return Ok(Some(links));
                }
            }
        }
        length = (length + length / 2).min(MAX_LENGTH);
    }
    Ok(None)
}
