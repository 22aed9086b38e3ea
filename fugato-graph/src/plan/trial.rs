//! Tries tours on the scripts, which is most of the work of planning.

use super::errand::Errand;
use crate::Error;
use crate::goal::Tally;
use crate::graph::{LinkId, Position};

/// Tries variations of a tour, each from the last checkpoint before it departs.
pub(super) struct Trials<'a, 'g> {
    errand: &'a Errand<'g>,
    /// The links from one checkpoint to the next.
    stride: usize,
    /// The latest tour that passed.
    tour: Vec<LinkId>,
    checkpoints: Vec<(Position, Tally)>,
}

impl<'a, 'g> Trials<'a, 'g> {
    pub fn new(from: &Position, errand: &'a Errand<'g>, stride: usize) -> Self {
        Self {
            errand,
            stride,
            tour: Vec::new(),
            checkpoints: vec![(from.clone(), errand.tally.clone())],
        }
    }

    /// After how many of these links the errand is done, if they are legal that far.
    /// `effort` grows by the number up to the verdict.
    pub fn run(&mut self, links: &[LinkId], effort: &mut usize) -> Result<Option<usize>, Error> {
        let (errand, layout, goal) = (self.errand, self.errand.layout, &*self.errand.goal);
        let strides = links.chunks(self.stride).zip(self.tour.chunks(self.stride));
        let shared = strides.take(self.checkpoints.len() - 1);
        let shared = shared.take_while(|(new, old)| new == old).count();
        let (mut position, mut tally) = self.checkpoints[shared].clone();
        let (mut covered, mut passed) = (errand.holds(&tally.missing), Vec::new());
        let mut length = shared * self.stride;
        *effort += length;
        // Plain loops and flags, since users' tests run this unoptimised.
        while length < links.len() {
            let (id, link) = (links[length], &layout.links[links[length]]);
            (length, *effort) = (length + 1, *effort + 1);
            if link.guard.is_some() && !layout.is_open(id, &position.variables)? {
                return Ok(None);
            }
            position.vertex = link.to;
            if link.acts {
                layout.advance(id, &mut position)?;
            }
            let mut progress = goal.count(&mut tally, link.to);
            if let Some(edge) = link.edge {
                progress |= goal.count(&mut tally, edge);
            }
            covered = covered || (progress && errand.holds(&tally.missing));
            if covered && errand.end.is_none_or(|end| end == position.vertex) {
                self.checkpoints.splice(shared + 1.., passed);
                links[..length].clone_into(&mut self.tour);
                return Ok(Some(length));
            }
            if length.is_multiple_of(self.stride) {
                passed.push((position.clone(), tally.clone()));
            }
        }
        Ok(None)
    }
}

impl Errand<'_> {
    /// After how many of these links the errand is done, if they are legal that far.
    pub fn trial(&self, from: &Position, links: &[LinkId]) -> Result<Option<usize>, Error> {
        Trials::new(from, self, links.len() + 1).run(links, &mut 0)
    }

    /// The place in `links` of each clause that is false in its turn, if they are no more
    /// than `limit` and the links finish the errand. A comparison that is far off counts
    /// several times, so that a counter can be brought nearer step by step.
    pub fn refusals(
        &self,
        from: &Position,
        links: &[LinkId],
        limit: usize,
        effort: &mut usize,
    ) -> Option<Vec<usize>> {
        let (layout, mut position, mut places) = (self.layout, from.clone(), Vec::new());
        for (place, &link) in links.iter().enumerate() {
            *effort += 1;
            let mut count = 0;
            for &clause in layout.clauses(link) {
                if !layout.scripts.allows(clause, &position.variables) {
                    let gap = layout.scripts.gap(clause, &position.variables);
                    count += (2.0 * gap.unwrap_or(0.0).ln_1p()).clamp(1.0, 16.0) as usize;
                }
            }
            // An action may rely on a guard that is false, so its error is one more refusal.
            count += usize::from(layout.advance(link, &mut position).is_err());
            if count > 0 {
                places.resize(places.len() + count, place);
                (places.len() <= limit).then_some(())?;
            }
        }
        let is_done = self.can_be_met_by(links.iter().copied())
            && self.end.is_none_or(|it| it == position.vertex);
        is_done.then_some(places)
    }
}
