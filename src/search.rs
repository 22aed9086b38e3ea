//! The search for a failure and for its smallest form, free of I/O.
//!
//! A driver takes a case from [`Search::next`], runs it in any way that it likes,
//! and gives the [`Outcome`] to [`Search::record`].

use std::mem;

use crate::{Candidates, Commands, Model};

/// Something that can be run, and shrunk.
pub(crate) trait Case: Clone {
    type Candidates: Iterator<Item = Self>;

    fn candidates(&self) -> Self::Candidates;
}

impl<C: Model> Case for Commands<C> {
    type Candidates = Candidates<C>;

    fn candidates(&self) -> Candidates<C> {
        self.candidates()
    }
}

/// The evidence of a failure.
pub(crate) trait Symptom {
    /// Whether both seem to come from the same bug.
    fn matches(&self, other: &Self) -> bool;
}

pub(crate) enum Outcome<E> {
    Passed,
    Failed(E),
    Inconclusive(E),
    /// Nothing can be run any more.
    Stopped(E),
}

/// A case that was seen to fail.
pub(crate) struct Seen<K, E> {
    pub case: K,
    pub evidence: E,
}

pub(crate) struct Finding<K, E> {
    pub first: Seen<K, E>,
    /// The smallest case that failed in the same way, if not the first.
    pub smallest: Option<Seen<K, E>>,
    /// The runs since the first failure.
    pub runs: u64,
    pub ending: Ending<E>,
}

pub(crate) enum Ending<E> {
    /// No candidate was left.
    Minimal,
    OutOfBudget,
    /// A case that failed did not fail that way again.
    Flaky,
    /// The first case could not be run, or with evidence, a later one.
    Stopped(Option<E>),
    /// The case was not to be shrunk.
    Verbatim,
}

/// What the driver supplies to a search.
pub(crate) trait Supply<K> {
    /// The next new case and whether it may be shrunk, or `None` at the end.
    fn fresh(&mut self) -> Option<(K, bool)>;
    /// Whether shrinking may go on after this many runs.
    fn may_shrink(&mut self, runs: u64) -> bool;
}

enum Phase<K: Case> {
    Hunting {
        shrinks: bool,
    },
    /// Running the first failure again, before effort is spent on it.
    Confirming,
    Shrinking(K::Candidates),
    /// Running the result again, since a flaky system shrinks to nonsense.
    Reconfirming,
    Done,
}

pub(crate) struct Search<K: Case, E> {
    phase: Phase<K>,
    finding: Option<Finding<K, E>>,
    /// Whether a failure should repeat. For a race, one failing run is proof.
    confirms: bool,
}

impl<K: Case, E: Symptom> Search<K, E> {
    pub fn new(confirms: bool) -> Self {
        Self {
            confirms,
            phase: Phase::Hunting { shrinks: true },
            finding: None,
        }
    }

    /// The case to run next, or `None` when the search is over.
    pub fn next(&mut self, supply: &mut impl Supply<K>) -> Option<K> {
        let Some(finding) = &mut self.finding else {
            let (case, shrinks) = supply.fresh()?;
            self.phase = Phase::Hunting { shrinks };
            return Some(case);
        };
        match &mut self.phase {
            Phase::Confirming => return Some(finding.first.case.clone()),
            Phase::Shrinking(candidates) => match candidates.next() {
                Some(candidate) if supply.may_shrink(finding.runs) => return Some(candidate),
                Some(_) => finding.ending = Ending::OutOfBudget,
                None => {}
            },
            _ => return None,
        }
        self.phase = Phase::Reconfirming;
        Some(
            finding
                .smallest
                .as_ref()
                .filter(|_| self.confirms)?
                .case
                .clone(),
        )
    }

    /// Takes the outcome of the case that [`Self::next`] gave. Returns whether
    /// that is now the smallest failure.
    pub fn record(&mut self, case: K, outcome: Outcome<E>) -> bool {
        let phase = mem::replace(&mut self.phase, Phase::Done);
        let Some(finding) = &mut self.finding else {
            let (evidence, ending) = match (outcome, phase) {
                (Outcome::Passed | Outcome::Inconclusive(_), _) => return false,
                (Outcome::Stopped(evidence), _) => (evidence, Ending::Stopped(None)),
                (Outcome::Failed(evidence), Phase::Hunting { shrinks: true }) => {
                    self.phase = if self.confirms {
                        Phase::Confirming
                    } else {
                        Phase::Shrinking(case.candidates())
                    };
                    (evidence, Ending::Minimal)
                }
                (Outcome::Failed(evidence), _) => (evidence, Ending::Verbatim),
            };
            self.finding = Some(Finding {
                first: Seen { case, evidence },
                smallest: None,
                runs: 0,
                ending,
            });
            return true;
        };

        finding.runs += 1;
        let same = match outcome {
            Outcome::Failed(evidence) if evidence.matches(&finding.first.evidence) => {
                Some(evidence)
            }
            Outcome::Stopped(evidence) => {
                finding.ending = Ending::Stopped(Some(evidence));
                return false;
            }
            _ => None,
        };
        match (phase, same) {
            (Phase::Shrinking(_), Some(evidence)) => {
                self.phase = Phase::Shrinking(case.candidates());
                finding.smallest = Some(Seen { case, evidence });
                return true;
            }
            (Phase::Shrinking(candidates), None) => self.phase = Phase::Shrinking(candidates),
            (Phase::Confirming, Some(_)) => self.phase = Phase::Shrinking(case.candidates()),
            (_, Some(_)) => {}
            (_, None) => finding.ending = Ending::Flaky,
        }
        false
    }

    /// Whether a failure has been seen.
    pub fn has_found(&self) -> bool {
        self.finding.is_some()
    }

    /// The candidates being tried, if the search is shrinking.
    pub fn candidates(&self) -> Option<&K::Candidates> {
        match &self.phase {
            Phase::Shrinking(candidates) => Some(candidates),
            _ => None,
        }
    }

    pub fn finding(&mut self) -> &mut Option<Finding<K, E>> {
        &mut self.finding
    }
}
