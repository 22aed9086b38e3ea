//! Plans several walks, for a goal that one cannot meet.

use super::simulate::is_legal;
use super::single::{shorten, tour};
use super::{greedy, postman};
use crate::error::Error;
use crate::graph::{LinkId, Position};
use crate::plan::explain::out_of_reach;
use crate::plan::remaining::Remaining;

/// Beyond this many walks, planning each afresh takes too long.
const FEW_WALKS: usize = 32;

type Walks = Vec<Vec<LinkId>>;

/// Few and short walks from the root that together cover all that remains.
pub(crate) fn suite(root: &Position, mut remaining: Remaining<'_>) -> Result<Walks, Error> {
    let tables = remaining.tables;
    let mut suite = Vec::new();
    for entry in tables.exits(root.vertex) {
        let from = tables.after(root, &[entry])?;
        let is_needed = remaining.needs(entry);
        remaining.take(&[entry]);
        let mut walks = guard_free_walks(&from, &remaining)?;
        remaining.take(&walks.concat());
        while let Some(walk) = next_walk(&from, &remaining)? {
            remaining.take(&walk);
            walks.push(walk);
        }
        walks.retain(|walk| !walk.is_empty());
        if is_needed && walks.is_empty() {
            suite.push(vec![entry]);
        }
        suite.extend(walks.into_iter().map(|walk| [vec![entry], walk].concat()));
    }
    match remaining.is_covered() {
        true => Ok(suite),
        false => Err(out_of_reach(root, &remaining)),
    }
}

/// The postman's walks, which are the fewest and shortest if they are legal and cover
/// enough. If not, a few are dropped to be planned afresh, and many are repaired.
fn guard_free_walks(from: &Position, remaining: &Remaining<'_>) -> Result<Walks, Error> {
    let walks = postman::solve(from.vertex, remaining)?.walks;
    if walks.len() > FEW_WALKS {
        return repair(from, remaining.clone(), walks);
    }
    if !remaining.can_be_met_by(walks.iter().flatten().copied()) {
        return Ok(Vec::new());
    }
    for walk in &walks {
        if !is_legal(remaining.tables, from, walk)? {
            return Ok(Vec::new());
        }
    }
    Ok(walks)
}

/// The legal ones of some walks, and then what guards allow of the others.
fn repair(from: &Position, mut remaining: Remaining<'_>, walks: Walks) -> Result<Walks, Error> {
    let (mut legal, mut refused) = (Vec::new(), Vec::new());
    for walk in walks {
        if is_legal(remaining.tables, from, &walk)? {
            remaining.take(&walk);
            legal.push(walk);
        } else {
            refused.push(walk);
        }
    }
    for walk in refused {
        let walk = greedy::along(from, &remaining, &walk)?;
        remaining.take(&walk);
        legal.push(walk);
    }
    Ok(legal)
}

/// A short walk that covers much of what remains, if one covers any.
fn next_walk(from: &Position, remaining: &Remaining<'_>) -> Result<Option<Vec<LinkId>>, Error> {
    if remaining.is_covered() {
        return Ok(None);
    }
    let (links, is_complete) = tour(from, remaining)?;
    let mut after = remaining.clone();
    after.take(&links);
    if after.missing() == remaining.missing() {
        return Ok(None);
    }
    if is_complete {
        return Ok(Some(links));
    }
    let covered = remaining.covered_before(&after);
    let guard_free = postman::solve(from.vertex, &covered)?.walks;
    let bound = remaining.tables.edges_in(&guard_free[0]);
    shorten(from, &covered, links, bound).map(Some)
}
