//! The prefix, branches and suffix of a case.

use std::ops::Range;

use crate::{Commands, Model};

/// A case's commands, by index. With no branches, all are in the prefix.
pub(crate) struct Parts {
    /// From the first command of a branch to the last. The prefix comes before it, and
    /// the suffix after.
    pub parallel: Range<usize>,
    /// The commands of each branch. None is empty.
    pub branches: Vec<Vec<usize>>,
}

impl Parts {
    pub fn of<C: Model>(commands: &Commands<C>) -> Self {
        let branch_of = commands.branches();
        let parallel = commands.parallel();
        let branch =
            |number| Vec::from_iter(parallel.clone().filter(|&index| branch_of[index] == number));
        let branches = (1..=branch_of.iter().copied().max().unwrap_or(0)).map(branch);
        Self {
            branches: branches.filter(|branch| !branch.is_empty()).collect(),
            parallel,
        }
    }
}
