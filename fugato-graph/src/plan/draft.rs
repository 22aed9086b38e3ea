//! A first legal tour, made greedily and made again when it locks itself out.

use super::errand::Errand;
use super::router::{LEAST_PATIENCE, Router};
use crate::Error;
use crate::graph::{LinkId, Position};

const ATTEMPTS: usize = 64;
/// The number of links that the router may try before no new attempt begins.
const EFFORT: usize = 6_000_000;
/// The most missed links that one failed attempt learns from.
const LESSONS: usize = 8;

pub(super) struct Draft<'g> {
    pub links: Vec<LinkId>,
    /// What is left at its end.
    pub errand: Errand<'g>,
    position: Position,
}

impl Draft<'_> {
    pub fn is_complete(&self) -> bool {
        self.errand.is_done_at(self.position.vertex)
    }

    /// Lower is better.
    fn rank(&self) -> (bool, usize, usize) {
        let length = self.errand.layout.edges_in(&self.links);
        (!self.is_complete(), self.errand.missing(), length)
    }

    /// Follows a route to a wanted link. Returns whether there was one.
    fn extend(
        &mut self,
        router: &mut Router<'_>,
        is_wanted: impl Fn(&Errand<'_>, LinkId) -> bool,
        is_barred: impl Fn(&Errand<'_>, LinkId) -> bool,
    ) -> Result<bool, Error> {
        let errand = &self.errand;
        let (is_wanted, is_barred) = (|it| is_wanted(errand, it), |it| is_barred(errand, it));
        let Some(route) = router.route(&self.position, &is_wanted, &is_barred)? else {
            return Ok(false);
        };
        self.position = errand.layout.after(&self.position, &route)?;
        route.iter().for_each(|&link| self.errand.take(link));
        self.links.extend(route);
        Ok(true)
    }

    /// Takes the nearest wanted link for as long as there is one.
    fn sweep(
        &mut self,
        router: &mut Router<'_>,
        postponed: &[LinkId],
        is_barred: impl Fn(&Errand<'_>, LinkId) -> bool + Copy,
    ) -> Result<(), Error> {
        let is_wanted =
            |errand: &Errand<'_>, link| errand.wants(link) && !postponed.contains(&link);
        while !self.errand.is_covered() && self.extend(router, is_wanted, is_barred)? {}
        Ok(())
    }

    /// Takes those of these links that are still wanted, in order.
    fn follow(
        &mut self,
        router: &mut Router<'_>,
        order: &[LinkId],
        postponed: &[LinkId],
    ) -> Result<(), Error> {
        let layout = self.errand.layout;
        for &target in order.iter().filter(|link| !postponed.contains(link)) {
            let here = layout.components[self.position.vertex];
            let link = &layout.links[target];
            if !self.errand.wants(target) || layout.components[link.from] > here {
                continue;
            }
            let there = layout.components[link.to];
            if there != here {
                self.sweep(router, &[], |_, link| layout.is_one_way(link))?;
            }
            let overshoots =
                |_: &Errand<'_>, it: LinkId| layout.components[layout.links[it].to] < there;
            self.extend(router, |_, link| link == target, overshoots)?;
        }
        Ok(())
    }
}

/// The best tour of several, complete if one is. `order` is a good one if guards allow it.
pub(super) fn draft<'g>(
    from: &Position,
    errand: &Errand<'g>,
    order: &[LinkId],
) -> Result<Draft<'g>, Error> {
    let mut drafter = Drafter {
        from,
        errand,
        router: Router::new(errand.layout, 0),
        urgent: Vec::new(),
        postponed: Vec::new(),
        hopeless: Vec::new(),
    };
    let mut best = drafter.attempt(order)?;
    for attempt in 1..ATTEMPTS {
        let draft = drafter.attempt(if attempt % 2 == 0 { order } else { &[] })?;
        let worth_more = !best.is_complete() && !draft.is_complete() && drafter.learn(&draft)?;
        if draft.rank() < best.rank() {
            best = draft;
        }
        if !worth_more || drafter.router.effort > EFFORT {
            break;
        }
    }
    Ok(best)
}

struct Drafter<'a, 'g> {
    from: &'a Position,
    errand: &'a Errand<'g>,
    router: Router<'g>,
    /// Links that an attempt missed, the latest first. They go before all others.
    urgent: Vec<LinkId>,
    /// Links that shut others out. They go after all others.
    postponed: Vec<LinkId>,
    /// Links that no route from the start takes.
    hopeless: Vec<LinkId>,
}

impl<'g> Drafter<'_, 'g> {
    fn rewind(&mut self) {
        let hopeless = &self.hopeless;
        (self.router.closed).retain(|link, _| hopeless.contains(link));
    }

    fn attempt(&mut self, order: &[LinkId]) -> Result<Draft<'g>, Error> {
        self.rewind();
        let mut draft = Draft {
            links: Vec::new(),
            errand: self.errand.clone(),
            position: self.from.clone(),
        };
        let (router, layout) = (&mut self.router, self.errand.layout);
        draft.follow(router, &self.urgent, &self.postponed)?;
        draft.follow(router, order, &self.postponed)?;
        draft.sweep(router, &self.postponed, |errand, link| errand.is_trap(link))?;
        draft.follow(router, &self.urgent, &[])?;
        draft.sweep(router, &[], |errand, link| errand.is_trap(link))?;
        // Something must be left behind, so cover as much as can be.
        while !draft.errand.is_covered() {
            draft.sweep(router, &[], |_, link| layout.is_one_way(link))?;
            if !draft.extend(router, |errand, link| errand.wants(link), |_, _| false)? {
                break;
            }
        }
        if let Some(end) = self.errand.end.filter(|&end| end != draft.position.vertex) {
            draft.extend(router, |_, link| layout.links[link].to == end, |_, _| false)?;
        }
        Ok(draft)
    }

    /// Finds out what shut an attempt out. Returns whether another could do better.
    fn learn(&mut self, draft: &Draft<'_>) -> Result<bool, Error> {
        let layout = self.errand.layout;
        let mut missed = Vec::new();
        self.rewind();
        while missed.len() < LESSONS {
            let is_missed = |link| draft.errand.wants(link) && !missed.contains(&link);
            let route = self.router.route(self.from, &is_missed, &|_| false)?;
            let Some(link) = route.and_then(|route| route.last().copied()) else {
                break;
            };
            missed.push(link);
        }
        self.hopeless = self.router.closed.keys().copied().collect();
        let patience = std::mem::replace(&mut self.router.patience, LEAST_PATIENCE);
        let mut learned = false;
        for &link in &missed {
            // The link is within reach after `early` links, and not after `late`.
            let (mut early, mut late) = (0, draft.links.len());
            while early + 1 < late {
                let middle = early.midpoint(late);
                let position = layout.after(self.from, &draft.links[..middle])?;
                self.rewind();
                match self.router.route(&position, &|it| it == link, &|_| false)? {
                    Some(_) => early = middle,
                    None => late = middle,
                }
            }
            let Some(&culprit) = draft.links.get(early) else {
                continue;
            };
            // Between branches that never meet again, no order helps.
            let is_fork = layout.is_one_way(culprit) && self.router.tolls.contains(&culprit);
            learned |= !is_fork;
            self.router.tolls.insert(culprit);
            if !layout.is_one_way(culprit) {
                self.postponed.push(culprit);
            }
            self.urgent.retain(|&other| other != link);
            self.urgent.insert(0, link);
        }
        self.router.patience = patience;
        Ok(learned)
    }
}
