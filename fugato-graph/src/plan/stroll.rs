//! Walks at random in thought, where a search has too many states.
//!
//! A search looks at every state near its start, and a stroll at few, but far away. Scripts
//! draw the same numbers on the same walk, so one that succeeds can be followed.

use fastrand::Rng;

use super::router::Router;
use crate::Error;
use crate::graph::{LinkId, Position};

/// The links that the first stroll tries. It may lock itself out, so others begin afresh,
/// each with half as many again.
const FIRST: usize = 64;
/// Someone has to walk what is found.
const LONGEST: usize = 200_000;

impl Router<'_> {
    /// A legal way to take a wanted link, if chance finds one with this much work.
    pub fn stroll(
        &mut self,
        from: &Position,
        is_wanted: &dyn Fn(LinkId) -> bool,
        is_barred: &dyn Fn(LinkId) -> bool,
        work: usize,
    ) -> Result<Option<Vec<LinkId>>, Error> {
        let (layout, deadline) = (self.layout, self.spent() + work);
        let (mut random, mut length) = (Rng::with_seed(self.effort as u64), FIRST);
        while self.spent() < deadline {
            let (mut position, mut links) = (from.clone(), Vec::new());
            for _ in 0..length.min(LONGEST) {
                self.effort += 1;
                let exits = layout.exits(position.vertex);
                if exits.is_empty() || self.spent() >= deadline {
                    break;
                }
                let link = random.usize(exits);
                if !self.is_shut(link)
                    && !is_barred(link)
                    && let Some(next) = self.attempt(link, &position)?
                {
                    position = next;
                    links.push(link);
                    if is_wanted(link) {
                        return Ok(Some(links));
                    }
                }
            }
            length = length.saturating_add(length / 2);
        }
        Ok(None)
    }
}
