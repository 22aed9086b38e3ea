//! Decides which model's generator moves next, and keeps a walk with a coverage goal from
//! running for ever.

use super::generators::{Generators, Queue, WalkView};
use super::stages::{ResolvedStage, Stages};
use super::state::State;
use crate::error::Error;
use crate::goal::Predicate;
use crate::graph::{ElementId, LinkId, Position, Tables};
use crate::plan::{self, out_of_reach};
use crate::strategy::Algorithm;

/// After this many moves without progress, and so many more for each link of the graph, a
/// random walk is led to something that it needs.
const IDLE_MOVES: usize = 1000;
const IDLE_MOVES_PER_LINK: usize = 50;
/// That limit halves each time it is reached, down to this.
const MIN_IDLE_MOVES: usize = 50;

/// A walk that awaits data gives up after this many moves without a route to progress.
const MAX_MOVES_WITHOUT_ROUTE: usize = 1000;
/// It asks its generator again after this many.
const MOVES_BEFORE_RETRY: usize = 50;

pub(super) struct Scheduler<'g> {
    tables: &'g Tables,
    pub stages: Stages<'g>,
    generators: Generators<'g>,
    /// The unfinished models that the walk can serve from where it is. `None` when
    /// that has to be worked out again.
    active: Option<Vec<usize>>,
    /// Whether a tour has been planned since the last change of stage.
    has_planned: bool,
    /// Whether variables may change from outside, and so open guards that no route does.
    pub awaits_data: bool,
    /// The random moves to make before the generator is asked again.
    moves_until_retry: usize,
    /// For each model, whether the walk has been in it.
    entered: Vec<bool>,
    unused_entries: Vec<Option<LinkId>>,
    /// The moves since the last progress.
    idle: usize,
    max_idle: usize,
    /// The value of `idle` at which to see whether progress can still be made.
    next_look: usize,
}

/// The idle moves before a random walk first looks ahead. Random numbers can carry variables
/// off faster than any route brings them back, so with those it looks early and repeatedly.
fn first_look(tables: &Tables) -> usize {
    match tables.scripts.is_random {
        true => tables.links.len(),
        false => tables.links.len() + MIN_IDLE_MOVES,
    }
}

impl<'g> Scheduler<'g> {
    pub fn new(tables: &'g Tables, root: &Position, seed: u64) -> Result<Self, Error> {
        let stages = Stages::new(tables)?;
        let required = stages.required(stages.predicates());
        if !required.can_be_met_by(tables.downstream(root.vertex)) {
            return Err(out_of_reach(root, &required));
        }
        Ok(Self {
            tables,
            stages,
            generators: Generators::new(tables, seed),
            active: None,
            has_planned: false,
            awaits_data: false,
            moves_until_retry: 0,
            entered: vec![false; tables.models.len()],
            unused_entries: tables.models.iter().map(|model| model.entry).collect(),
            idle: 0,
            max_idle: IDLE_MOVES + IDLE_MOVES_PER_LINK * tables.links.len(),
            next_look: first_look(tables),
        })
    }

    #[inline]
    pub fn visit(&mut self, element: ElementId) {
        self.stages.visit(element);
        self.entered[self.tables.elements[element].model] = true;
        let Some(remaining) = &mut self.generators.remaining else {
            return;
        };
        if remaining.visit(element) {
            self.idle = 0;
            self.generators.moves_without_route = 0;
            self.next_look = first_look(self.tables);
        }
    }

    /// Ends the stages whose conditions hold at `here`. A new stage drops what was planned.
    pub fn end_stages(&mut self, here: ElementId, steps: u64, queue: &mut Queue) {
        let change = self.stages.advance(here, steps);
        if change.any_ended {
            self.forget_active();
        }
        if change.any_began {
            self.has_planned = false;
            queue.clear();
        }
    }

    pub fn abandon(&mut self, model: usize) {
        self.stages.abandon(model);
        self.forget_active();
    }

    fn forget_active(&mut self) {
        self.active = None;
        self.moves_until_retry = 0;
    }

    /// Notes that plans, and what is known of guards, no longer hold.
    pub fn forget_plans(&mut self) {
        self.forget_active();
        self.has_planned = false;
        self.generators.router.searcher.closed.clear();
    }

    /// Adds links to the queue, or else lets a stage end.
    #[inline]
    pub fn choose(&mut self, now: WalkView<'_>, queue: &mut Queue) -> Result<(), Error> {
        if self.moves_until_retry == 0 {
            match self.ask_generator(now, queue) {
                Err(Error::OutOfReach(_)) if self.may_wait_for_data() => {
                    self.moves_until_retry = MOVES_BEFORE_RETRY;
                }
                outcome => return outcome,
            }
        }
        self.moves_until_retry -= 1;
        self.generators.moves_without_route += 1;
        self.generators.random_move(false, now, queue)
    }

    fn may_wait_for_data(&self) -> bool {
        // With no active model, no path leads to the goal, whatever the guards say.
        self.awaits_data
            && self.active.is_some()
            && self.generators.moves_without_route < MAX_MOVES_WITHOUT_ROUTE
    }

    #[inline]
    fn ask_generator(&mut self, now: WalkView<'_>, queue: &mut Queue) -> Result<(), Error> {
        if self.active.is_none()
            && let Some(entry) = self.find_active(now.state)?
        {
            self.unused_entries[self.tables.model_at(self.tables.links[entry].to)] = None;
            self.forget_plans();
            queue.push_back(entry);
            return Ok(());
        }
        let here = self.tables.elements[now.state.vertex()].model;
        let active = self.active.as_deref().unwrap_or_default();
        let model = if active.binary_search(&here).is_ok() {
            here
        } else {
            active[0]
        };
        let progress = &self.stages.models[model];
        match progress.current().map(|it| it.algorithm) {
            Some(Algorithm::PredefinedPath) => {
                let done = progress.path;
                return self.generators.follow_path(model, done, now, queue);
            }
            Some(Algorithm::QuickRandom) => return self.generators.quick_random(now, queue),
            Some(algorithm) if algorithm.plans_a_tour() && self.plan_tour(now, queue)? => {
                return Ok(());
            }
            _ => {}
        }
        self.idle += 1;
        if (self.idle > self.max_idle || self.idle == self.next_look)
            && let Some(route) = self.route_when_idle(now.state)?
        {
            queue.extend(route);
            return Ok(());
        }
        // A finished model keeps the weights of its last stage.
        let own = &self.stages.models[here];
        let stage = own.current().or(own.stages.last());
        let is_weighted = stage.is_some_and(|it| matches!(it.algorithm, Algorithm::WeightedRandom));
        self.generators.random_move(is_weighted, now, queue)
    }

    /// A route for a random walk that has made no progress for a while, if it needs one.
    fn route_when_idle(&mut self, state: &State<'_>) -> plan::RouteResult {
        if self.idle <= self.max_idle {
            self.next_look = match self.tables.scripts.is_random {
                true => 2 * self.idle,
                false => usize::MAX,
            };
            return self.generators.look_ahead(&*state.position()?);
        }
        // With no goal there is nothing to look for, and no need to copy the variables.
        if self.generators.remaining.is_none() {
            return Ok(None);
        }
        let route = self.generators.route_to_progress(&*state.position()?)?;
        if route.is_some() {
            // Where chance has failed once, it is likely to fail again.
            self.max_idle = (self.max_idle / 2).max(MIN_IDLE_MOVES);
        }
        Ok(route)
    }

    /// Plans one tour for all the active models whose generators ask for one. Returns false
    /// if they have nothing left to plan for.
    fn plan_tour(&mut self, now: WalkView<'_>, queue: &mut Queue) -> Result<bool, Error> {
        let stage = |&model: &usize| Some((model, self.stages.models[model].current()?));
        let active = self.active.iter().flatten().filter_map(stage);
        let touring = active.filter(|(_, stage)| stage.algorithm.plans_a_tour());
        let returns =
            |(_, stage): &(usize, &ResolvedStage)| stage.algorithm == Algorithm::StreetSweeper;
        let returning = Vec::from_iter(touring.clone().filter(returns).map(|(model, _)| model));
        if self.has_planned {
            for &model in &returning {
                self.stages.mark_returned(model);
            }
            return Ok(!returning.is_empty());
        }
        let from = &*now.state.position()?;
        let predicates = touring.map(|(_, stage)| &stage.until);
        let mut remaining = self.stages.remaining(predicates.clone());
        remaining.end = (!returning.is_empty()).then_some(from.vertex);
        let (links, is_complete) = plan::tour(from, &remaining)?;
        if !is_complete {
            let mut required = self.stages.required(predicates);
            required.take(&links);
            required.end = remaining.end;
            if !required.is_covered() || required.end.is_some() {
                return Err(out_of_reach(from, &required));
            }
        }
        queue.extend(links);
        self.has_planned = true;
        Ok(true)
    }

    /// Works out the active models. Returns an entry if the walk has to begin anew there.
    #[cold]
    fn find_active(&mut self, state: &State<'_>) -> Result<Option<LinkId>, Error> {
        let (tables, stages) = (self.tables, &self.stages);
        if state.vertex() == tables.root() {
            return Ok(tables.exits(state.vertex()).next());
        }
        let unfinished = || {
            let models = stages.models.iter().enumerate();
            models.filter_map(|(index, model)| Some((index, &model.current()?.until)))
        };
        let awaits_entry =
            |model: usize| !self.entered[model] && self.unused_entries[model].is_some();
        let ahead = tables.downstream(state.vertex());
        let shortfall = stages.goal.shortfall(tables, &stages.tally, ahead);
        let can_be_served =
            |&(model, until): &(usize, &Predicate)| match until.remainder(&stages.tally) {
                Some(rest) if !until.is_bounded() => rest.holds_with(&shortfall),
                _ => !awaits_entry(model),
            };
        let (active, predicates): (Vec<_>, Vec<_>) = unfinished().filter(can_be_served).unzip();
        if active.is_empty() || unfinished().all(|(model, _)| awaits_entry(model)) {
            let own = unfinished().map(|(model, _)| self.unused_entries[model]);
            let mut entries = own.chain(self.unused_entries.iter().copied()).flatten();
            let is_new = |link: &LinkId| {
                let model = tables.model_at(tables.links[*link].to);
                !self.entered[model] || tables.exits(tables.root()).contains(link)
            };
            if let Some(entry) = entries.find(is_new) {
                return Ok(Some(entry));
            }
            let remaining = stages.remaining(unfinished().map(|(_, until)| until));
            return Err(out_of_reach(&*state.position()?, &remaining));
        }
        self.generators.remaining = Some(stages.required(predicates)).filter(|it| !it.is_covered());
        self.active = Some(active);
        Ok(None)
    }
}
