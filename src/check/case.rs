//! A case, with all that another process needs to make it again.

use fugato_core::runner::{Kind, chain};

use crate::concurrent::RetryBudget;
use crate::{Candidates, Commands, Model};

/// A generated case: the seed of its check, and its index in that check.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct CaseId {
    pub seed: u64,
    pub index: u64,
}

impl CaseId {
    pub fn sequence_seed(self) -> u64 {
        chain(self.seed, self.index)
    }
}

/// Where a case comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum CaseSource {
    Replay,
    /// The index of a file, and the number of a sequence in it, from 1.
    Regression(usize, usize),
    /// With its number, from 1.
    Given(usize),
    Remembered(CaseId),
    Generated(CaseId),
    /// Found by a search of the model for a kind that the generated cases missed.
    Reaching(Target),
}

/// What a search of the model looks for, and its seed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Target {
    pub kind: Kind,
    pub seed: u64,
    pub in_branches: bool,
}

impl CaseSource {
    pub fn id(self) -> Option<CaseId> {
        match self {
            Self::Remembered(id) | Self::Generated(id) => Some(id),
            _ => None,
        }
    }

    /// How often a concurrent check runs a case from this source.
    pub fn retry_budget(self) -> RetryBudget {
        match self {
            Self::Generated(_) => RetryBudget::Search,
            // A race stays remembered after it is fixed, so it cannot have the largest budget.
            Self::Remembered(_) | Self::Given(_) | Self::Reaching(_) => RetryBudget::Shrink,
            Self::Replay | Self::Regression(..) => RetryBudget::Replay,
        }
    }

    /// Whether a failure is a new one, to be shrunk and saved.
    pub fn is_new(self) -> bool {
        !matches!(self, Self::Replay | Self::Regression(..))
    }
}

/// One call of `candidates` on the way from a case to a smaller one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct ShrinkStep {
    /// How many commands the failing run had begun, on which the candidates depend.
    pub progress: usize,
    /// The number of the candidate that was taken, from 1, or 0 for none. Even that counts,
    /// since a second call starts afresh.
    pub taken: usize,
}

#[derive(Clone)]
pub(super) struct Case<C: Model> {
    pub commands: Commands<C>,
    pub source: CaseSource,
    /// How shrinking came from the source's case to this one.
    pub path: Vec<ShrinkStep>,
}

impl<C: Model> Case<C> {
    pub fn new(source: CaseSource, commands: Commands<C>) -> Self {
        Self {
            commands,
            source,
            path: Vec::new(),
        }
    }

    /// Starts on the smaller cases, and notes that in the path.
    pub fn candidates(&mut self) -> CaseCandidates<C> {
        let progress = self.commands.progress();
        self.path.push(ShrinkStep { progress, taken: 0 });
        CaseCandidates {
            candidates: self.commands.candidates(),
            source: self.source,
            path: self.path.clone(),
        }
    }
}

/// The candidates of a [`Case`].
pub(super) struct CaseCandidates<C: Model> {
    pub candidates: Candidates<C>,
    source: CaseSource,
    /// The path of the latest candidate.
    path: Vec<ShrinkStep>,
}

impl<C: Model> CaseCandidates<C> {
    /// How many candidates come before the one with this source and path, if it is yet to come.
    pub fn distance_to(&self, source: CaseSource, path: &[ShrinkStep]) -> Option<usize> {
        let ((own, own_earlier), (other, earlier)) = (self.path.split_last()?, path.split_last()?);
        let is_alike =
            source == self.source && earlier == own_earlier && own.progress == other.progress;
        other.taken.checked_sub(own.taken + 1).filter(|_| is_alike)
    }
}

impl<C: Model> Iterator for CaseCandidates<C> {
    type Item = Case<C>;

    fn next(&mut self) -> Option<Case<C>> {
        let commands = self.candidates.next()?;
        self.path.last_mut()?.taken += 1;
        Some(Case {
            commands,
            source: self.source,
            path: self.path.clone(),
        })
    }
}

/// A written sequence with its branches, if it has any.
pub(super) fn with_branches<C: Model>(
    commands: Commands<C>,
    branches: &[u8],
) -> Result<Commands<C>, &'static str> {
    if branches.is_empty() {
        return Ok(commands);
    }
    (commands.with_branches(branches.to_vec()))
        .ok_or("its branches are not legal in every interleaving, or have too many")
}
