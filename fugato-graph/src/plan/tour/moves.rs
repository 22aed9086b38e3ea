//! The changes that annealing makes to a tour.
//!
//! A move cuts out gaps, which are stretches that cover nothing new. It joins the pieces
//! again by shortest paths, in the same order or with two exchanged. Its cost is known at
//! once, so only a promising one is simulated.

use std::ops::Range;

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::paths::{NO_PATH, Paths};
use crate::goal::ItemId;
use crate::graph::{ElementId, Link, LinkId, Position, VertexId};
use crate::plan::remaining::Remaining;

/// The work that proposing a move counts as.
const MOVE_WORK: usize = 6;

pub(super) struct Annealer<'a, 'g> {
    remaining: &'a Remaining<'g>,
    paths: Paths<'g>,
    pub random: Xoshiro256PlusPlus,
    essential: Vec<bool>,
    /// The work so far, counted in links looked at.
    pub work: usize,
    pub tour: Vec<LinkId>,
    /// The vertex before each link, and after the last.
    stops: Vec<VertexId>,
    /// The cost up to each stop.
    costs: Vec<u64>,
    /// For each vertex, its indices in `stops`.
    occurrences: Vec<Vec<usize>>,
    /// For each item, how often the tour covers it outside the gaps that are being cut.
    uses: Vec<u32>,
    /// The uses within those gaps, to be restored once the gaps are chosen.
    cut_uses: Vec<ItemId>,
}

impl<'a, 'g> Annealer<'a, 'g> {
    pub fn new(from: &Position, remaining: &'a Remaining<'g>) -> Self {
        let tables = remaining.tables;
        Self {
            remaining,
            paths: Paths::new(tables),
            random: Xoshiro256PlusPlus::seed_from_u64(0),
            essential: remaining.essentials(),
            work: 0,
            tour: Vec::new(),
            stops: vec![from.vertex],
            costs: Vec::new(),
            occurrences: vec![Vec::new(); tables.vertex_count],
            uses: vec![0; remaining.goal.items.len()],
            cut_uses: Vec::new(),
        }
    }

    pub fn cost(&self) -> u64 {
        self.costs[self.tour.len()]
    }

    /// How much more than the present tour the next may cost, by the Metropolis rule.
    pub fn draw_slack(&mut self, temperature: f64) -> u64 {
        (-temperature * (1.0 - self.random.random::<f64>()).ln() * Link::EDGE_COST as f64) as u64
    }

    /// Makes `tour` the present one, and leaves the old one in its buffer.
    pub fn accept(&mut self, tour: &mut Vec<LinkId>) {
        std::mem::swap(&mut self.tour, tour);
        self.work += self.tour.len() / 2 + self.uses.len() / 16;
        let links = &*self.remaining.tables.links;
        let items = &*self.remaining.goal.by_element;
        let (occurrences, uses, mut cost) = (&mut *self.occurrences, &mut *self.uses, 0);
        for &stop in &self.stops {
            occurrences[stop].clear();
        }
        self.stops.truncate(1);
        occurrences[self.stops[0]].push(0);
        self.costs.clear();
        self.costs.push(0);
        uses.fill(0);
        let mut meet = |element: ElementId| {
            // An iterator would be slow in the unoptimised builds of users' tests.
            let mut rest = items[element].as_slice();
            while let [item, others @ ..] = rest {
                uses[*item] += 1;
                rest = others;
            }
        };
        for &link in &self.tour {
            let link = &links[link];
            cost += link.cost();
            occurrences[link.to].push(self.stops.len());
            self.stops.push(link.to);
            self.costs.push(cost);
            meet(link.to);
            if let Some(edge) = link.edge {
                meet(edge);
            }
        }
    }

    /// Counts a visit as cut, unless the tour is likely to need it.
    fn try_cut_visit(&mut self, element: ElementId) -> bool {
        let items = &self.remaining.goal.by_element[element];
        for &item in items {
            let is_last_use = self.uses[item] <= 1 && self.remaining.is_pending(item);
            if is_last_use && (self.essential[item] || self.random.random::<bool>()) {
                return false;
            }
        }
        for &item in items {
            self.uses[item] -= 1;
            self.cut_uses.push(item);
        }
        true
    }

    /// Counts the link at `index` as cut, and with it a stop that would lie inside the gap.
    /// It sometimes refuses at random, so that gaps vary in length.
    fn try_cut_link(&mut self, index: usize, stop: Option<usize>) -> bool {
        let edge = self.remaining.tables.links[self.tour[index]].edge;
        self.random.random_range(0..12) > 0
            && edge.is_none_or(|edge| self.try_cut_visit(edge))
            && stop.is_none_or(|stop| self.try_cut_visit(self.stops[stop]))
    }

    /// A gap that avoids `others`. It ends at `stop`, or later if it may grow forward.
    fn gap(&mut self, stop: usize, grows_forward: bool, others: &[Range<usize>]) -> Range<usize> {
        let mut gap = stop..stop;
        let is_free = |index| !others.iter().any(|other| other.contains(&index));
        let enclosed = |gap: &Range<usize>, stop| (!gap.is_empty()).then_some(stop);
        while gap.start > 0
            && is_free(gap.start - 1)
            && self.try_cut_link(gap.start - 1, enclosed(&gap, gap.start))
        {
            gap.start -= 1;
        }
        while grows_forward
            && gap.end < self.tour.len()
            && self.try_cut_link(gap.end, enclosed(&gap, gap.end))
        {
            gap.end += 1;
        }
        gap
    }

    /// A stop that is a link or two past `vertex`, or else the end of the tour.
    fn stop_near(&mut self, mut vertex: VertexId) -> usize {
        let tables = self.remaining.tables;
        while !tables.exits(vertex).is_empty() && self.random.random_range(0..5) < 2 {
            vertex = tables.links[self.random.random_range(tables.exits(vertex))].to;
        }
        match self.occurrences[vertex].choose(&mut self.random) {
            Some(&stop) if self.random.random_range(0..16) > 0 => stop,
            _ => self.tour.len(),
        }
    }

    /// Writes a changed tour that costs at most `slack` more, if it finds one, and gives
    /// its cost. It makes its first cut at `stop`, or anywhere.
    pub fn propose(
        &mut self,
        slack: u64,
        stop: Option<usize>,
        candidate: &mut Vec<LinkId>,
    ) -> Option<u64> {
        self.work += MOVE_WORK;
        let length = self.tour.len();
        let stop = stop.unwrap_or_else(|| self.random.random_range(0..=length));
        let first = self.gap(stop, true, &[]);
        let mut gaps = [first.clone(), first.clone(), first];
        let count = match self.random.random_range(0..8) {
            0 => 1,
            _ => 3,
        };
        for index in 1..count {
            let stop = self.stop_near(self.stops[gaps[index - 1].start]);
            gaps[index] = self.gap(stop, false, &gaps[..index]);
        }
        for item in self.cut_uses.drain(..) {
            self.uses[item] += 1;
        }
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
        // A tour that may end anywhere need not go back to where it ended before.
        let pieces = match pieces {
            [others @ .., last] if last.is_empty() && self.remaining.end.is_none() => others,
            all => all,
        };

        let guarded = self.random.random::<bool>();
        let own = |piece: &Range<usize>| self.costs[piece.end] - self.costs[piece.start];
        let mut cost: u64 = pieces.iter().map(own).sum();
        for pair in pieces.windows(2) {
            let (from, to) = (self.stops[pair[0].end], self.stops[pair[1].start]);
            cost += u64::from(self.paths.cost(from, to, guarded, &mut self.work));
        }
        if cost > self.cost() + slack {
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

    /// Writes a tour with a detour over a link whose actions affect the guard at `index`,
    /// and gives its cost. A counter may need more turns than any shortest path makes.
    pub fn propose_detour(&mut self, index: usize, candidate: &mut Vec<LinkId>) -> Option<u64> {
        self.work += MOVE_WORK + self.tour.len();
        let tables = self.remaining.tables;
        let guard = &tables.scripts[tables.links[self.tour[index]].guard?];
        let affects_guard = |&link: &LinkId| {
            let actions =
                (tables.links[link].elements()).flat_map(|it| &tables.elements[it].actions);
            let mut slots = actions.flat_map(|&it| &tables.scripts[it].slots);
            slots.any(|slot| guard.slots.contains(slot))
        };
        let helpful = Vec::from_iter(self.tour.iter().copied().filter(affects_guard));
        let link = *helpful.choose(&mut self.random)?;
        let Link { from, to, .. } = tables.links[link];
        let stops = &self.occurrences[from];
        let earlier = &stops[..stops.partition_point(|&stop| stop <= index)];
        let stop = *earlier.choose(&mut self.random).unwrap_or(&index);
        let (here, guarded) = (self.stops[stop], self.random.random::<bool>());
        let mut cost = self.cost() + tables.links[link].cost();
        for (from, to) in [(here, from), (to, here)] {
            let leg = self.paths.cost(from, to, guarded, &mut self.work);
            if leg == NO_PATH {
                return None;
            }
            cost += u64::from(leg);
        }
        self.tour[..stop].clone_into(candidate);
        self.paths.join(here, from, guarded, candidate);
        candidate.push(link);
        self.paths.join(to, here, guarded, candidate);
        candidate.extend(&self.tour[stop..]);
        Some(cost)
    }
}
