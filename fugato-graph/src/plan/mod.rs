//! Plans the shortest walks that meet a goal.
//!
//! Minimum-cost flow gives the shortest tour if guards are ignored. Where they allow it,
//! that is the answer. Otherwise its length is a lower bound: a legal draft is annealed
//! toward it, and a small errand is searched in full.

mod anneal;
mod draft;
mod errand;
mod exact;
mod explain;
mod flow;
mod moves;
mod nearby;
mod paths;
mod postman;
mod purse;
mod pursuit;
mod router;
mod search;
mod stroll;
mod trial;

pub(crate) use errand::Errand;
use exact::Verdict;
pub(crate) use explain::{Reach, out_of_reach};
use postman::Trails;
pub(crate) use purse::allowance;
pub(crate) use router::Router;

use crate::Error;
use crate::graph::{LinkId, Position};

/// The links that the exact search may try: before annealing, after it, and when there
/// is no complete tour to improve on.
const EXACT_BUDGETS: [usize; 3] = [5_000, 150_000, 600_000];
/// Beyond this many walks, planning each afresh takes too long.
const FEW_WALKS: usize = 32;

fn trails(from: &Position, errand: &Errand<'_>) -> Result<Trails, Error> {
    postman::trails(errand.layout, from.vertex, errand.end, &errand.required())
}

/// The shortest tour that was found, and whether it finishes the errand. If none does,
/// it is one that covers much.
pub(crate) fn tour(from: &Position, errand: &Errand<'_>) -> Result<(Vec<LinkId>, bool), Error> {
    if errand.is_done_at(from.vertex) {
        return Ok((Vec::new(), true));
    }
    errand.layout.scripts.open_account();
    let Trails { walks, strays } = trails(from, errand)?;
    let order = [walks[0].as_slice(), &strays].concat();
    if strays.is_empty()
        && let Some(length) = errand.trial(from, &order)?
    {
        return Ok((order[..length].to_vec(), true));
    }
    let draft = draft::draft(from, errand, &order, walks.len() == 1 && strays.is_empty())?;
    if draft.is_complete() {
        let bound = errand.layout.edges_in(&order);
        return Ok((shorten(from, errand, draft.links, bound)?, true));
    }
    if walks.len() == 1
        && let Verdict::Shortest(links) =
            exact::shortest(from, errand, usize::MAX, EXACT_BUDGETS[2])?
    {
        return Ok((links, true));
    }
    Ok((draft.links, false))
}

fn shorten(
    from: &Position,
    errand: &Errand<'_>,
    mut tour: Vec<LinkId>,
    bound: usize,
) -> Result<Vec<LinkId>, Error> {
    let layout = errand.layout;
    for (round, budget) in EXACT_BUDGETS[..2].iter().enumerate() {
        if round > 0 {
            tour = anneal::anneal(from, errand, tour, bound)?;
        }
        let limit = layout.edges_in(&tour);
        if limit <= bound {
            break;
        }
        match exact::shortest(from, errand, limit, budget + layout.links.len())? {
            Verdict::Shortest(links) => return Ok(links),
            Verdict::NoneShorter => break,
            Verdict::Unknown => {}
        }
    }
    Ok(tour)
}

/// Few and short walks from the origin that finish the errand together.
pub(crate) fn suite(origin: &Position, mut errand: Errand<'_>) -> Result<Vec<Vec<LinkId>>, Error> {
    let layout = errand.layout;
    let mut suite = Vec::new();
    for entry in layout.exits(origin.vertex) {
        let (from, before) = (layout.after(origin, &[entry])?, suite.len());
        let is_useful = errand.wants(entry);
        errand.take(entry);
        let mut walks = trails(&from, &errand)?.walks;
        // These are the fewest and shortest, if guards allow them and nothing is left.
        if walks.len() > FEW_WALKS {
            walks = repair(&from, errand.clone(), walks)?;
        } else if !errand.can_be_met_by(walks.iter().flatten().copied())
            || !are_legal(&from, &errand, &walks)?
        {
            walks.clear();
        }
        walks.iter().flatten().for_each(|&link| errand.take(link));
        while !errand.is_covered() {
            let (mut links, is_complete) = tour(&from, &errand)?;
            let mut rest = errand.clone();
            links.iter().for_each(|&link| rest.take(link));
            if rest.missing() == errand.missing() {
                break;
            }
            if !is_complete {
                let part = errand.as_far_as(&rest);
                let bound = layout.edges_in(&trails(&from, &part)?.walks[0]);
                links = shorten(&from, &part, links, bound)?;
            }
            links.iter().for_each(|&link| errand.take(link));
            walks.push(links);
        }
        walks.retain(|walk| !walk.is_empty());
        suite.extend(
            walks
                .iter()
                .map(|walk| [&[entry], walk.as_slice()].concat()),
        );
        if is_useful && suite.len() == before {
            suite.push(vec![entry]);
        }
    }
    match errand.is_covered() {
        true => Ok(suite),
        false => Err(out_of_reach(origin, &errand)),
    }
}

/// The legal ones of some walks, and then what guards allow of the others.
fn repair(
    from: &Position,
    mut errand: Errand<'_>,
    walks: Vec<Vec<LinkId>>,
) -> Result<Vec<Vec<LinkId>>, Error> {
    let (mut legal, mut refused) = (Vec::new(), Vec::new());
    for walk in walks {
        match are_legal(from, &errand, std::slice::from_ref(&walk))? {
            true => legal.push(walk),
            false => refused.push(walk),
        }
    }
    legal.iter().flatten().for_each(|&link| errand.take(link));
    for walk in refused {
        let walk = draft::along(from, &errand, &walk)?;
        walk.iter().for_each(|&link| errand.take(link));
        legal.push(walk);
    }
    Ok(legal)
}

fn are_legal(from: &Position, errand: &Errand<'_>, walks: &[Vec<LinkId>]) -> Result<bool, Error> {
    for walk in walks {
        let mut position = from.clone();
        for &link in walk {
            if !errand.layout.is_open(link, &position.variables)? {
                return Ok(false);
            }
            errand.layout.advance(link, &mut position)?;
        }
    }
    Ok(true)
}
