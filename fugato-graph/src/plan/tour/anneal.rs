//! Simulated annealing, to shorten a legal tour or to make a short one legal.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::moves::Annealer;
use super::simulate::{Simulator, violations};
use crate::error::Error;
use crate::graph::{Link, LinkId, Position};
use crate::plan::budget::Budget;
use crate::plan::remaining::Remaining;

/// The annealer may do this much work times the square of the tour's length.
const WORK_FACTOR: usize = 400;
const MAX_WORK: usize = 24_000_000;
/// The most checkpoints in a tour. Each is a copy of the variables and of what is covered.
const CHECKPOINTS: usize = 24;
/// The temperature at which shortening begins, in edges. It falls to 0.
const SHORTENING_TEMPERATURE: f64 = 0.35;
/// The constant temperature at which a tour is made legal, in edges.
const LEGALISING_TEMPERATURE: f64 = 5.0;
const VIOLATION_COST: u64 = 32 * Link::EDGE_COST;
/// While a tour is made legal, one move in this many is a detour.
const DETOUR_RARITY: u32 = 48;

fn work_for(tour: &[LinkId]) -> usize {
    WORK_FACTOR.saturating_mul(tour.len().saturating_pow(2))
}

/// A tour no longer than `tour`. The search ends early at `bound` edges.
pub(super) fn shorten(
    from: &Position,
    remaining: &Remaining<'_>,
    tour: Vec<LinkId>,
    bound: usize,
) -> Result<Vec<LinkId>, Error> {
    let tables = remaining.tables;
    let max_work = work_for(&tour).min(MAX_WORK);
    let mut annealer = Annealer::new(from, remaining);
    let mut simulator = Simulator::new(from, remaining, tour.len() / CHECKPOINTS + 1);
    let (mut best, mut candidate) = (tour.clone(), tour);
    annealer.accept(&mut candidate);
    let (mut best_cost, mut best_edges) = (annealer.cost(), tables.edges_in(&best));
    let budget = Budget::for_phase(tables);
    let mut budget_used = 0.0;
    while annealer.work < max_work && budget_used < 1.0 && best_edges > bound {
        let progress = (annealer.work as f64 / max_work as f64).max(budget_used);
        let slack = annealer.draw_slack(SHORTENING_TEMPERATURE * (1.0 - progress));
        if annealer.propose(slack, None, &mut candidate).is_none() {
            continue;
        }
        if let Some(length) = simulator.covering_length(&candidate, &mut annealer.work)? {
            candidate.truncate(length);
            annealer.accept(&mut candidate);
            if annealer.cost() < best_cost {
                best.clone_from(&annealer.tour);
                (best_cost, best_edges) = (annealer.cost(), tables.edges_in(&best));
            }
        }
        budget_used = budget.used() as f64 / budget.total as f64;
    }
    Ok(best)
}

/// Makes a tour that ignores guards legal, by moves that leave fewer clauses false. It
/// can pass guards that close for good, where going to one at a time fails.
pub(super) fn legalise(
    from: &Position,
    remaining: &Remaining<'_>,
    mut candidate: Vec<LinkId>,
) -> Option<Vec<LinkId>> {
    let max_work = work_for(&candidate).min(2 * MAX_WORK);
    let mut annealer = Annealer::new(from, remaining);
    let mut violated = violations(from, remaining, &candidate, usize::MAX, &mut 0)?;
    annealer.accept(&mut candidate);
    let budget = Budget::for_phase(remaining.tables);
    while !violated.is_empty() {
        if annealer.work >= max_work || budget.is_spent() {
            return None;
        }
        let Some(new_cost) = propose_repair(&mut annealer, &violated, &mut candidate) else {
            continue;
        };
        let energy = annealer.cost() + VIOLATION_COST * violated.len() as u64;
        let max_energy = energy + annealer.draw_slack(LEGALISING_TEMPERATURE);
        if new_cost > max_energy {
            continue;
        }
        let limit = ((max_energy - new_cost) / VIOLATION_COST) as usize;
        if let Some(found) = violations(from, remaining, &candidate, limit, &mut annealer.work) {
            violated = found;
            annealer.accept(&mut candidate);
        }
    }
    Some(annealer.tour)
}

/// Writes a changed tour and gives its cost. Half of the moves cut shortly before a violation.
fn propose_repair(
    annealer: &mut Annealer<'_, '_>,
    violated: &[usize],
    candidate: &mut Vec<LinkId>,
) -> Option<u64> {
    let random = &mut annealer.random;
    let violation = *violated.choose(random)?;
    let is_near = random.random::<bool>();
    let cut = is_near.then(|| violation.saturating_sub(random.random_range(0..12)));
    if random.random_range(0..DETOUR_RARITY) == 0 {
        return annealer.propose_detour(violation, candidate);
    }
    annealer.propose(2 * VIOLATION_COST, cut, candidate)
}
