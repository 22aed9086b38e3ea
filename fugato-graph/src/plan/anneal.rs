//! Simulated annealing, to shorten a legal tour or to make a short one legal.

use super::allowance;
use super::errand::Errand;
use super::moves::Annealer;
use super::trial::Trials;
use crate::Error;
use crate::graph::{Link, LinkId, Position};

/// The most work, counted in links looked at: this many for the square of the tour's
/// length, and this many in all.
const EFFORT: (usize, usize) = (400, 24_000_000);
/// The most checkpoints in a tour. Each is a copy of the variables and of what is covered.
const CHECKPOINTS: usize = 24;
/// At first, one move in about `e` to the power of 1 over this may add an edge.
const TEMPERATURE: f64 = 0.35;

/// While a tour is made legal: what a false clause costs, and the temperature.
const CLAUSE_COST: u64 = 32 * Link::EDGE_COST;
const HEAT: f64 = 5.0;
/// One move in this many is then a detour.
const DETOUR_RARITY: u32 = 48;

/// A tour no longer than `tour`. The search ends early at `bound` edges.
pub(super) fn anneal(
    from: &Position,
    errand: &Errand<'_>,
    tour: Vec<LinkId>,
    bound: usize,
) -> Result<Vec<LinkId>, Error> {
    let layout = errand.layout;
    let budget = (EFFORT.0.saturating_mul(tour.len().pow(2))).min(EFFORT.1);
    let mut annealer = Annealer::new(from, errand);
    let mut trials = Trials::new(from, errand, tour.len() / CHECKPOINTS + 1);
    let (mut best, mut candidate) = (tour.clone(), tour);
    annealer.adopt(&mut candidate);
    let (mut best_cost, mut best_edges) = (annealer.cost(), layout.edges_in(&best));
    let (gauge, work, mut worked) = (layout.scripts.gauge(), allowance(layout), 0.0);
    while annealer.effort < budget && worked < 1.0 && best_edges > bound {
        let heat = TEMPERATURE * (1.0 - (annealer.effort as f64 / budget as f64).max(worked));
        let allowance = -heat * (1.0 - annealer.random.f64()).ln() * Link::EDGE_COST as f64;
        if annealer
            .propose(allowance as u64, None, &mut candidate)
            .is_none()
        {
            continue;
        }
        if let Some(length) = trials.run(&candidate, &mut annealer.effort)? {
            candidate.truncate(length);
            annealer.adopt(&mut candidate);
            if annealer.cost() < best_cost {
                best.clone_from(&annealer.tour);
                (best_cost, best_edges) = (annealer.cost(), layout.edges_in(&best));
            }
        }
        worked = gauge.work() as f64 / work as f64;
    }
    Ok(best)
}

/// Makes a tour that ignores guards legal, by moves that leave fewer clauses false. It
/// can pass guards that close for good, where going to one at a time fails.
pub(super) fn legalise(
    from: &Position,
    errand: &Errand<'_>,
    mut tour: Vec<LinkId>,
) -> Option<Vec<LinkId>> {
    let budget = (EFFORT.0.saturating_mul(tour.len().pow(2))).min(2 * EFFORT.1);
    let mut annealer = Annealer::new(from, errand);
    let mut refusals = errand.refusals(from, &tour, usize::MAX, &mut 0)?;
    annealer.adopt(&mut tour);
    let (gauge, work) = (errand.layout.scripts.gauge(), allowance(errand.layout));
    while !refusals.is_empty() {
        (annealer.effort < budget && gauge.work() < work).then_some(())?;
        let near = annealer
            .random
            .choice(&refusals)
            .filter(|_| annealer.random.bool());
        let near = near.map(|&at| at.saturating_sub(annealer.random.usize(..12)));
        let cost = annealer.cost();
        let new_cost = match annealer.random.u32(..DETOUR_RARITY) {
            0 => (annealer.random.choice(&refusals)).and_then(|&at| annealer.detour(at, &mut tour)),
            _ => annealer.propose(2 * CLAUSE_COST, near, &mut tour),
        };
        let Some(new_cost) = new_cost else { continue };
        let luck = -HEAT * (1.0 - annealer.random.f64()).ln() * Link::EDGE_COST as f64;
        let energy = cost + CLAUSE_COST * refusals.len() as u64 + luck as u64;
        let limit = energy
            .checked_sub(new_cost)
            .map(|it| (it / CLAUSE_COST) as usize);
        if let Some(fewer) =
            limit.and_then(|it| errand.refusals(from, &tour, it, &mut annealer.effort))
        {
            refusals = fewer;
            annealer.adopt(&mut tour);
        }
    }
    Some(annealer.tour)
}
