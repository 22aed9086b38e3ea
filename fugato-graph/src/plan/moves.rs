//! The changes that annealing makes to a tour.
//!
//! A move cuts out stretches that cover nothing new, and joins the pieces again by
//! shortest paths, in the same order or with two exchanged. Its length is known at once,
//! so only a promising one is tried on the scripts.

use std::ops::Range;

use fastrand::Rng;

use super::errand::Errand;
use super::paths::Paths;
use crate::goal::WantId;
use crate::graph::{ElementId, Link, LinkId, Position, VertexId};

/// What thinking of a move counts for.
const MOVE_EFFORT: usize = 6;

pub(super) struct Annealer<'a, 'g> {
    errand: &'a Errand<'g>,
    paths: Paths<'g>,
    pub random: Rng,
    essential: Vec<bool>,
    pub effort: usize,
    pub tour: Vec<LinkId>,
    /// The vertex before each link, and after the last.
    stops: Vec<VertexId>,
    /// The cost up to each stop.
    costs: Vec<u64>,
    /// For each vertex, its places in `stops`.
    places: Vec<Vec<usize>>,
    /// For each want, how often the tour meets it, less the gaps being cut.
    uses: Vec<u32>,
    borrowed: Vec<WantId>,
}

impl<'a, 'g> Annealer<'a, 'g> {
    pub fn new(from: &Position, errand: &'a Errand<'g>) -> Self {
        let layout = errand.layout;
        Self {
            errand,
            paths: Paths::new(layout),
            random: Rng::with_seed(0),
            essential: errand.essentials(),
            effort: 0,
            tour: Vec::new(),
            stops: vec![from.vertex],
            costs: Vec::new(),
            places: vec![Vec::new(); layout.vertex_count],
            uses: vec![0; errand.goal.wants.len()],
            borrowed: Vec::new(),
        }
    }

    pub fn cost(&self) -> u64 {
        self.costs[self.tour.len()]
    }

    pub fn adopt(&mut self, tour: &mut Vec<LinkId>) {
        std::mem::swap(&mut self.tour, tour);
        self.effort += self.tour.len() / 2 + self.uses.len() / 16;
        let (links, wants) = (&*self.errand.layout.links, &*self.errand.goal.by_element);
        let (places, uses, mut cost) = (&mut *self.places, &mut *self.uses, 0);
        for &stop in &self.stops {
            places[stop].clear();
        }
        self.stops.truncate(1);
        places[self.stops[0]].push(0);
        self.costs.clear();
        self.costs.push(0);
        uses.fill(0);
        let mut meet = |element: ElementId| {
            for &want in &wants[element] {
                uses[want] += 1;
            }
        };
        for &link in &self.tour {
            let link = &links[link];
            cost += link.cost();
            places[link.to].push(self.stops.len());
            self.stops.push(link.to);
            self.costs.push(cost);
            meet(link.to);
            if let Some(edge) = link.edge {
                meet(edge);
            }
        }
    }

    /// Counts a visit as gone, if the tour can likely do without it.
    fn spare(&mut self, element: ElementId) -> bool {
        let wants = &self.errand.goal.by_element[element];
        let mut last = (wants.iter()).filter(|&&it| self.uses[it] <= 1 && self.errand.is_open(it));
        if last.any(|&want| self.essential[want] || self.random.bool()) {
            return false;
        }
        for &want in wants {
            self.uses[want] -= 1;
            self.borrowed.push(want);
        }
        true
    }

    /// Spares a link, and the stop that it would then put inside a gap.
    fn spare_link(&mut self, index: usize, stop: Option<usize>) -> bool {
        let edge = self.errand.layout.links[self.tour[index]].edge;
        self.random.u32(..12) > 0
            && edge.is_none_or(|edge| self.spare(edge))
            && stop.is_none_or(|stop| self.spare(self.stops[stop]))
    }

    /// A stretch that can go, which ends at a stop or, if it may grow, later.
    fn gap(&mut self, stop: usize, may_grow: bool, others: &[Range<usize>]) -> Range<usize> {
        let mut gap = stop..stop;
        let is_free = |index| !others.iter().any(|other| other.contains(&index));
        let inner = |gap: &Range<usize>, stop| (!gap.is_empty()).then_some(stop);
        while gap.start > 0
            && is_free(gap.start - 1)
            && self.spare_link(gap.start - 1, inner(&gap, gap.start))
        {
            gap.start -= 1;
        }
        while may_grow
            && gap.end < self.tour.len()
            && self.spare_link(gap.end, inner(&gap, gap.end))
        {
            gap.end += 1;
        }
        gap
    }

    /// A stop that is a link or two past `vertex`, or else the end of the tour.
    fn stop_near(&mut self, mut vertex: VertexId) -> usize {
        let layout = self.errand.layout;
        while self.random.u32(..5) < 2
            && let Some(link) = self.random.choice(layout.exits(vertex))
        {
            vertex = layout.links[link].to;
        }
        let near = self.random.choice(&self.places[vertex]).copied();
        (near.filter(|_| self.random.u32(..16) > 0)).unwrap_or(self.tour.len())
    }

    /// Writes a changed tour that costs at most `allowance` more, if it thinks of one, and
    /// gives its cost. It makes its first cut at `stop`, or anywhere.
    pub fn propose(
        &mut self,
        allowance: u64,
        stop: Option<usize>,
        candidate: &mut Vec<LinkId>,
    ) -> Option<u64> {
        self.effort += MOVE_EFFORT;
        let length = self.tour.len();
        let stop = stop.unwrap_or_else(|| self.random.usize(..=length));
        let first = self.gap(stop, true, &[]);
        let mut gaps = [first.clone(), first.clone(), first];
        let count = if self.random.u32(..8) == 0 { 1 } else { 3 };
        for index in 1..count {
            let stop = self.stop_near(self.stops[gaps[index - 1].start]);
            gaps[index] = self.gap(stop, false, &gaps[..index]);
        }
        (self.borrowed.drain(..)).for_each(|want| self.uses[want] += 1);
        let earliest = (0..3).min_by_key(|&index| gaps[index].start);
        gaps.rotate_left(earliest.unwrap_or(0));
        let [a, b, c] = gaps;
        let pieces: &[_] = match count {
            1 if !a.is_empty() => &[0..a.start, a.end..length],
            3 if a.end < b.start && b.end < c.start => {
                &[0..a.start, b.end..c.start, a.end..b.start, c.end..length]
            }
            _ => return None,
        };
        let is_open_ended = pieces[pieces.len() - 1].is_empty() && self.errand.end.is_none();
        let pieces = &pieces[..pieces.len() - usize::from(is_open_ended)];

        let guarded = self.random.bool();
        let own = |piece: &Range<usize>| self.costs[piece.end] - self.costs[piece.start];
        let mut cost: u64 = pieces.iter().map(own).sum();
        for pair in pieces.windows(2) {
            let (from, to) = (self.stops[pair[0].end], self.stops[pair[1].start]);
            cost += u64::from(self.paths.cost(from, to, guarded, &mut self.effort));
        }
        if cost > self.cost() + allowance {
            return None;
        }
        candidate.clear();
        let mut vertex = self.stops[0];
        for piece in pieces {
            self.paths
                .join(vertex, self.stops[piece.start], guarded, candidate);
            candidate.extend(&self.tour[piece.clone()]);
            vertex = self.stops[piece.end];
        }
        (*candidate != self.tour).then_some(cost)
    }

    /// Writes a tour that repeats a link which acts on the guard at `place`, and comes
    /// back, and gives its cost. A counter may need more turns than any shortest path makes.
    pub fn detour(&mut self, place: usize, candidate: &mut Vec<LinkId>) -> Option<u64> {
        self.effort += MOVE_EFFORT + self.tour.len();
        let layout = self.errand.layout;
        let needed = &layout.scripts[layout.links[self.tour[place]].guard?].slots;
        let helps = |&&link: &&LinkId| {
            let mut actions =
                (layout.links[link].elements()).flat_map(|it| &layout.elements[it].actions);
            actions.any(|&it| {
                layout.scripts[it]
                    .slots
                    .iter()
                    .any(|it| needed.contains(it))
            })
        };
        let link = *self
            .random
            .choice(Vec::from_iter(self.tour.iter().filter(helps)))?;
        let Link { from, to, .. } = layout.links[link];
        let earlier = self.places[from].partition_point(|&stop| stop <= place);
        let stop = *self
            .random
            .choice(&self.places[from][..earlier])
            .unwrap_or(&place);
        let (here, guarded) = (self.stops[stop], self.random.bool());
        let mut cost = self.cost() + layout.links[link].cost();
        for (from, to) in [(here, from), (to, here)] {
            let leg = self.paths.cost(from, to, guarded, &mut self.effort);
            cost += u64::from((leg != u32::MAX).then_some(leg)?);
        }
        self.tour[..stop].clone_into(candidate);
        self.paths.join(here, from, guarded, candidate);
        candidate.push(link);
        self.paths.join(to, here, guarded, candidate);
        candidate.extend(&self.tour[stop..]);
        Some(cost)
    }
}
