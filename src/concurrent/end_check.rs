//! Trying `invariant` and `finish` on the states that one run may have ended in.

use std::fmt::Debug;

use fugato_core::runner::chain;

use super::plan::Plan;
use super::poison::without_poisoning;
use crate::execute::{Activity, Heartbeat, catch, show};
use crate::system::{Cause, MISSING_VAR};
use crate::{Fault, Model, System, Verdict};

/// Where a run can try only one state, one run in this many tries a decoy.
const DECOY_EVERY: usize = 3;

/// Whether a run's branches race.
pub(super) enum Mode {
    /// The branches run at once.
    Race {
        /// Decides which of the possible end states is tried first.
        choice: u64,
        precaution: Precaution,
    },
    Control(Control),
}

/// What a check does if a failed `invariant` or `finish` spoils the system for the next try.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Precaution {
    /// Nothing, since that has not happened.
    None,
    /// It keeps a panic from poisoning locks.
    NoPoisoning,
    /// That did not help, so a run tries only one state.
    OneTry,
}

/// A run whose end state is known, because its calls are made one at a time.
pub(super) struct Control {
    /// The node of the end state that the calls lead to.
    pub end: usize,
    /// The nodes of the end states to try, in turn.
    pub tried: Vec<usize>,
    pub precaution: Precaution,
}

/// The end states of one run, which of them are tried, and how that went.
#[derive(Clone)]
pub(super) struct EndCheck {
    /// The nodes of the end states, in the order that they are tried in.
    pub possible: Vec<usize>,
    /// How many of those are tried at most.
    tries: usize,
    /// Whether the first was tried, and not accepted. It starts as true, in case that hangs.
    pub was_refused: bool,
    /// A state that is tried in place of them all, because the system should refuse it.
    pub decoy: Option<usize>,
    /// Whether a try that panics must leave the system's locks unpoisoned.
    pub avoids_poison: bool,
}

impl EndCheck {
    /// Chooses what to try, of the `possible` end states that explain a run's outputs.
    pub fn new<C: Model>(plan: &Plan<C>, mode: &Mode, mut possible: Vec<usize>) -> Self {
        let (tries, precaution, decoy) = match mode {
            Mode::Control(control) => {
                possible.clone_from(&control.tried);
                (possible.len(), control.precaution, None)
            }
            &Mode::Race { choice, precaution } => {
                let first = choice % possible.len().max(1) as u64;
                possible.rotate_left(first as usize);
                if precaution == Precaution::OneTry && possible.len() > 1 {
                    (1, precaution, choose_decoy(plan, choice))
                } else {
                    (possible.len(), precaution, None)
                }
            }
        };
        Self {
            possible,
            tries,
            was_refused: true,
            decoy,
            avoids_poison: precaution == Precaution::NoPoisoning && tries > 1,
        }
    }

    pub fn tried(&self) -> &[usize] {
        match &self.decoy {
            Some(decoy) => std::slice::from_ref(decoy),
            None => &self.possible[..self.tries],
        }
    }

    /// Tries `invariant` and `finish` on the end states in turn, until one passes both.
    pub fn run<C: Model>(
        &mut self,
        plan: &Plan<C>,
        system: &mut impl System<C>,
        heartbeat: &Heartbeat,
    ) -> Verdict {
        let length = plan.commands.len();
        let mut first_refusal = None;
        for &end in self.tried() {
            let state = &plan.interleavings.nodes[end].state;
            let check = || {
                heartbeat.enter(length, Activity::Invariant);
                system.invariant(state)?;
                heartbeat.enter(length, Activity::Finish);
                system.finish(state)
            };
            let verdict = match self.avoids_poison {
                true => without_poisoning(|| catch(check)),
                false => catch(check),
            };
            if let Err(fault) = verdict.flatten() {
                first_refusal.get_or_insert((heartbeat.position().activity, fault));
                continue;
            }
            self.was_refused = first_refusal.is_some();
            return match self.decoy {
                Some(_) => Err(accepted_decoy(state)),
                None => Ok(()),
            };
        }
        let Some((activity, fault)) = first_refusal else {
            return Err(Fault::unlocated(
                Cause::Inconclusive,
                "no order of the calls is known",
            ));
        };
        heartbeat.enter(length, activity);
        if !fault.message().contains(MISSING_VAR) {
            return Err(fault);
        }
        let hint = "if a client made it, implement `Concurrent::join` to take it over";
        Err(Fault::unlocated(
            Cause::Check,
            format!("{}\n{hint}", fault.message()),
        ))
    }
}

/// For one `choice` in [`DECOY_EVERY`], the node of a state that lacks one call.
fn choose_decoy<C: Model>(plan: &Plan<C>, choice: u64) -> Option<usize> {
    let decoys = plan.near_ends();
    let random = (chain(choice, 0) >> 32) as usize;
    decoys.get(random % (DECOY_EVERY * decoys.len())).copied()
}

fn accepted_decoy(state: &impl Debug) -> Fault {
    let message = format!(
        "this check refuses the state {}, which lacks a call, after the calls in any order, \
         but accepted it after the race",
        show(state)
    );
    Fault::unlocated(Cause::Check, message)
}
