//! The search for a failure's smallest form, free of I/O.
//!
//! A driver takes a case from [`FailureSearch::next`], runs it in any way that it likes,
//! and gives the [`Outcome`] to [`FailureSearch::record`].
//!
//! A failure is run again before and after shrinking. If it shows in only some runs, the
//! search measures in how many, and tries each candidate as often as that calls for.

use super::case::{Case, CaseCandidates};
use crate::Model;
use crate::execute::{Evidence, Outcome};

/// How often the result must fail in a row to count as failing always. Shrinking a failure
/// that shows in half its runs as if it were certain leaves it far from its minimum.
const FINAL_RUNS: u64 = 8;
/// Measuring a rate ends at this many failures, or this many runs.
const MEASURED_FAILURES: u64 = 20;
const MEASURED_RUNS: u64 = 400;
/// A failure that passes this often in a row is reported as flaky.
const FLAKY_RUNS: u64 = 100;
/// The accepted chance of taking a failing candidate for a passing one.
const MISS_CHANCE: f64 = 0.01;
const MAX_REPETITIONS: u64 = 200;
/// How often shrinking may start again, because it repeated too little or followed a fluke.
const MAX_RESTARTS: u32 = 4;

/// A case that was seen to fail.
pub(super) struct Counterexample<C: Model> {
    pub case: Case<C>,
    pub evidence: Evidence,
}

pub(super) struct Finding<C: Model> {
    pub first: Counterexample<C>,
    /// The smallest case that failed in the same way, if not the first.
    pub smallest: Option<Counterexample<C>>,
    /// The runs since the first failure.
    pub runs: u64,
    /// How often the case to report failed when it was last run again.
    pub rate: Rate,
    pub ending: Ending,
}

impl<C: Model> Finding<C> {
    /// The failure to report.
    pub fn best(&self) -> &Counterexample<C> {
        self.smallest.as_ref().unwrap_or(&self.first)
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Rate {
    pub failures: u64,
    pub runs: u64,
}

impl Rate {
    pub fn is_intermittent(self) -> bool {
        0 < self.failures && self.failures < self.runs
    }

    /// How often to run a case like this before believing that it passes.
    pub fn repetitions(self) -> u64 {
        if !self.is_intermittent() {
            return 1;
        }
        // A smaller case often has fewer chances to fail, so half the rate is assumed.
        let rate = self.failures as f64 / self.runs as f64 / 2.0;
        ((MISS_CHANCE.ln() / (1.0 - rate).ln()).ceil() as u64).min(MAX_REPETITIONS)
    }
}

pub(super) enum Ending {
    /// No candidate was left.
    Minimal,
    OutOfBudget,
    /// The first case did not fail that way again.
    Flaky,
    /// The first case could not be run, or with evidence, a later one.
    Stopped(Option<Evidence>),
    /// The case was not to be shrunk.
    Verbatim,
}

#[allow(clippy::large_enum_variant, reason = "a check has only one")]
enum Phase<C: Model> {
    /// Running the smallest failure again, before shrinking it or after.
    Measuring {
        is_final: bool,
    },
    Shrinking {
        candidates: CaseCandidates<C>,
        /// A candidate that has only passed, and how many more runs it gets.
        pending: Option<(Case<C>, u64)>,
    },
    Done,
}

pub(super) struct FailureSearch<C: Model> {
    phase: Phase<C>,
    pub finding: Finding<C>,
    /// Whether a failure should repeat. For a race, one failing run is proof.
    confirms: bool,
    repetitions: u64,
    restarts: u32,
}

impl<C: Model> FailureSearch<C> {
    /// A search from a failure, which is only reported unless `ending` is `Minimal`.
    pub fn new(first: Counterexample<C>, ending: Ending, confirms: bool) -> Self {
        let shrinks = matches!(ending, Ending::Minimal);
        let mut search = Self {
            phase: Phase::Done,
            finding: Finding {
                first,
                smallest: None,
                runs: 0,
                rate: Rate::default(),
                ending,
            },
            confirms,
            repetitions: 1,
            restarts: 0,
        };
        if shrinks && confirms {
            search.measure(false);
        } else if shrinks {
            search.shrink();
        }
        search
    }

    fn measure(&mut self, is_final: bool) {
        (self.phase, self.finding.rate) = (Phase::Measuring { is_final }, Rate::default());
    }

    fn shrink(&mut self) {
        let best = (self.finding.smallest.as_mut()).unwrap_or(&mut self.finding.first);
        self.phase = Phase::Shrinking {
            candidates: best.case.candidates(),
            pending: None,
        };
    }

    /// The case to run next, or `None` when the search is over.
    pub fn next(&mut self, has_budget: bool) -> Option<Case<C>> {
        loop {
            match &mut self.phase {
                Phase::Done => return None,
                &mut Phase::Measuring { is_final } => {
                    if !self.has_measured(is_final, has_budget) {
                        return Some(self.finding.best().case.clone());
                    }
                    self.act_on_rate(is_final, has_budget);
                }
                Phase::Shrinking {
                    candidates,
                    pending,
                } => {
                    if pending.as_ref().is_none_or(|(_, runs)| *runs == 0) {
                        *pending = candidates.next().map(|case| (case, self.repetitions));
                    }
                    match pending {
                        Some((case, runs)) if has_budget => {
                            *runs -= 1;
                            return Some(case.clone());
                        }
                        Some(_) => self.finding.ending = Ending::OutOfBudget,
                        None => {}
                    }
                    match self.confirms {
                        true => self.measure(true),
                        false => self.phase = Phase::Done,
                    }
                }
            }
        }
    }

    fn has_measured(&self, is_final: bool, has_budget: bool) -> bool {
        let Rate { failures, runs } = self.finding.rate;
        if !has_budget {
            failures > 0 || runs >= FINAL_RUNS
        } else if failures == runs {
            let is_thorough = is_final && !self.finding.first.evidence.is_slow();
            runs >= if is_thorough { FINAL_RUNS } else { 1 }
        } else if failures == 0 {
            runs >= FLAKY_RUNS
        } else {
            failures >= MEASURED_FAILURES || runs >= MEASURED_RUNS
        }
    }

    fn act_on_rate(&mut self, is_final: bool, has_budget: bool) {
        let rate = self.finding.rate;
        let may_restart = has_budget && self.restarts < MAX_RESTARTS;
        self.phase = Phase::Done;
        if rate.failures == 0 {
            // A candidate that failed by some accident has misled the search.
            match self.finding.smallest.take() {
                Some(_) => self.measure(!may_restart),
                None => self.finding.ending = Ending::Flaky,
            }
        } else if !is_final || (may_restart && rate.repetitions() > 2 * self.repetitions) {
            self.repetitions = self.repetitions.max(rate.repetitions());
            self.shrink();
        }
        self.restarts += u32::from(is_final);
    }

    /// Takes the outcome of the case that [`Self::next`] gave. Returns whether
    /// that is now the smallest failure.
    pub fn record(&mut self, case: Case<C>, outcome: Outcome) -> bool {
        let finding = &mut self.finding;
        finding.runs += 1;
        let same = match outcome {
            Outcome::Failed(evidence) if evidence.matches(&finding.first.evidence) => {
                Some(evidence)
            }
            Outcome::Stopped(evidence) => {
                (self.phase, finding.ending) = (Phase::Done, Ending::Stopped(Some(evidence)));
                return false;
            }
            _ => None,
        };
        if let Phase::Measuring { .. } = self.phase {
            finding.rate.runs += 1;
            finding.rate.failures += u64::from(same.is_some());
            return false;
        }
        let Some(evidence) = same else {
            return false;
        };
        finding.smallest = Some(Counterexample { case, evidence });
        self.shrink();
        true
    }

    /// Whether the case just given is the result, being run again.
    pub fn is_at_result(&self) -> bool {
        matches!(self.phase, Phase::Measuring { is_final: true })
    }

    /// The candidates being tried, if the search is shrinking.
    pub fn candidates(&self) -> Option<&CaseCandidates<C>> {
        match &self.phase {
            Phase::Shrinking { candidates, .. } => Some(candidates),
            _ => None,
        }
    }
}
