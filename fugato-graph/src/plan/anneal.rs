//! Shortens a legal tour by simulated annealing.
//!
//! A move cuts out stretches that cover nothing new, and joins the pieces again by
//! shortest paths, in the same order or with two exchanged. Its length is known at once,
//! so only a promising one is tried on the scripts.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use fastrand::Rng;

use super::errand::Errand;
use super::trial::Trials;
use crate::Error;
use crate::goal::WantId;
use crate::graph::{ElementId, Layout, Link, LinkId, Position, VertexId};

/// The most work, counted in links looked at: this many for the square of the tour's
/// length, and this many in all.
const EFFORT: (usize, usize) = (400, 24_000_000);
/// What thinking of a move counts for.
const MOVE_EFFORT: usize = 6;
/// The most checkpoints in a tour. Each is a copy of the variables and of what is covered.
const CHECKPOINTS: usize = 24;
/// At first, one move in about `e` to the power of 1 over this may add an edge.
const TEMPERATURE: f64 = 0.35;

/// While a tour is made legal: what a false clause costs, and the temperature.
const CLAUSE_COST: u64 = 32 * Link::EDGE_COST;
const HEAT: f64 = 5.0;

/// Shortest paths to each vertex, found when first needed.
struct Paths<'g> {
    layout: &'g Layout,
    entrances: Vec<Vec<LinkId>>,
    /// By target, twice over: for each vertex, the cost and the first link.
    rows: Vec<Vec<(u32, u32)>>,
}

impl<'g> Paths<'g> {
    fn new(layout: &'g Layout) -> Self {
        let mut entrances = vec![Vec::new(); layout.vertex_count];
        (layout.inner_links()).for_each(|link| entrances[layout.links[link].to].push(link));
        let rows = vec![Vec::new(); 2 * layout.vertex_count];
        Self {
            layout,
            entrances,
            rows,
        }
    }

    fn row(&mut self, to: VertexId, guarded: bool, effort: &mut usize) -> &[(u32, u32)] {
        let row = &mut self.rows[2 * to + usize::from(guarded)];
        if row.is_empty() {
            *effort += 2 * self.layout.links.len() + self.entrances.len();
            row.resize(self.entrances.len(), (u32::MAX, 0));
            row[to].0 = 0;
            let mut queue = BinaryHeap::from([Reverse((0, to))]);
            while let Some(Reverse((cost, vertex))) = queue.pop() {
                for &id in &self.entrances[vertex] {
                    let link = &self.layout.links[id];
                    let cost = u32::saturating_add(cost, link.cost() as u32);
                    if (guarded || link.guard.is_none()) && cost < row[link.from].0 {
                        row[link.from] = (cost, id as u32);
                        queue.push(Reverse((cost, link.from)));
                    }
                }
            }
        }
        row
    }
}

struct Annealer<'a, 'g> {
    errand: &'a Errand<'g>,
    paths: Paths<'g>,
    random: Rng,
    essential: Vec<bool>,
    effort: usize,
    tour: Vec<LinkId>,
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
    while annealer.effort < budget && best_edges > bound {
        let heat = TEMPERATURE * (1.0 - annealer.effort as f64 / budget as f64);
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
    while !refusals.is_empty() {
        (annealer.effort < budget).then_some(())?;
        let near = annealer
            .random
            .choice(&refusals)
            .filter(|_| annealer.random.bool());
        let near = near.map(|&at| at.saturating_sub(annealer.random.usize(..12)));
        let cost = annealer.cost();
        let Some(new_cost) = annealer.propose(2 * CLAUSE_COST, near, &mut tour) else {
            continue;
        };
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

impl<'a, 'g> Annealer<'a, 'g> {
    fn new(from: &Position, errand: &'a Errand<'g>) -> Self {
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

    fn cost(&self) -> u64 {
        self.costs[self.tour.len()]
    }

    fn adopt(&mut self, tour: &mut Vec<LinkId>) {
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
    fn propose(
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
            cost += u64::from(self.paths.row(to, guarded, &mut self.effort)[from].0);
        }
        if cost > self.cost() + allowance {
            return None;
        }
        candidate.clear();
        let mut vertex = self.stops[0];
        for piece in pieces {
            while vertex != self.stops[piece.start] {
                let row = (self.paths).row(self.stops[piece.start], guarded, &mut self.effort);
                candidate.push(row[vertex].1 as usize);
                vertex = self.errand.layout.links[row[vertex].1 as usize].to;
            }
            candidate.extend(&self.tour[piece.clone()]);
            vertex = self.stops[piece.end];
        }
        (*candidate != self.tour).then_some(cost)
    }
}
