//! The verdict on a concurrent case from its runs, whatever provides the threads.

use std::sync::Arc;

use super::budget::RetryBudget;
use super::plan::Plan;
use super::repeated::Repeated;
use crate::execute::{Activity, Evidence, Outcome, catch};
use crate::system::MISSING_VAR;
use crate::{Commands, Model};

const NO_OVERLAP: &str = "no two calls overlapped. That takes two free cores, or under shuttle, \
                          a system that uses shuttle's locks and atomics";
const UNJUDGED: &str = "no run ended in the one state that `invariant` or `finish` was tried on";
const NO_BRANCHES: &str = "the model allowed no two commands in either order";
const ILLEGAL: &str = "a command is not legal in every interleaving, or there are too many";
const FAIL_IN_SEQUENCE: &str =
    "These commands fail one after another too, so this may not be a race.";
const PASS_IN_SEQUENCE: &str = "These commands pass when they run one after another.";

/// Repeats a case as often as its budget allows.
pub(crate) type Repeat<'a, C> = &'a mut dyn FnMut(&Arc<Plan<C>>, RetryBudget) -> Repeated;

/// Runs a case, and returns its plan if it has one.
pub(crate) fn race<C: Model>(
    commands: &Commands<C>,
    budget: RetryBudget,
    repeat: Repeat<'_, C>,
) -> (Repeated, Option<Arc<Plan<C>>>) {
    let Some(plan) = plan(commands) else {
        return (Repeated::new(Evidence::inconclusive(ILLEGAL)), None);
    };
    let mut repeated = repeat(&plan, budget);
    let is_parallel = plan.branches.len() > 1;
    repeated.outcome = match repeated.outcome {
        Outcome::Passed if is_parallel && repeated.overlaps == 0 => {
            Evidence::inconclusive(if repeated.unjudged > 0 {
                UNJUDGED
            } else {
                NO_OVERLAP
            })
        }
        Outcome::Passed if !is_parallel && budget == RetryBudget::Search => {
            Evidence::inconclusive(NO_BRANCHES)
        }
        Outcome::Failed(evidence) => cross_check(&plan, evidence, repeat),
        outcome => outcome,
    };
    (repeated, Some(plan))
}

fn plan<C: Model>(commands: &Commands<C>) -> Option<Arc<Plan<C>>> {
    catch(|| Plan::new(commands).map(Arc::new)).unwrap_or(None)
}

/// Runs a failing case one command after another, in each order, to see whether it is a race.
///
/// The case itself may be illegal. `args` can put a part of the state into a command that does
/// not show it, and the command is then wrong in another order. That is so if an order fails,
/// and passes with the commands that the same draws make in that order.
fn cross_check<C: Model>(plan: &Plan<C>, mut evidence: Evidence, repeat: Repeat<'_, C>) -> Outcome {
    let commands = &plan.commands;
    let mut run =
        |commands: &Commands<C>| Some(repeat(&self::plan(commands)?, RetryBudget::Shrink).outcome);
    let mut fails_in_sequence = plan.branches.is_empty();
    for order in plan.orders().take_while(|_| !plan.branches.is_empty()) {
        let in_order = order.iter().map(|&index| commands[index].clone());
        let in_order = catch(|| Commands::new(commands.initial_state().clone(), in_order).ok());
        match in_order.unwrap_or(None).as_ref().and_then(&mut run) {
            Some(Outcome::Failed(_)) => {}
            Some(Outcome::Stopped(_)) => return Outcome::Failed(evidence),
            _ => continue,
        }
        let again = catch(|| commands.redrawn(&order)).unwrap_or(None);
        let is_drawn = commands.is_drawn();
        if is_drawn && matches!(again.as_ref().and_then(&mut run), Some(Outcome::Passed)) {
            return Evidence::inconclusive(ILLEGAL);
        }
        fails_in_sequence = true;
        break;
    }

    // Likewise a command of the suffix may hide a `Var` that only a branch's client knows.
    let in_suffix = evidence.position.activity == Activity::Apply
        && evidence.position.number > plan.parallel.end;
    if in_suffix && !fails_in_sequence && evidence.fault.message().contains(MISSING_VAR) {
        return Evidence::inconclusive(ILLEGAL);
    }
    let note = if fails_in_sequence {
        FAIL_IN_SEQUENCE
    } else {
        PASS_IN_SEQUENCE
    };
    evidence.notes.push(note.to_owned());
    Outcome::Failed(evidence)
}
