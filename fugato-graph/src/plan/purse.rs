//! How much work scripts may do while a route is sought.

use super::router::Router;
use crate::graph::Layout;
use crate::script::SECOND;

/// The work that scripts may do for each position that a search has patience for.
const WORK_PER_POSITION: usize = 16;
/// The work that they may do however little is left, since most guards are easy.
const LEAST_WORK: usize = SECOND / 40;
/// The allowances that a router has for all its searches.
const PURSE: usize = 3;

/// The work that scripts may do in one phase of planning. A large graph has more.
pub(crate) fn allowance(layout: &Layout) -> usize {
    SECOND / 2 * (1 + layout.links.len() / 100).min(8)
}

impl Router<'_> {
    /// Fills the purse again, after other work on this thread.
    pub fn resume(&mut self) -> &mut Self {
        self.layout.scripts.open_account();
        self.gauge = self.layout.scripts.gauge();
        self
    }

    /// All the work so far.
    pub(super) fn spent(&self) -> usize {
        self.effort + self.gauge.work()
    }

    /// The work that scripts may still do.
    pub(super) fn purse(&self) -> usize {
        (PURSE * allowance(self.layout)).saturating_sub(self.gauge.work())
    }

    /// The work that scripts may do for one try at a guard, which leaves most for others.
    pub(super) fn share(&self, patience: usize) -> usize {
        let share = (self.purse() / 4).min(WORK_PER_POSITION * patience);
        share.max(LEAST_WORK)
    }

    pub(super) fn deadline(&self, patience: usize) -> usize {
        self.gauge.work() + self.share(patience)
    }
}
