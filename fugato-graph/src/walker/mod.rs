//! A walk in progress, one step at a time.

mod generators;
mod pilot;
mod stages;
mod state;

use std::collections::VecDeque;
use std::fmt::{self, Debug};

use pilot::{Pilot, Situation};
use stages::Stages;
use state::State;

use crate::graph::{ElementId, Layout, LinkId, VertexId};
use crate::plan::Errand;
use crate::{Element, Error, Graph, Part};

/// A walk of a [`Graph`]. As an iterator it gives each vertex and edge in turn, once its
/// actions have run, and ends after an error.
pub struct Walker<'g> {
    layout: &'g Layout,
    seed: u64,
    /// The links to take, unless the models' generators choose them.
    route: Option<&'g [LinkId]>,
    pilot: Option<Pilot<'g>>,
    state: State<'g>,
    current: Option<ElementId>,
    /// While the walk stands on an edge, its target.
    arrival: Option<VertexId>,
    queue: VecDeque<LinkId>,
    has_jumped: bool,
    steps: u64,
    visits: Vec<u64>,
    is_broken: bool,
}

impl Graph {
    /// A walk by the models' own generator strings. Equal seeds give equal walks.
    ///
    /// # Errors
    ///
    /// If a model's generator is missing or wrong, a condition names something that does
    /// not exist or that no path leads to, or a model's actions fail.
    pub fn walker(&self, seed: u64) -> Result<Walker<'_>, Error> {
        Walker::new(&self.0, seed, None)
    }

    /// A walk with no generator, which moves only by [`Walker::take_step`].
    ///
    /// # Errors
    ///
    /// If a model's actions fail.
    pub fn manual_walker(&self, seed: u64) -> Result<Walker<'_>, Error> {
        Walker::new(&self.0, seed, Some(&[]))
    }
}

/// Everything that the models' generator strings ask to be covered.
pub(crate) fn own_errand(layout: &Layout) -> Result<Errand<'_>, Error> {
    let stages = Stages::new(layout)?;
    Ok(stages.errand(stages.tests()))
}

impl<'g> Walker<'g> {
    pub(crate) fn new(
        layout: &'g Layout,
        seed: u64,
        route: Option<&'g [LinkId]>,
    ) -> Result<Self, Error> {
        let state = State::new(layout, seed)?;
        let position = state.position()?.into_owned();
        let pilot = route.is_none().then(|| Pilot::new(layout, &position, seed));
        Ok(Self {
            layout,
            seed,
            route,
            pilot: pilot.transpose()?,
            state,
            current: None,
            arrival: None,
            queue: route.into_iter().flatten().copied().collect(),
            has_jumped: false,
            steps: 0,
            visits: vec![0; layout.elements.len()],
            is_broken: false,
        })
    }

    /// The next step, before its actions run and it is counted. `None` at the end.
    ///
    /// # Errors
    ///
    /// If a guard fails, the walk cannot go on, or its goal is out of reach.
    #[inline]
    pub fn peek(&mut self) -> Result<Option<Element<'g>>, Error> {
        loop {
            if let (Some(pilot), Some(here)) = (&mut self.pilot, self.current) {
                if pilot.stages.are_due(self.steps) {
                    let (ended, began) = pilot.stages.examine(here, self.steps);
                    if ended {
                        pilot.review();
                    }
                    if began {
                        pilot.has_planned = false;
                        self.queue.clear();
                    }
                }
                if pilot.stages.are_finished() {
                    return Ok(None);
                }
            }
            if let Some(next) = self.upcoming() {
                return Ok(Some(self.layout.element(next)));
            }
            let Some(pilot) = &mut self.pilot else {
                return Ok(None);
            };
            let now = Situation {
                state: &self.state,
                visits: &self.visits,
                has_jumped: self.has_jumped,
            };
            pilot.choose(now, &mut self.queue)?;
        }
    }

    #[inline]
    fn upcoming(&self) -> Option<ElementId> {
        let first = |&link: &LinkId| self.layout.links[link].elements().next();
        self.arrival.or_else(|| self.queue.front().and_then(first))
    }

    /// Takes the step that [`peek`](Self::peek) shows, and returns it.
    ///
    /// # Errors
    ///
    /// As for `peek`, or if an action fails. The step is not taken then.
    #[inline]
    pub fn step(&mut self) -> Result<Option<Element<'g>>, Error> {
        let next = self.peek()?;
        next.map(|next| self.visit(next.id).map(|()| next))
            .transpose()
    }

    #[inline]
    fn visit(&mut self, element: ElementId) -> Result<(), Error> {
        if self.state.may_print {
            let link = self.queue.front().filter(|_| self.arrival.is_none());
            self.state
                .begin_output(link.and_then(|&link| self.layout.links[link].guard));
        }
        self.state.visit(element)?;
        if self.arrival.take().is_none()
            && let Some(link) = self.queue.pop_front()
        {
            let link = &self.layout.links[link];
            self.has_jumped = link.edge.is_none() && link.from != self.layout.origin();
            self.arrival = link.edge.map(|_| link.to);
        }
        if self.arrival.is_none() {
            self.state.arrive(element);
        }
        self.current = Some(element);
        self.steps += 1;
        self.visits[element] += 1;
        if let Some(pilot) = &mut self.pilot {
            pilot.visit(element);
        }
        Ok(())
    }

    /// Takes this step, whatever a generator would have chosen.
    ///
    /// # Errors
    ///
    /// If it cannot come next, or a script fails.
    pub fn take_step(&mut self, element: Element<'_>) -> Result<(), Error> {
        let layout = self.layout;
        let refuse = |cause: String| Err(Error::Stuck(format!("{}: {cause}", element.place())));
        if element != layout.element(element.id) {
            return refuse("it belongs to another graph".into());
        }
        if self.arrival != Some(element.id) {
            let entry = layout.models[element.model().index()].entry;
            let entry = entry.filter(|_| self.visits[element.id] == 0);
            let own = layout.elements[element.id].link;
            let own = own.filter(|&link| layout.links[link].from == self.state.vertex());
            let mut links = own
                .into_iter()
                .chain(layout.exits(self.state.vertex()))
                .chain(entry);
            let link = links.find(|&link| layout.links[link].elements().next() == Some(element.id));
            let Some(link) = link.filter(|_| self.arrival.is_none()) else {
                let after = self
                    .current()
                    .map(|here| format!("it cannot follow {here}"));
                return refuse(after.unwrap_or("a walk cannot start there".into()));
            };
            if !self.state.is_open(link)? {
                let guard = layout.show_guard(link, &self.state.position()?.variables);
                return refuse(format!("its {guard} is false"));
            }
            self.forget_plans();
            self.queue = [link].into();
        }
        self.visit(element.id)
    }

    fn forget_plans(&mut self) {
        if let Some(pilot) = &mut self.pilot {
            pilot.start_over();
            self.queue.clear();
        }
    }

    /// Runs a script as an action of the current model. What was planned is planned again.
    ///
    /// # Errors
    ///
    /// If the script fails. The variables stay as they were.
    pub fn run(&mut self, script: &str) -> Result<(), Error> {
        let has_changed = self.state.run(self.model().index(), script)?;
        // The way into a model has no guard, and is offered only once.
        let is_entry = |&link: &LinkId| self.layout.links[link].from == self.layout.origin();
        if has_changed && !self.queue.front().is_some_and(is_entry) {
            self.forget_plans();
        }
        Ok(())
    }

    /// Says that [`run`](Self::run) may open guards that no route does. A walk whose goal
    /// lies behind one then moves at random, and fails after 1,000 moves without progress.
    pub fn await_data(&mut self) {
        if let Some(pilot) = &mut self.pilot {
            pilot.awaits_data = true;
        }
    }

    /// Gives up on the current model's stop condition.
    pub fn abandon_model(&mut self) {
        let model = self.model().index();
        if let Some(pilot) = &mut self.pilot {
            pilot.stages.abandon(model);
            pilot.review();
        }
    }

    /// Begins the same walk again, with nothing kept from this one.
    ///
    /// # Errors
    ///
    /// If a model's actions fail.
    pub fn restart(&mut self) -> Result<(), Error> {
        let awaits_data = self.pilot.as_ref().is_some_and(|it| it.awaits_data);
        *self = Self::new(self.layout, self.seed, self.route)?;
        if awaits_data {
            self.await_data();
        }
        Ok(())
    }

    /// What scripts wrote with `print` and `console` in the latest step or [`run`](Self::run),
    /// or before any, in the models' own actions. Each line ends with `\n`.
    ///
    /// A step has the lines of its guard and its actions. The library prints none of them.
    #[must_use]
    pub fn printed(&self) -> &str {
        &self.state.printed
    }

    /// The latest step.
    #[must_use]
    pub fn current(&self) -> Option<Element<'g>> {
        self.current.map(|id| self.layout.element(id))
    }

    /// The model of the latest step, or before any, of the first.
    #[must_use]
    pub fn model(&self) -> Part<'g> {
        let first = || self.layout.part(self.layout.model_at(self.layout.origin()));
        self.current().map_or_else(first, Element::model)
    }

    /// Whether a model's generator string has run to its end, as of the latest `peek`.
    #[must_use]
    pub fn has_finished(&self, model: Part<'_>) -> bool {
        let stage = |pilot: &Pilot<'_>| pilot.stages.models[model.index()].current().is_none();
        self.pilot.as_ref().is_some_and(stage)
    }

    /// The variables of a model and then the shared ones, such as `global.x`, with their
    /// values as JavaScript would show them. If they have outgrown their limits, the one
    /// entry is `error`, with the cause, and the next action fails.
    #[must_use]
    pub fn variables(&self, model: Part<'_>) -> Vec<(String, String)> {
        let position = match self.state.position() {
            Ok(position) => position,
            Err(error) => return vec![("error".into(), error.to_string())],
        };
        let visible = (self.layout.scripts).visible(model.index(), &position.variables);
        Vec::from_iter((visible.into_iter()).map(|(name, value)| (name, value.to_string())))
    }

    /// How often the walk has visited an element of its graph.
    #[must_use]
    pub fn visits(&self, element: Element<'_>) -> u64 {
        self.visits[element.id]
    }
}

impl<'g> Iterator for Walker<'g> {
    type Item = Result<Element<'g>, Error>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        if self.is_broken {
            return None;
        }
        let step = self.step();
        self.is_broken = step.is_err();
        step.transpose()
    }
}

impl Debug for Walker<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Walker");
        let fields = fields
            .field("steps", &self.steps)
            .field("current", &self.current());
        fields.finish_non_exhaustive()
    }
}
