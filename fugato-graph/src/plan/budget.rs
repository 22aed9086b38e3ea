//! How much work scripts may do during planning.

use crate::graph::Tables;
use crate::script::{Scripts, WORK_PER_SECOND};

/// Budgets are measured in this much work. Unit tests, which use them up, get a tenth.
const UNIT: usize = if cfg!(test) {
    WORK_PER_SECOND / 10
} else {
    WORK_PER_SECOND
};
/// The work that scripts may do for each position that a search may visit.
const WORK_PER_POSITION: usize = 16;
/// A search gets this much even if the budget is spent, since most guards are easy.
const MIN_SHARE: usize = UNIT / 40;
/// All the searches of a router share the budget of this many phases.
const ROUTING_PHASES: usize = 3;

/// The work that scripts may do in one phase of planning. A large graph gets more.
pub(crate) fn phase_budget(tables: &Tables) -> usize {
    UNIT / 2 * (1 + tables.links.len() / 100).min(8)
}

/// A limit on the work that scripts do on this thread from now on.
pub(crate) struct Budget<'g> {
    scripts: &'g Scripts,
    start: usize,
    pub total: usize,
}

impl<'g> Budget<'g> {
    pub fn for_phase(tables: &'g Tables) -> Self {
        Self {
            scripts: &tables.scripts,
            start: tables.scripts.work(),
            total: phase_budget(tables),
        }
    }

    pub fn for_routing(tables: &'g Tables) -> Self {
        let mut budget = Self::for_phase(tables);
        budget.total *= ROUTING_PHASES;
        budget
    }

    pub fn used(&self) -> usize {
        self.scripts.work().wrapping_sub(self.start)
    }

    pub fn is_spent(&self) -> bool {
        self.used() >= self.total
    }

    /// The work for one search of this many positions. Most is kept for later searches.
    pub fn share(&self, positions: usize) -> usize {
        let left = self.total.saturating_sub(self.used());
        (left / 4).min(WORK_PER_POSITION * positions).max(MIN_SHARE)
    }

    /// The value of [`used`](Self::used) at which such a search has had its share.
    pub fn deadline(&self, positions: usize) -> usize {
        self.used() + self.share(positions)
    }
}
