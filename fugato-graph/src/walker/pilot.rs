//! Decides which model's generator has the say, and keeps a coverage goal from running
//! for ever.

use std::collections::VecDeque;

use fastrand::Rng;

use super::stages::Stages;
use super::state::State;
use crate::Error;
use crate::goal::Test;
use crate::graph::{ElementId, Layout, LinkId, Position};
use crate::plan::{Errand, Router, allowance, out_of_reach};
use crate::strategy::Method;

/// After this many moves without progress, plus this many for each link of the graph,
/// a random walk is led to something that it needs.
const STALL: (usize, usize) = (1000, 50);

/// A walk that awaits data makes this many random moves without progress before it gives
/// up, and asks its generator again after this many.
const VIGIL: (usize, usize) = (1000, 50);

pub(super) struct Pilot<'g> {
    pub layout: &'g Layout,
    pub stages: Stages<'g>,
    pub router: Router<'g>,
    pub random: Rng,
    /// The unfinished models that the walk can serve from where it is. `None` when
    /// that has to be worked out again.
    active: Option<Vec<usize>>,
    /// What they must cover, leaving out conditions that time or length will meet.
    pub steering: Option<Errand<'g>>,
    /// Whether a plan has been made since the last change of stage.
    pub has_planned: bool,
    /// Scratch space for the links that a random move chooses among.
    pub options: (Vec<LinkId>, Vec<LinkId>),
    /// Whether variables may change from outside, and so open what no route does.
    pub awaits_data: bool,
    /// The random moves made for want of a route, since the last progress.
    waited: usize,
    /// How many more to make before the generator is asked again.
    pause: usize,
    entered: Vec<bool>,
    unused_entries: Vec<Option<LinkId>>,
    idle: usize,
    /// The idle moves at which to see whether progress can still be made.
    next_look: usize,
    patience: usize,
}

/// What a pilot sees of its walk.
#[derive(Clone, Copy)]
pub(super) struct Situation<'a> {
    pub state: &'a State<'a>,
    pub visits: &'a [u64],
    pub has_jumped: bool,
}

/// The idle moves before a random walk first looks ahead. Random numbers can carry variables
/// off faster than any route brings them back, so with those it looks early and again.
fn first_look(layout: &Layout) -> usize {
    layout.links.len()
        + if layout.scripts.is_random() {
            0
        } else {
            STALL.1
        }
}

impl<'g> Pilot<'g> {
    pub fn new(layout: &'g Layout, origin: &Position, seed: u64) -> Result<Self, Error> {
        let stages = Stages::new(layout)?;
        let all = stages.errand(stages.tests().filter(|test| !test.is_bounded()));
        if !all.can_be_met_by(layout.downstream(origin.vertex)) {
            return Err(out_of_reach(origin, &all));
        }
        let mut random = Rng::with_seed(seed);
        Ok(Self {
            layout,
            stages,
            router: Router::new(layout, random.u64(..)),
            random,
            active: None,
            steering: None,
            has_planned: false,
            options: Default::default(),
            awaits_data: false,
            waited: 0,
            pause: 0,
            entered: vec![false; layout.models.len()],
            unused_entries: layout.models.iter().map(|model| model.entry).collect(),
            idle: 0,
            next_look: first_look(layout),
            patience: STALL.0 + STALL.1 * layout.links.len(),
        })
    }

    #[inline]
    pub fn visit(&mut self, element: ElementId) {
        self.stages.visit(element);
        self.entered[self.layout.elements[element].model] = true;
        if self.steering.as_mut().is_some_and(|it| it.visit(element)) {
            (self.idle, self.waited) = (0, 0);
            self.next_look = first_look(self.layout);
        }
    }

    /// Notes that some model's stage has ended.
    pub fn review(&mut self) {
        (self.active, self.pause) = (None, 0);
    }

    /// Notes that plans, and what is known of guards, no longer hold.
    pub fn start_over(&mut self) {
        (self.active, self.has_planned, self.pause) = (None, false, 0);
        self.router.closed.clear();
    }

    pub fn active(&self) -> impl Iterator<Item = (usize, &(Method, Test))> {
        let stage = |&model: &usize| Some((model, self.stages.models[model].current()?));
        self.active.iter().flatten().filter_map(stage)
    }

    /// Adds links to the queue, or else lets a stage end.
    #[inline]
    pub fn choose(
        &mut self,
        now: Situation<'_>,
        queue: &mut VecDeque<LinkId>,
    ) -> Result<(), Error> {
        if self.pause == 0 {
            match self.steer(now, queue) {
                // With no active model, no path leads to the goal, whatever the guards say.
                Err(Error::OutOfReach(_))
                    if self.awaits_data && self.active.is_some() && self.waited < VIGIL.0 =>
                {
                    self.pause = VIGIL.1;
                }
                outcome => return outcome,
            }
        }
        (self.pause, self.waited) = (self.pause - 1, self.waited + 1);
        self.wander(false, now, queue)
    }

    #[inline]
    fn steer(&mut self, now: Situation<'_>, queue: &mut VecDeque<LinkId>) -> Result<(), Error> {
        if self.active.is_none()
            && let Some(entry) = self.orient(now.state)?
        {
            self.unused_entries[self.layout.elements[self.layout.links[entry].to].model] = None;
            self.start_over();
            queue.push_back(entry);
            return Ok(());
        }
        let here = self.layout.elements[now.state.vertex()].model;
        let active = self.active.as_deref().unwrap_or_default();
        let driver = if active.binary_search(&here).is_ok() {
            here
        } else {
            active[0]
        };
        let method = self.stages.models[driver].current().map(|stage| stage.0);
        match method.unwrap_or(Method::Random) {
            Method::Random | Method::WeightedRandom => {}
            Method::PredefinedPath => return self.follow_path(driver, now, queue),
            Method::QuickRandom => return self.hurry(now, queue),
            Method::AStar | Method::ShortestAllPaths | Method::Postman | Method::StreetSweeper => {
                if self.plan(now, queue)? {
                    return Ok(());
                }
            }
        }
        self.idle += 1;
        if self.idle > self.patience {
            // With no goal there is nothing to look for, and no need to copy the variables.
            if self.steering.is_some()
                && let Some(route) = self.way_to_progress(&*now.state.position()?)?
            {
                // Where chance has failed once, it is likely to fail again.
                self.patience = (self.patience / 2).max(STALL.1);
                queue.extend(route);
                return Ok(());
            }
        } else if self.idle == self.next_look
            && let Some(route) = self.look_ahead(&*now.state.position()?)?
        {
            queue.extend(route);
            return Ok(());
        }
        // A finished model keeps the weights of its last stage.
        let own = &self.stages.models[here];
        let own = own.current().or(own.stages.last());
        self.wander(matches!(own, Some((Method::WeightedRandom, _))), now, queue)
    }

    /// Fails if the walk is sure to make no more progress. Gives a route that should not wait.
    #[cold]
    fn look_ahead(&mut self, from: &Position) -> Result<Option<Vec<LinkId>>, Error> {
        let may_drift = self.layout.scripts.is_random();
        self.next_look = if may_drift { 2 * self.idle } else { usize::MAX };
        let Some(errand) = self.steering.as_ref().filter(|errand| !errand.is_covered()) else {
            return Ok(None);
        };
        let router = self.router.resume();
        match router.route(from, &|it| errand.wants(it), &|it| errand.is_trap(it))? {
            None if !router.was_unsure => Err(out_of_reach(from, errand)),
            route => Ok(route.filter(|_| may_drift && router.was_hard)),
        }
    }

    /// A route to something that a coverage goal needs, if there is such a goal.
    pub fn way_to_progress(&mut self, from: &Position) -> Result<Option<Vec<LinkId>>, Error> {
        let Some(errand) = self.steering.as_ref().filter(|errand| !errand.is_covered()) else {
            return Ok(None);
        };
        let (is_wanted, is_trap) = (|it| errand.wants(it), |it| errand.is_trap(it));
        // What was too hard to find from elsewhere may be easy from here. A walk that awaits
        // data asks again and again, and tries that hard only the first time.
        let (router, is_first) = (self.router.resume(), self.waited == 0);
        if is_first && router.has_given_up() {
            router.reconsider();
        }
        let mut route = router.route(from, &is_wanted, &is_trap)?;
        if route.is_none() && is_first && router.was_unsure {
            route = router.stroll(from, &is_wanted, &is_trap, 2 * allowance(self.layout))?;
        }
        route.map(Some).ok_or_else(|| out_of_reach(from, errand))
    }

    /// Works out the active models. Returns an entry if the walk has to begin anew there.
    #[cold]
    fn orient(&mut self, state: &State<'_>) -> Result<Option<LinkId>, Error> {
        let (layout, stages) = (self.layout, &self.stages);
        if state.vertex() == layout.origin() {
            return Ok(layout.exits(state.vertex()).next());
        }
        let unfinished = || {
            let models = stages.models.iter().enumerate();
            models.filter_map(|(index, model)| Some((index, &model.current()?.1)))
        };
        let is_waiting =
            |model: usize| !self.entered[model] && self.unused_entries[model].is_some();
        let ahead = layout.downstream(state.vertex());
        let shortfall = stages.goal.shortfall(layout, &stages.tally, ahead);
        let can_be_served = |&(model, test): &(usize, &Test)| match test.remainder(&stages.tally) {
            Some(rest) if !test.is_bounded() => rest.holds_with(&shortfall),
            _ => !is_waiting(model),
        };
        let active = Vec::from_iter(unfinished().filter(can_be_served));
        if active.is_empty() || unfinished().all(|(model, _)| is_waiting(model)) {
            let own = unfinished().map(|(model, _)| self.unused_entries[model]);
            let mut entries = own.chain(self.unused_entries.iter().copied()).flatten();
            let is_new = |link: &LinkId| {
                let model = layout.elements[layout.links[*link].to].model;
                !self.entered[model] || layout.exits(layout.origin()).contains(link)
            };
            let errand = || stages.errand(unfinished().map(|(_, test)| test));
            return match entries.find(is_new) {
                None => Err(out_of_reach(&*state.position()?, &errand())),
                entry => Ok(entry),
            };
        }
        let binding = active
            .iter()
            .map(|it| it.1)
            .filter(|test| !test.is_bounded());
        self.steering = Some(stages.errand(binding)).filter(|errand| !errand.is_covered());
        self.active = Some(active.into_iter().map(|(model, _)| model).collect());
        Ok(None)
    }
}
