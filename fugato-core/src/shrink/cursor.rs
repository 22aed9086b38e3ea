//! The place of a search among the passes, and where it goes next.

use std::sync::Arc;

use super::passes::{Depth, PASSES, Pass, Resume, Tier};
use crate::hash::StableSet;

/// Where a search stands. A *shape* is a hash of a sequence's kinds, in any order.
#[derive(Clone, Default)]
pub(crate) struct Cursor {
    pass: usize,
    pub(super) position: usize,
    /// The index of the next edit at this position.
    pub(super) edit: usize,
    /// Whether an edit at this position has just succeeded.
    has_succeeded: bool,
    /// Whether the sequence changed since the cheap passes last began.
    has_changed: bool,
    is_walk: bool,
    /// The shape that the costly passes last gave up on.
    settled: Option<u64>,
    /// The shape that was last polished to the end.
    polished: Option<u64>,
    /// How many candidates polishing has offered.
    pub(super) polish_offers: usize,
    /// The ids of the recordings offered so far.
    pub(super) offered: Arc<StableSet<u64>>,
}

impl Cursor {
    pub fn finished() -> Self {
        Self::default().at(PASSES.len())
    }

    /// `None` once the search is over.
    pub(super) fn pass(&self) -> Option<&'static Pass> {
        PASSES.get(self.pass)
    }

    /// A race becomes a walk when it loses its branches, and the passes then begin again.
    pub(super) fn set_is_walk(&mut self, is_walk: bool) {
        if is_walk != self.is_walk {
            *self = Self {
                is_walk,
                ..self.at(0)
            };
        }
    }

    fn at(&self, pass: usize) -> Self {
        Self {
            pass,
            position: 0,
            edit: 0,
            has_succeeded: false,
            ..self.clone()
        }
    }

    /// Where to go on from if the edit at this cursor still fails.
    pub(super) fn after_success(&self) -> Self {
        let pass = &PASSES[self.pass];
        let mut next = match pass.resume {
            Resume::SameEdit => self.clone(),
            Resume::SamePosition => Self {
                has_succeeded: true,
                edit: 0,
                ..self.clone()
            },
            Resume::NextPass => self.at(self.pass + 1),
            Resume::CheapPasses => self.at(start(Tier::Cheap)),
        };
        next.has_changed |= pass.tier != Tier::Opening && pass.resume != Resume::CheapPasses;
        next
    }

    pub(super) fn depth(&self, shape: u64) -> Depth {
        if self.has_succeeded {
            Depth::Search
        } else if self.polished == Some(shape) {
            Depth::Glance
        } else {
            Depth::Probe
        }
    }

    pub(super) fn next_position(&mut self) {
        self.position += 1;
        (self.edit, self.has_succeeded) = (0, false);
    }

    pub(super) fn next_pass(&mut self, shape: u64) {
        let mut pass = self.pass + 1;
        if pass == start(Tier::Polish) {
            self.settled = Some(shape);
        }
        if pass == PASSES.len() {
            self.polished = Some(shape);
        }
        if self.has_changed && (pass == start(Tier::Costly) || pass == PASSES.len()) {
            self.has_changed = false;
            pass = start(Tier::Cheap);
        } else if pass == start(Tier::Costly) && self.settled == Some(shape) {
            pass = start(Tier::Polish);
        }
        *self = self.at(pass);
    }
}

/// The index of a tier's first pass.
fn start(tier: Tier) -> usize {
    let first = PASSES.iter().position(|pass| pass.tier == tier);
    first.unwrap_or(PASSES.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The tiers that a search goes through from here if nothing more succeeds.
    fn tiers(mut cursor: Cursor, shape: u64) -> Vec<Tier> {
        let mut tiers = Vec::new();
        while let Some(pass) = cursor.pass() {
            tiers.push(pass.tier);
            cursor.next_pass(shape);
        }
        tiers.dedup();
        tiers
    }

    /// A search of this shape that has come to the first pass of a tier.
    fn come_to(tier: Tier, shape: u64) -> Cursor {
        let mut cursor = Cursor::default();
        while cursor.pass != start(tier) {
            cursor.next_pass(shape);
        }
        cursor
    }

    #[test]
    fn with_no_success_each_tier_runs_once() {
        let all = [Tier::Opening, Tier::Cheap, Tier::Costly, Tier::Polish];
        assert_eq!(tiers(Cursor::default(), 1), all);
        assert_eq!(tiers(Cursor::finished(), 1), []);
    }

    #[test]
    fn a_cheap_success_repeats_the_cheap_passes_before_any_costly_one() {
        let mut cursor = come_to(Tier::Cheap, 1).after_success();
        assert_eq!(cursor.depth(1), Depth::Search);
        let mut cheap = 0;
        while cursor.pass().unwrap().tier == Tier::Cheap {
            cheap += 1;
            cursor.next_pass(1);
        }
        assert_eq!(cheap, 2 * (start(Tier::Costly) - start(Tier::Cheap)));
    }

    #[test]
    fn a_costly_success_goes_back_to_the_cheap_passes() {
        let cursor = come_to(Tier::Costly, 1).after_success();
        assert_eq!(tiers(cursor, 2), [Tier::Cheap, Tier::Costly, Tier::Polish]);
    }

    #[test]
    fn costly_passes_run_again_only_for_another_shape() {
        let polished = come_to(Tier::Polish, 1).after_success();
        let same = [Tier::Polish, Tier::Cheap, Tier::Polish];
        let other = [Tier::Polish, Tier::Cheap, Tier::Costly, Tier::Polish];
        assert_eq!(tiers(polished.clone(), 1), same);
        assert_eq!(tiers(polished, 2), other);
    }

    #[test]
    fn values_of_a_polished_shape_get_only_a_glance() {
        let mut cursor = Cursor::default();
        assert_eq!(cursor.depth(1), Depth::Probe);
        while cursor.pass().is_some() {
            cursor.next_pass(1);
        }
        assert_eq!(
            [cursor.depth(1), cursor.depth(2)],
            [Depth::Glance, Depth::Probe]
        );
    }

    #[test]
    fn a_sequence_that_becomes_a_walk_starts_over() {
        let mut cursor = come_to(Tier::Polish, 1);
        cursor.set_is_walk(false);
        assert_eq!(cursor.pass, start(Tier::Polish));
        cursor.set_is_walk(true);
        assert_eq!(cursor.pass, 0);
    }
}
