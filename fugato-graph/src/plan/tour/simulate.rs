//! Runs the scripts along a tour, which is most of the work of planning.

use crate::error::Error;
use crate::goal::Tally;
use crate::graph::{LinkId, Position, Tables};
use crate::plan::remaining::Remaining;

/// Simulates variations of a tour, each from the last checkpoint before it differs.
pub(super) struct Simulator<'a, 'g> {
    remaining: &'a Remaining<'g>,
    /// The links from one checkpoint to the next.
    stride: usize,
    /// The latest tour that was legal and complete.
    tour: Vec<LinkId>,
    checkpoints: Vec<(Position, Tally)>,
}

impl<'a, 'g> Simulator<'a, 'g> {
    pub fn new(from: &Position, remaining: &'a Remaining<'g>, stride: usize) -> Self {
        Self {
            remaining,
            stride,
            tour: Vec::new(),
            checkpoints: vec![(from.clone(), remaining.tally.clone())],
        }
    }

    /// After how many of these links nothing remains, if they are legal that far. `work`
    /// grows by the number of links up to the answer.
    pub fn covering_length(
        &mut self,
        links: &[LinkId],
        work: &mut usize,
    ) -> Result<Option<usize>, Error> {
        let (remaining, tables, goal) =
            (self.remaining, self.remaining.tables, &*self.remaining.goal);
        let strides = links.chunks(self.stride).zip(self.tour.chunks(self.stride));
        let shared = strides.take(self.checkpoints.len() - 1);
        let shared = shared.take_while(|(new, old)| new == old).count();
        let (mut position, mut tally) = self.checkpoints[shared].clone();
        let mut is_covered = remaining.holds(&tally.missing);
        let mut new_checkpoints = Vec::new();
        let mut length = shared * self.stride;
        *work += length;
        // This avoids iterators and needless calls, since users' tests run it unoptimised.
        while length < links.len() {
            let (id, link) = (links[length], &tables.links[links[length]]);
            length += 1;
            *work += 1;
            if link.guard.is_some() && !tables.is_open(id, &position.variables)? {
                return Ok(None);
            }
            position.vertex = link.to;
            if link.acts {
                tables.advance(id, &mut position)?;
            }
            let mut is_progress = goal.count(&mut tally, link.to);
            if let Some(edge) = link.edge {
                is_progress |= goal.count(&mut tally, edge);
            }
            is_covered = is_covered || (is_progress && remaining.holds(&tally.missing));
            if is_covered && remaining.may_end_at(position.vertex) {
                self.checkpoints.splice(shared + 1.., new_checkpoints);
                links[..length].clone_into(&mut self.tour);
                return Ok(Some(length));
            }
            if length.is_multiple_of(self.stride) {
                new_checkpoints.push((position.clone(), tally.clone()));
            }
        }
        Ok(None)
    }
}

/// As [`Simulator::covering_length`], for a single tour.
pub(super) fn covering_length(
    from: &Position,
    remaining: &Remaining<'_>,
    links: &[LinkId],
) -> Result<Option<usize>, Error> {
    Simulator::new(from, remaining, links.len() + 1).covering_length(links, &mut 0)
}

pub(super) fn is_legal(tables: &Tables, from: &Position, links: &[LinkId]) -> Result<bool, Error> {
    let mut position = from.clone();
    for &link in links {
        if !tables.is_open(link, &position.variables)? {
            return Ok(false);
        }
        tables.advance(link, &mut position)?;
    }
    Ok(true)
}

/// For each clause that is false in its turn, the index of its link. A comparison that is
/// far off counts several times, so that a counter can be brought nearer step by step.
///
/// `None` if there are more than `limit`, or the links do not cover all that remains.
pub(super) fn violations(
    from: &Position,
    remaining: &Remaining<'_>,
    links: &[LinkId],
    limit: usize,
    work: &mut usize,
) -> Option<Vec<usize>> {
    let (tables, mut position, mut violated) = (remaining.tables, from.clone(), Vec::new());
    for (index, &link) in links.iter().enumerate() {
        *work += 1;
        let mut count = 0;
        if tables.links[link].guard.is_some() {
            for clause in tables.false_clauses(link, &position.variables) {
                let distance = tables.scripts.distance(clause, &position.variables);
                count += (2.0 * distance.unwrap_or(0.0).ln_1p()).clamp(1.0, 16.0) as usize;
            }
        }
        // An action may rely on a guard that is false, so its error is one more violation.
        if tables.advance(link, &mut position).is_err() {
            count += 1;
        }
        if count > 0 {
            violated.resize(violated.len() + count, index);
            if violated.len() > limit {
                return None;
            }
        }
    }
    let is_done =
        remaining.can_be_met_by(links.iter().copied()) && remaining.may_end_at(position.vertex);
    is_done.then_some(violated)
}
