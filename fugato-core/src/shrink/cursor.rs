//! The place of a search among the passes, and where it goes next.

use std::sync::Arc;

use super::passes::{Depth, PASSES, Pass, ROUTED_PASSES, Resume, Spot, Tier};
use crate::hash::StableSet;

/// Where a search stands.
#[derive(Clone, Default)]
pub(crate) struct Cursor {
    /// Whether `pass` counts in the passes for walks.
    pub(super) routed: bool,
    pub(super) pass: usize,
    position: usize,
    /// Whether an edit at this position has just succeeded.
    again: bool,
    /// The index of the next edit at this spot.
    pub(super) index: usize,
    /// Whether the sequence changed since the cheap passes last began.
    changed: bool,
    /// The kinds of the sequence that the costly passes last gave up on.
    settled: Option<u64>,
    /// The kinds of the sequence that was last polished to the end.
    finished: Option<u64>,
    pub(super) polished: usize,
    pub(super) offered: Arc<StableSet<u64>>,
}

impl Cursor {
    pub fn finished() -> Self {
        Self {
            pass: PASSES.len(),
            ..Self::default()
        }
    }

    pub(super) fn passes(&self) -> &'static [Pass] {
        if self.routed { ROUTED_PASSES } else { PASSES }
    }

    /// Starts on the other list of passes, unless this is in the right one.
    pub(super) fn route(&mut self, routed: bool) {
        if routed != self.routed {
            *self = Self {
                routed,
                ..self.at(0)
            };
        }
    }

    fn at(&self, pass: usize) -> Self {
        Self {
            pass,
            position: 0,
            again: false,
            index: 0,
            ..self.clone()
        }
    }

    /// Where to go on from if the edit at this cursor still fails.
    pub(super) fn after_success(&self) -> Self {
        let pass = &self.passes()[self.pass];
        let mut next = match pass.resume {
            Resume::SameEdit => self.clone(),
            Resume::SameSpot => Self {
                again: true,
                index: 0,
                ..self.clone()
            },
            Resume::NextPass => self.at(self.pass + 1),
            Resume::CheapPasses => self.at(Tier::Cheap.start(self.passes())),
        };
        next.changed |= pass.tier != Tier::Opening && pass.resume != Resume::CheapPasses;
        next
    }

    pub(super) fn spot(&self, shape: u64) -> Spot {
        let depth = match (self.again, self.finished == Some(shape)) {
            (true, _) => Depth::Search,
            (false, true) => Depth::Glance,
            (false, false) => Depth::Probe,
        };
        Spot {
            position: self.position,
            depth,
        }
    }

    pub(super) fn next_spot(&mut self) {
        (self.position, self.again, self.index) = (self.position + 1, false, 0);
    }

    pub(super) fn next_pass(&mut self, shape: u64) {
        let (passes, mut pass) = (self.passes(), self.pass + 1);
        if pass == Tier::Polish.start(passes) {
            self.settled = Some(shape);
        }
        if pass == passes.len() {
            self.finished = Some(shape);
        }
        if self.changed && (pass == Tier::Costly.start(passes) || pass == passes.len()) {
            self.changed = false;
            pass = Tier::Cheap.start(passes);
        } else if pass == Tier::Costly.start(passes) && self.settled == Some(shape) {
            pass = Tier::Polish.start(passes);
        }
        *self = self.at(pass);
    }
}
