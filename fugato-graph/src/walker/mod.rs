//! A walk in progress, one step at a time.

mod generators;
mod scheduler;
mod stages;
mod state;

use std::collections::VecDeque;
use std::fmt::{self, Debug};

use generators::WalkView;
use scheduler::Scheduler;
use stages::Stages;
use state::State;

use crate::error::Error;
use crate::graph::{Element, ElementId, Graph, LinkId, Part, Tables, VertexId};
use crate::plan::Remaining;

/// A walk of a [`Graph`]. As an iterator it gives each vertex and edge in turn, once its
/// actions have run, and ends after an error.
pub struct Walker<'g> {
    tables: &'g Tables,
    seed: u64,
    /// The links to take, unless the models' generators choose them.
    route: Option<&'g [LinkId]>,
    scheduler: Option<Scheduler<'g>>,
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
pub(crate) fn coverage_of_generators(tables: &Tables) -> Result<Remaining<'_>, Error> {
    let stages = Stages::new(tables)?;
    Ok(stages.remaining(stages.predicates()))
}

impl<'g> Walker<'g> {
    pub(crate) fn new(
        tables: &'g Tables,
        seed: u64,
        route: Option<&'g [LinkId]>,
    ) -> Result<Self, Error> {
        let state = State::new(tables, seed)?;
        let scheduler = match route {
            None => Some(Scheduler::new(tables, &*state.position()?, seed)?),
            Some(_) => None,
        };
        Ok(Self {
            tables,
            seed,
            route,
            scheduler,
            state,
            current: None,
            arrival: None,
            queue: route.into_iter().flatten().copied().collect(),
            has_jumped: false,
            steps: 0,
            visits: vec![0; tables.elements.len()],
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
            if let (Some(scheduler), Some(here)) = (&mut self.scheduler, self.current) {
                if scheduler.stages.are_due(self.steps) {
                    scheduler.end_stages(here, self.steps, &mut self.queue);
                }
                if scheduler.stages.are_finished() {
                    return Ok(None);
                }
            }
            if let Some(next) = self.upcoming() {
                return Ok(Some(self.tables.element(next)));
            }
            let Some(scheduler) = &mut self.scheduler else {
                return Ok(None);
            };
            let now = WalkView {
                state: &self.state,
                visits: &self.visits,
                has_jumped: self.has_jumped,
            };
            scheduler.choose(now, &mut self.queue)?;
        }
    }

    #[inline]
    fn upcoming(&self) -> Option<ElementId> {
        let first = |&link: &LinkId| self.tables.links[link].elements().next();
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
        if let Some(next) = next {
            self.visit(next.id)?;
        }
        Ok(next)
    }

    #[inline]
    fn visit(&mut self, element: ElementId) -> Result<(), Error> {
        // A step onto the target of an edge only completes a link.
        let link = match self.arrival {
            Some(_) => None,
            None => self.queue.front().map(|&link| &self.tables.links[link]),
        };
        if self.state.may_print {
            self.state.begin_output(link.and_then(|link| link.guard));
        }
        self.state.visit(element)?;
        self.arrival = None;
        if let Some(link) = link {
            self.queue.pop_front();
            self.has_jumped = link.edge.is_none() && link.from != self.tables.root();
            self.arrival = link.edge.map(|_| link.to);
        }
        if self.arrival.is_none() {
            self.state.arrive(element);
        }
        self.current = Some(element);
        self.steps += 1;
        self.visits[element] += 1;
        if let Some(scheduler) = &mut self.scheduler {
            scheduler.visit(element);
        }
        Ok(())
    }

    /// Takes this step, whatever a generator would have chosen.
    ///
    /// # Errors
    ///
    /// If it cannot come next, or a script fails.
    pub fn take_step(&mut self, element: Element<'_>) -> Result<(), Error> {
        let tables = self.tables;
        let refuse = |cause: String| Err(Error::Stuck(format!("{}: {cause}", element.location())));
        if element != tables.element(element.id) {
            return refuse("it belongs to another graph".into());
        }
        if self.arrival != Some(element.id) {
            let (None, Some(link)) = (self.arrival, self.link_to(element.id)) else {
                let after = self
                    .current()
                    .map(|here| format!("it cannot follow {here}"));
                return refuse(after.unwrap_or("a walk cannot start there".into()));
            };
            if !self.state.is_open(link)? {
                let guard = tables.show_guard(link, &self.state.position()?.variables);
                return refuse(format!("its {guard} is false"));
            }
            self.forget_plans();
            self.queue = [link].into();
        }
        self.visit(element.id)
    }

    /// A link from here whose first step is `element`. It may be one that no generator
    /// chooses, or the entry to a model whose start is still unvisited.
    fn link_to(&self, element: ElementId) -> Option<LinkId> {
        let (tables, here) = (self.tables, self.state.vertex());
        let data = &tables.elements[element];
        let own = data.link.filter(|&link| tables.links[link].from == here);
        let entry = match self.visits[element] {
            0 => tables.models[data.model].entry,
            _ => None,
        };
        let mut links = own.into_iter().chain(tables.exits(here)).chain(entry);
        links.find(|&link| tables.links[link].elements().next() == Some(element))
    }

    fn forget_plans(&mut self) {
        if let Some(scheduler) = &mut self.scheduler {
            scheduler.forget_plans();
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
        // An entry stays in the queue: it has no guard, and is offered only once.
        let is_entry = |&link: &LinkId| self.tables.links[link].from == self.tables.root();
        if has_changed && !self.queue.front().is_some_and(is_entry) {
            self.forget_plans();
        }
        Ok(())
    }

    /// Says that [`run`](Self::run) may open guards that no route does. A walk whose goal
    /// lies behind one then moves at random, and fails after 1,000 moves without progress.
    pub fn await_data(&mut self) {
        if let Some(scheduler) = &mut self.scheduler {
            scheduler.awaits_data = true;
        }
    }

    /// Gives up on the current model's stop condition.
    pub fn abandon_model(&mut self) {
        let model = self.model().index();
        if let Some(scheduler) = &mut self.scheduler {
            scheduler.abandon(model);
        }
    }

    /// Begins the same walk again, with nothing kept from this one.
    ///
    /// # Errors
    ///
    /// If a model's actions fail.
    pub fn restart(&mut self) -> Result<(), Error> {
        let awaits_data = self.scheduler.as_ref().is_some_and(|it| it.awaits_data);
        *self = Self::new(self.tables, self.seed, self.route)?;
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
        self.current.map(|id| self.tables.element(id))
    }

    /// The model of the latest step, or before any, of the first.
    #[must_use]
    pub fn model(&self) -> Part<'g> {
        let first = || self.tables.part(self.tables.model_at(self.tables.root()));
        self.current().map_or_else(first, Element::model)
    }

    /// Whether a model's generator string has run to its end, as of the latest `peek`.
    #[must_use]
    pub fn has_finished(&self, model: Part<'_>) -> bool {
        (self.scheduler.as_ref())
            .is_some_and(|it| it.stages.models[model.index()].current().is_none())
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
        let visible = (self.tables.scripts).visible(model.index(), &position.variables);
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
        f.debug_struct("Walker")
            .field("steps", &self.steps)
            .field("current", &self.current())
            .finish_non_exhaustive()
    }
}
