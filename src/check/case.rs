//! A case, with all that another process needs to make it again.

use fugato_core::runner::{Kind, chain};

use crate::{Candidates, Commands, Model, search};

/// A generated case: the seed of its check, and its place in that check.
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

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    Replay,
    /// The index of a file, and the number of a sequence in it, from 1.
    Regression(usize, usize),
    /// With its number, from 1.
    Given(usize),
    Remembered(CaseId),
    Generated(CaseId),
    /// Found by a search of the model for a kind that the generated cases missed.
    Reaching {
        kind: Kind,
        seed: u64,
        in_branches: bool,
    },
}

impl Source {
    pub fn id(self) -> Option<CaseId> {
        match self {
            Self::Remembered(id) | Self::Generated(id) => Some(id),
            _ => None,
        }
    }

    /// Whether a failure is news, to be shrunk and saved.
    pub fn is_new(self) -> bool {
        !matches!(self, Self::Replay | Self::Regression(..))
    }
}

/// One call of `candidates` on the way from a case to a smaller one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Turn {
    /// How far the failing run had read, which steers the candidates.
    pub read: usize,
    /// The number of the candidate that was taken, from 1, or 0 for none. Even that counts,
    /// since a second call starts afresh.
    pub taken: usize,
}

#[derive(Clone)]
pub(super) struct Case<C: Model> {
    pub commands: Commands<C>,
    pub source: Source,
    /// How shrinking came from the source's case to this one.
    pub path: Vec<Turn>,
}

impl<C: Model> Case<C> {
    pub fn new(source: Source, commands: Commands<C>) -> Self {
        Self {
            commands,
            source,
            path: Vec::new(),
        }
    }
}

impl<C: Model> search::Case for Case<C> {
    type Candidates = Smaller<C>;

    fn candidates(&mut self) -> Smaller<C> {
        let read = self.commands.progress();
        self.path.push(Turn { read, taken: 0 });
        Smaller {
            candidates: self.commands.candidates(),
            source: self.source,
            path: self.path.clone(),
        }
    }
}

/// The candidates of a [`Case`].
pub(super) struct Smaller<C: Model> {
    pub candidates: Candidates<C>,
    source: Source,
    /// That of the latest candidate.
    path: Vec<Turn>,
}

impl<C: Model> Smaller<C> {
    /// How many candidates come before the one with this source and path, if it is yet to come.
    pub fn distance_to(&self, source: Source, path: &[Turn]) -> Option<usize> {
        let ((own, own_way), (other, way)) = (self.path.split_last()?, path.split_last()?);
        let is_alike = source == self.source && way == own_way && own.read == other.read;
        other.taken.checked_sub(own.taken + 1).filter(|_| is_alike)
    }
}

impl<C: Model> Iterator for Smaller<C> {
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
