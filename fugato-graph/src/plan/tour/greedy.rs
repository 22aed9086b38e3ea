//! Builds a first legal tour greedily, and builds it again when it locks itself out.

use rand::RngExt;

use super::anneal::legalise;
use super::simulate::covering_length;
use crate::error::Error;
use crate::graph::{LinkId, Position};
use crate::plan::remaining::Remaining;
use crate::plan::route::{MIN_POSITIONS, Router};

const MAX_ATTEMPTS: usize = 64;
/// No new attempt begins once the router has tried this many links.
const MAX_LINKS_TRIED: usize = 8_000_000;
/// The most missed links of one attempt whose causes are looked for.
const MAX_LOCKOUTS: usize = 8;

/// A legal walk that is being extended.
pub(super) struct PartialTour<'g> {
    pub links: Vec<LinkId>,
    /// What is left to cover at its end.
    remaining: Remaining<'g>,
    position: Position,
}

impl<'g> PartialTour<'g> {
    fn new(from: &Position, remaining: &Remaining<'g>) -> Self {
        Self {
            links: Vec::new(),
            remaining: remaining.clone(),
            position: from.clone(),
        }
    }

    pub fn is_complete(&self) -> bool {
        self.remaining.is_done_at(self.position.vertex)
    }

    /// Lower is better.
    fn rank(&self) -> (bool, usize, usize) {
        let length = self.remaining.tables.edges_in(&self.links);
        (!self.is_complete(), self.remaining.missing(), length)
    }

    /// Follows a route to a wanted link. Returns whether there was one.
    fn extend(
        &mut self,
        router: &mut Router<'_>,
        is_wanted: impl Fn(&Remaining<'_>, LinkId) -> bool,
        is_barred: impl Fn(&Remaining<'_>, LinkId) -> bool,
    ) -> Result<bool, Error> {
        let is_wanted = |link| is_wanted(&self.remaining, link);
        let is_barred = |link| is_barred(&self.remaining, link);
        let Some(route) = router.route(&self.position, &is_wanted, &is_barred)? else {
            return Ok(false);
        };
        self.append(&route)?;
        Ok(true)
    }

    fn append(&mut self, links: &[LinkId]) -> Result<(), Error> {
        self.position = self.remaining.tables.after(&self.position, links)?;
        self.remaining.take(links);
        self.links.extend(links);
        Ok(())
    }

    /// Takes the nearest needed link for as long as there is one.
    fn take_nearest(
        &mut self,
        router: &mut Router<'_>,
        postponed: &[LinkId],
        is_barred: impl Fn(&Remaining<'_>, LinkId) -> bool + Copy,
    ) -> Result<(), Error> {
        let is_wanted = |rest: &Remaining<'_>, link| rest.needs(link) && !postponed.contains(&link);
        while !self.remaining.is_covered() && self.extend(router, is_wanted, is_barred)? {}
        Ok(())
    }

    /// Takes those of these links that are still needed, in order.
    fn take_in_order(
        &mut self,
        router: &mut Router<'_>,
        order: &[LinkId],
        postponed: &[LinkId],
    ) -> Result<(), Error> {
        let tables = self.remaining.tables;
        for &target in order.iter().filter(|link| !postponed.contains(link)) {
            let here = tables.components[self.position.vertex];
            let link = &tables.links[target];
            let is_behind = tables.components[link.from] > here;
            if !self.remaining.needs(target) || is_behind {
                continue;
            }
            let there = tables.components[link.to];
            if there != here {
                // There is no way back, so this component is finished first.
                self.take_nearest(router, &[], |_, link| tables.is_one_way(link))?;
            }
            let overshoots =
                |_: &Remaining<'_>, it: LinkId| tables.components[tables.links[it].to] < there;
            self.extend(router, |_, link| tables.are_alike(link, target), overshoots)?;
        }
        Ok(())
    }
}

/// The best tour of several attempts, complete if one is. `order` is a good tour if guards
/// allow it, and `is_one_walk` says that it is connected and covers all that remains.
pub(super) fn best_tour<'g>(
    from: &Position,
    remaining: &Remaining<'g>,
    order: &[LinkId],
    is_one_walk: bool,
) -> Result<PartialTour<'g>, Error> {
    let mut builder = Builder {
        from,
        remaining,
        router: Router::new(remaining.tables, 0),
        urgent: Vec::new(),
        postponed: Vec::new(),
        unreachable: Vec::new(),
    };
    let mut best = builder.attempt(&[], order)?;
    // A second attempt is slow on a large graph, and here it could gain 1% at most.
    if best.is_complete() && best.links.len() <= order.len() + order.len() / 100 {
        return Ok(best);
    }
    for attempt in 1..MAX_ATTEMPTS {
        let mut tour = builder.attempt(&[], if attempt % 2 == 0 { order } else { &[] })?;
        let mut lockouts = Vec::new();
        if !best.is_complete() {
            lockouts = builder.lockouts(&tour)?;
            let both_orders_failed = attempt == 1 && !tour.is_complete();
            if both_orders_failed
                && is_one_walk
                && let Some(legal) = builder.rearrange(order)?
            {
                return Ok(legal);
            }
            tour = builder.backtrack(tour, lockouts.clone())?;
        }
        if tour.rank() < best.rank() {
            best = tour;
        }
        if best.is_complete() {
            break;
        }
        let may_improve = builder.reorder(&lockouts);
        if !may_improve || builder.is_over_budget() {
            break;
        }
    }
    Ok(best)
}

/// A legal walk that takes what it can of the needed links in `order`.
pub(super) fn along(
    from: &Position,
    remaining: &Remaining<'_>,
    order: &[LinkId],
) -> Result<Vec<LinkId>, Error> {
    let mut tour = PartialTour::new(from, remaining);
    tour.take_in_order(&mut Router::quick(remaining.tables), order, &[])?;
    Ok(tour.links)
}

/// How a tour lost a link that it could have had.
#[derive(Clone, Copy)]
struct Lockout {
    missed: LinkId,
    /// The link after which it was out of reach.
    cause: LinkId,
    /// The index of the cause in the tour.
    index: usize,
}

struct Builder<'a, 'g> {
    from: &'a Position,
    remaining: &'a Remaining<'g>,
    router: Router<'g>,
    /// Links that an attempt missed, the latest first. They go before all others.
    urgent: Vec<LinkId>,
    /// Links that lock others out. They go after all others.
    postponed: Vec<LinkId>,
    /// Links that no route from the start takes.
    unreachable: Vec<LinkId>,
}

impl<'g> Builder<'_, 'g> {
    fn is_over_budget(&self) -> bool {
        let searcher = &self.router.searcher;
        searcher.links_tried > MAX_LINKS_TRIED || searcher.budget.is_spent()
    }

    /// Forgets the links that were closed only to the previous walk.
    fn reopen_links(&mut self) {
        let closed = &mut self.router.searcher.closed;
        closed.retain(|link, _| self.unreachable.contains(link));
    }

    fn attempt(&mut self, prefix: &[LinkId], order: &[LinkId]) -> Result<PartialTour<'g>, Error> {
        self.reopen_links();
        let mut tour = PartialTour::new(self.from, self.remaining);
        let (router, tables) = (&mut self.router, self.remaining.tables);
        tour.append(prefix)?;
        if prefix.is_empty() {
            tour.take_in_order(router, &self.urgent, &self.postponed)?;
        }
        tour.take_in_order(router, order, &self.postponed)?;
        tour.take_nearest(router, &self.postponed, |rest, link| rest.is_trap(link))?;
        tour.take_in_order(router, &self.urgent, &[])?;
        tour.take_nearest(router, &[], |rest, link| rest.is_trap(link))?;
        // Something must be left behind, so cover as much as can be.
        while !tour.remaining.is_covered() {
            tour.take_nearest(router, &[], |_, link| tables.is_one_way(link))?;
            if !tour.extend(router, |rest, link| rest.needs(link), |_, _| false)? {
                break;
            }
        }
        if let Some(end) = self.remaining.end
            && end != tour.position.vertex
        {
            tour.extend(router, |_, link| tables.links[link].to == end, |_, _| false)?;
        }
        Ok(tour)
    }

    /// The guard-free tour made legal, unless it has a link that no route takes.
    fn rearrange(&self, order: &[LinkId]) -> Result<Option<PartialTour<'g>>, Error> {
        let (from, remaining) = (self.from, self.remaining);
        if !self.unreachable.iter().any(|&link| remaining.needs(link))
            && let Some(links) = legalise(from, remaining, order.to_vec())
            && let Some(length) = covering_length(from, remaining, &links)?
        {
            let mut tour = PartialTour::new(from, remaining);
            tour.append(&links[..length])?;
            return Ok(Some(tour));
        }
        Ok(None)
    }

    /// What locked a tour out of some of the links that it missed.
    fn lockouts(&mut self, tour: &PartialTour<'_>) -> Result<Vec<Lockout>, Error> {
        let (tables, mut missed) = (self.remaining.tables, Vec::new());
        self.reopen_links();
        while missed.len() < MAX_LOCKOUTS && !tour.remaining.is_covered() {
            let is_missed = |link| {
                tour.remaining.needs(link) && !missed.iter().any(|&it| tables.are_alike(it, link))
            };
            let route = self.router.route(self.from, &is_missed, &|_| false)?;
            let Some(link) = route.and_then(|route| route.last().copied()) else {
                break;
            };
            missed.push(link);
        }
        self.unreachable = self.router.searcher.closed.keys().copied().collect();
        let max_positions = std::mem::replace(&mut self.router.max_positions, MIN_POSITIONS);
        let mut lockouts = Vec::new();
        for missed in missed {
            if self.router.searcher.budget.is_spent() {
                break;
            }
            let index = self.last_chance(&tour.links, missed)?;
            if let Some(&cause) = tour.links.get(index) {
                lockouts.push(Lockout {
                    missed,
                    cause,
                    index,
                });
            }
        }
        self.router.max_positions = max_positions;
        Ok(lockouts)
    }

    /// Bisects for the longest prefix of `links` after which `missed` is within reach.
    fn last_chance(&mut self, links: &[LinkId], missed: LinkId) -> Result<usize, Error> {
        let tables = self.remaining.tables;
        let is_missed = |link| tables.are_alike(link, missed);
        let (mut in_time, mut too_late) = (0, links.len());
        while in_time + 1 < too_late {
            let middle = in_time.midpoint(too_late);
            let position = tables.after(self.from, &links[..middle])?;
            self.reopen_links();
            match self.router.route(&position, &is_missed, &|_| false)? {
                Some(_) => in_time = middle,
                None => too_late = middle,
            }
        }
        Ok(in_time)
    }

    /// Goes back for one missed link after another, while that covers more.
    fn backtrack(
        &mut self,
        mut tour: PartialTour<'g>,
        mut lockouts: Vec<Lockout>,
    ) -> Result<PartialTour<'g>, Error> {
        while !self.is_over_budget()
            && let Some(lockout) = lockouts.pop()
        {
            // The last chance may be too late for other links that the cause locks out.
            let earlier = self.router.searcher.random.random_range(0..=lockout.index);
            for index in [lockout.index, earlier] {
                let (prefix, rest) = tour.links.split_at(index);
                let other = self.attempt(prefix, &[&[lockout.missed], rest].concat())?;
                if other.remaining.missing() < tour.remaining.missing() {
                    lockouts = self.lockouts(&other)?;
                    tour = other;
                    break;
                }
            }
        }
        Ok(tour)
    }

    /// Changes the order of later attempts. Returns whether one could do better.
    fn reorder(&mut self, lockouts: &[Lockout]) -> bool {
        let mut may_improve = false;
        for lockout in lockouts {
            may_improve |= self.router.searcher.penalised.insert(lockout.cause);
            // No order helps at a fork whose sides never meet again.
            if !self.remaining.tables.is_one_way(lockout.cause) {
                self.postponed.push(lockout.cause);
                may_improve = true;
            }
            self.urgent.retain(|&other| other != lockout.missed);
            self.urgent.insert(0, lockout.missed);
        }
        may_improve
    }
}
