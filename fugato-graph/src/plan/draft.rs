//! A first legal tour, made greedily and made again when it locks itself out.

use super::anneal::legalise;
use super::errand::Errand;
use super::router::{LEAST_PATIENCE, Router};
use crate::Error;
use crate::graph::{LinkId, Position};

const ATTEMPTS: usize = 64;
/// The number of links that the router may try before no new attempt begins.
const EFFORT: usize = 8_000_000;
/// The most missed links that one failed attempt learns from.
const LESSONS: usize = 8;

pub(super) struct Draft<'g> {
    pub links: Vec<LinkId>,
    /// What is left at its end.
    errand: Errand<'g>,
    position: Position,
}

impl<'g> Draft<'g> {
    fn new(from: &Position, errand: &Errand<'g>) -> Self {
        Self {
            links: Vec::new(),
            errand: errand.clone(),
            position: from.clone(),
        }
    }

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
        self.append(&route).map(|()| true)
    }

    fn append(&mut self, links: &[LinkId]) -> Result<(), Error> {
        self.position = self.errand.layout.after(&self.position, links)?;
        links.iter().for_each(|&link| self.errand.take(link));
        self.links.extend(links);
        Ok(())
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
            self.extend(router, |_, link| layout.are_alike(link, target), overshoots)?;
        }
        Ok(())
    }
}

/// The best tour of several, complete if one is. `order` is a good one if guards allow it,
/// and `is_whole` says that it is one walk which would finish the errand.
pub(super) fn draft<'g>(
    from: &Position,
    errand: &Errand<'g>,
    order: &[LinkId],
    is_whole: bool,
) -> Result<Draft<'g>, Error> {
    let mut drafter = Drafter {
        from,
        errand,
        router: Router::new(errand.layout, 0),
        urgent: Vec::new(),
        postponed: Vec::new(),
        hopeless: Vec::new(),
    };
    let mut best = drafter.attempt(&[], order)?;
    // A second attempt is dear on a large graph, and here it has next to nothing to gain.
    if best.is_complete() && best.links.len() <= order.len() + order.len() / 100 {
        return Ok(best);
    }
    for attempt in 1..ATTEMPTS {
        let mut draft = drafter.attempt(&[], if attempt % 2 == 0 { order } else { &[] })?;
        let mut lessons = Vec::new();
        if !best.is_complete() {
            lessons = drafter.lessons(&draft)?;
            let is_first_lockout = attempt == 1 && !draft.is_complete();
            if is_first_lockout
                && is_whole
                && let Some(legal) = drafter.rearrange(order)?
            {
                return Ok(legal);
            }
            draft = drafter.mend(draft, &lessons)?;
        }
        if draft.rank() < best.rank() {
            best = draft;
        }
        if best.is_complete() || !drafter.learn(&lessons) || drafter.is_weary() {
            break;
        }
    }
    Ok(best)
}

/// A legal walk that takes what it can of the wanted links in `order`.
pub(super) fn along(
    from: &Position,
    errand: &Errand<'_>,
    order: &[LinkId],
) -> Result<Vec<LinkId>, Error> {
    let mut draft = Draft::new(from, errand);
    draft.follow(&mut Router::new(errand.layout, 0).hasty(), order, &[])?;
    Ok(draft.links)
}

/// How a draft lost a link that it could have had.
#[derive(Clone, Copy)]
struct Lesson {
    missed: LinkId,
    /// The link after which it was out of reach, and the place of that in the draft.
    culprit: LinkId,
    place: usize,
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
    fn is_weary(&self) -> bool {
        self.router.effort > EFFORT || self.router.purse() == 0
    }

    fn rewind(&mut self) {
        let hopeless = &self.hopeless;
        (self.router.closed).retain(|link, _| hopeless.contains(link));
    }

    fn attempt(&mut self, prefix: &[LinkId], order: &[LinkId]) -> Result<Draft<'g>, Error> {
        self.rewind();
        let mut draft = Draft::new(self.from, self.errand);
        let (router, layout) = (&mut self.router, self.errand.layout);
        draft.append(prefix)?;
        if prefix.is_empty() {
            draft.follow(router, &self.urgent, &self.postponed)?;
        }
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

    /// The guard-free tour made legal, unless it has a link that no route takes.
    fn rearrange(&self, order: &[LinkId]) -> Result<Option<Draft<'g>>, Error> {
        let (from, errand) = (self.from, self.errand);
        if !self.hopeless.iter().any(|&link| errand.wants(link))
            && let Some(links) = legalise(from, errand, order.to_vec())
            && let Some(length) = errand.trial(from, &links)?
        {
            let mut draft = Draft::new(from, errand);
            return draft.append(&links[..length]).map(|()| Some(draft));
        }
        Ok(None)
    }

    /// What shut a draft out of some of the links that it missed.
    fn lessons(&mut self, draft: &Draft<'_>) -> Result<Vec<Lesson>, Error> {
        let (layout, mut missed) = (self.errand.layout, Vec::new());
        self.rewind();
        while missed.len() < LESSONS && !draft.errand.is_covered() {
            let is_missed = |link| {
                draft.errand.wants(link) && !missed.iter().any(|&it| layout.are_alike(it, link))
            };
            let route = self.router.route(self.from, &is_missed, &|_| false)?;
            let Some(link) = route.and_then(|route| route.last().copied()) else {
                break;
            };
            missed.push(link);
        }
        self.hopeless = self.router.closed.keys().copied().collect();
        let patience = std::mem::replace(&mut self.router.patience, LEAST_PATIENCE);
        let mut lessons = Vec::new();
        for missed in missed {
            if self.router.purse() == 0 {
                break;
            }
            // The link is within reach after `place` links, and not after `late`.
            let (mut place, mut late) = (0, draft.links.len());
            while place + 1 < late {
                let middle = place.midpoint(late);
                let position = layout.after(self.from, &draft.links[..middle])?;
                self.rewind();
                match self
                    .router
                    .route(&position, &|it| layout.are_alike(it, missed), &|_| false)?
                {
                    Some(_) => place = middle,
                    None => late = middle,
                }
            }
            let culprit = draft.links.get(place);
            lessons.extend(culprit.map(|&culprit| Lesson {
                missed,
                culprit,
                place,
            }));
        }
        self.router.patience = patience;
        Ok(lessons)
    }

    /// Goes back for one missed link after another, while that covers more.
    fn mend(&mut self, mut draft: Draft<'g>, lessons: &[Lesson]) -> Result<Draft<'g>, Error> {
        let mut lessons = lessons.to_vec();
        while let Some(lesson) = lessons.pop().filter(|_| !self.is_weary()) {
            // The last moment may leave no way to what else the culprit shuts out.
            for place in [lesson.place, self.router.random.usize(..=lesson.place)] {
                let (prefix, rest) = draft.links.split_at(place);
                let mended = self.attempt(prefix, &[&[lesson.missed], rest].concat())?;
                if mended.errand.missing() < draft.errand.missing() {
                    (lessons, draft) = (self.lessons(&mended)?, mended);
                    break;
                }
            }
        }
        Ok(draft)
    }

    /// Changes the order of later attempts. Returns whether one could do better.
    fn learn(&mut self, lessons: &[Lesson]) -> bool {
        let mut learned = false;
        for &Lesson {
            missed, culprit, ..
        } in lessons
        {
            let is_fork = self.errand.layout.is_one_way(culprit);
            // Between branches that never meet again, no order helps.
            learned |= self.router.tolls.insert(culprit) || !is_fork;
            self.postponed.extend((!is_fork).then_some(culprit));
            self.urgent.retain(|&other| other != missed);
            self.urgent.insert(0, missed);
        }
        learned
    }
}
