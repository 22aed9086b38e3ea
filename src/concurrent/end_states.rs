//! Judging the system against the states that its history may have ended in.
//!
//! `invariant` and `finish` take one state, and several may be possible. Trying one can spoil
//! the system for the next: `finish` may drain it, and a failed assertion may poison a lock. So
//! when none is accepted, that alone proves nothing. The case is then run again for each of the
//! other states, one call at a time, so that the system really is in it, and judged in the same
//! way. The run is a bug unless one of these controls is refused just as it was.
//!
//! A refusal that looks like a control's could still hide a wrong state. But the state to try
//! first is chosen at random, so of `k` a sound system accepts it at least once in `k` runs. One
//! that falls short of that for long enough has a bug too. So has one that accepts a decoy, a
//! state that lacks a call, which the controls always refuse.

use super::end_check::{Control, EndCheck, Precaution};

use crate::Fault;
use crate::execute::{Evidence, Outcome};

/// How often the controls must repeat their messages before another one counts as proof. A
/// message may show a `HashMap`, a time or a temporary path.
const STEADY_ROUNDS: usize = 24;
/// The evidence against a system is a likelihood ratio, its odds. An accepted state lowers them
/// by this share, and a refusal raises them so that a sound system breaks even.
const ODDS_STEP: f64 = 0.25;
/// At these odds against the system a case gets more runs, and at these it fails. A sound
/// system reaches the latter in at most one case in as many.
const DOUBTFUL_ODDS: f64 = 2.0;
const PROVEN_ODDS: f64 = 1e9;
/// The most runs of a case that stays doubtful.
const MAX_DOUBTFUL_RUNS: u64 = 3000;

const TOO_RARELY: &str = "`invariant` or `finish` can be tried on only one possible end state in \
     each run. Each was tried in many, and they were accepted far too rarely for a sound system.";

/// The verdict on a run, once any controls have run.
pub(super) enum Review {
    /// One of the possible end states was accepted.
    Accepted,
    /// None was, but the system may have been in one that could not be tried.
    Unjudged,
    /// It failed, or was inconclusive for another reason.
    Other(Outcome),
}

/// Runs the case as a control, and says how that went.
pub(super) type RunControl<'a> = &'a mut dyn FnMut(Control) -> Outcome;

/// What a check has learned about judging its system.
#[derive(Clone, Copy)]
pub(crate) struct EndStates {
    /// It rises each time that a control shows that a refusal spoils the system.
    pub(super) precaution: Precaution,
    /// The odds against the system in the present case.
    odds: f64,
}

impl Default for EndStates {
    fn default() -> Self {
        Self {
            precaution: Precaution::None,
            odds: 1.0,
        }
    }
}

impl EndStates {
    pub(super) fn for_new_case(self) -> Self {
        Self { odds: 1.0, ..self }
    }

    /// Whether the case needs more than the `runs` that it has had.
    pub(super) fn wants_runs(&self, runs: u64) -> bool {
        self.is_doubtful() && runs < MAX_DOUBTFUL_RUNS
    }

    pub(super) fn is_doubtful(&self) -> bool {
        self.odds > DOUBTFUL_ODDS
    }

    pub(super) fn review(
        &mut self,

        end_check: Option<EndCheck>,
        outcome: Outcome,
        control: RunControl<'_>,
    ) -> Review {
        let choice = end_check.filter(|end_check| end_check.possible.len() > 1);
        match (choice, outcome) {
            (choice, Outcome::Passed) => {
                if choice.is_some() && self.precaution == Precaution::OneTry {
                    self.odds *= 1.0 - ODDS_STEP;
                }
                Review::Accepted
            }
            (Some(end_check), Outcome::Failed(mut evidence)) if end_check.decoy.is_some() => {
                if end_check.was_refused {
                    return Review::Unjudged;
                }
                let Some(refusal) = consistent_refusal(&end_check, control) else {
                    return Review::Unjudged;
                };
                // With the position and line of that refusal, it shrinks as the same bug as a
                // refused state.
                let (fault, message) = (refusal.fault, evidence.fault.message().to_owned());
                let location = fault.location().map(str::to_owned);
                evidence.fault = Fault::at(fault.cause().clone(), message, location);
                evidence.position = refusal.position;
                Review::Other(Outcome::Failed(evidence))
            }
            (Some(end_check), Outcome::Failed(mut evidence)) if end_check.was_refused => {
                if let Err(outcome) = explain(&end_check, self.precaution, &evidence, control) {
                    return Review::Other(outcome);
                }
                match self.precaution {
                    Precaution::None => self.precaution = Precaution::NoPoisoning,
                    Precaution::NoPoisoning => self.precaution = Precaution::OneTry,
                    Precaution::OneTry => {
                        self.odds *= 1.0 + ODDS_STEP / (end_check.possible.len() - 1) as f64
                    }
                }
                if self.odds < PROVEN_ODDS {
                    return Review::Unjudged;
                }
                evidence.notes.push(TOO_RARELY.to_owned());
                Review::Other(Outcome::Failed(evidence))
            }
            (_, outcome) => Review::Other(outcome),
        }
    }
}

/// One of the refusals, if the system always refuses the tried state in each possible one.
fn consistent_refusal(end_check: &EndCheck, control: RunControl<'_>) -> Option<Evidence> {
    let mut refusal = None;
    for &end in std::iter::repeat_n(&end_check.possible, STEADY_ROUNDS).flatten() {
        let outcome = control(Control {
            end,
            tried: end_check.tried().to_vec(),
            precaution: Precaution::OneTry,
        });
        let Outcome::Failed(evidence) = outcome else {
            return None;
        };
        refusal = Some(evidence);
    }
    refusal
}

/// Whether two messages differ at most in order, as those that show a hash map do.
fn differ_only_in_order(first: &str, second: &str) -> bool {
    let [first, second] = [first, second].map(|text| {
        let mut bytes = text.as_bytes().to_vec();
        bytes.sort_unstable();
        bytes
    });
    first == second
}

/// Looks for an end state in which a sound system is refused as this one was. If there is none,
/// the error is the outcome of the case.
fn explain(
    end_check: &EndCheck,
    precaution: Precaution,
    refusal: &Evidence,
    control: RunControl<'_>,
) -> Result<(), Outcome> {
    let mut run = |end: usize, tried: &[usize]| {
        control(Control {
            end,
            tried: tried.to_vec(),
            precaution,
        })
    };
    // Each state that is still in question, with what its control said the first time.
    let mut ends = Vec::from_iter(end_check.possible[1..].iter().map(|&end| (end, None)));
    for _ in 0..STEADY_ROUNDS {
        for (end, first_message) in std::mem::take(&mut ends) {
            let evidence = match run(end, end_check.tried()) {
                Outcome::Failed(evidence) if evidence.matches(refusal) => evidence,
                Outcome::Passed | Outcome::Failed(_) => continue,
                other => return Err(other),
            };
            let message = evidence.fault.message().to_owned();
            let explains_refusal = match first_message.filter(|first: &String| *first != message) {
                None => message == refusal.fault.message(),
                Some(first) if differ_only_in_order(&first, &message) => {
                    differ_only_in_order(&message, refusal.fault.message())
                }
                Some(_) => true,
            };
            if explains_refusal {
                // That explains nothing if the system is refused its own state as well.
                return match run(end, &[end]) {
                    Outcome::Passed => Ok(()),
                    other => Err(other),
                };
            }
            ends.push((end, Some(message)));
        }
    }
    Err(Outcome::Failed(refusal.clone()))
}
