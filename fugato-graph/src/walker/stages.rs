//! Which stage of its generator string each model is in.

use std::rc::Rc;
use std::time::Instant;

use crate::Error;
use crate::goal::{Goal, Tally, Test};
use crate::graph::{ElementId, Layout};
use crate::plan::Errand;
use crate::strategy::Method;

pub(super) struct Stages<'g> {
    layout: &'g Layout,
    pub goal: Rc<Goal>,
    pub tally: Tally,
    pub models: Vec<Progress>,
    unfinished: usize,
    /// The step from which some condition may have changed.
    alarm: u64,
    started: Instant,
}

pub(super) struct Progress {
    pub stages: Vec<(Method, Test)>,
    pub stage: usize,
    /// How much of the predefined path has been walked.
    pub path: usize,
    /// Whether a closed tour has been walked to its end.
    pub is_home: bool,
}

impl Progress {
    pub fn current(&self) -> Option<&(Method, Test)> {
        self.stages.get(self.stage)
    }
}

impl<'g> Stages<'g> {
    pub fn new(layout: &'g Layout) -> Result<Self, Error> {
        let (mut goal, mut models) = (Goal::new(layout), Vec::new());
        for (index, model) in layout.models.iter().enumerate() {
            let refuse =
                |cause: &str| Error::Generator(format!("{}: {cause}", layout.part(index).place()));
            let strategy = model.strategy.as_ref();
            let strategy =
                strategy.ok_or_else(|| refuse("it has no generator, and none was given"))?;
            let strategy = strategy
                .as_ref()
                .map_err(|error| refuse(&error.to_string()))?;
            let is_peer = |&other: &usize| {
                let other = &layout.models[other];
                other.document == model.document && other.strategy == model.strategy
            };
            let peers = Vec::from_iter((0..layout.models.len()).filter(is_peer));
            let has_path = (peers.iter()).any(|&it| !layout.models[it].predefined_path.is_empty());
            let mut stages = Vec::new();
            for stage in &strategy.stages {
                let test = goal.add(layout, &stage.until, index, &peers)?;
                stages.push(match stage.method {
                    Method::PredefinedPath if !has_path => {
                        return Err(refuse("predefined_path needs predefinedPathEdgeIds"));
                    }
                    Method::StreetSweeper => (stage.method, Test::All(vec![test, Test::PathEnd])),
                    method => (method, test),
                });
            }
            models.push(Progress {
                stages,
                stage: 0,
                path: 0,
                is_home: false,
            });
        }
        Ok(Self {
            layout,
            tally: goal.tally(),
            goal: Rc::new(goal),
            unfinished: models.len(),
            models,
            // Nothing holds before the first step.
            alarm: 1,
            started: Instant::now(),
        })
    }

    pub fn errand<'a>(&self, tests: impl IntoIterator<Item = &'a Test>) -> Errand<'g> {
        Errand::new(self.layout, &self.goal, &self.tally, tests)
    }

    pub fn tests(&self) -> impl Iterator<Item = &Test> {
        let stages = self.models.iter().flat_map(|model| &model.stages);
        stages.map(|(_, test)| test)
    }

    pub fn are_finished(&self) -> bool {
        self.unfinished == 0
    }

    pub fn abandon(&mut self, model: usize) {
        let model = &mut self.models[model];
        self.unfinished -= usize::from(model.current().is_some());
        model.stage = model.stages.len();
    }

    pub fn come_home(&mut self, model: usize) {
        (self.models[model].is_home, self.alarm) = (true, 0);
    }

    #[inline]
    pub fn visit(&mut self, element: ElementId) {
        if self.goal.count(&mut self.tally, element) {
            self.alarm = 0;
        }
        let index = self.layout.elements[element].model;
        let model = &mut self.models[index];
        if self.layout.models[index].predefined_path.get(model.path) == Some(&element)
            && matches!(model.current(), Some((Method::PredefinedPath, _)))
        {
            (model.path, self.alarm) = (model.path + 1, 0);
        }
    }

    #[inline]
    pub fn are_due(&self, steps: u64) -> bool {
        steps >= self.alarm
    }

    /// Ends the stages whose conditions hold at `here`. Returns whether any ended, and
    /// whether a new one began.
    pub fn examine(&mut self, here: ElementId, steps: u64) -> (bool, bool) {
        let (mut ended, mut began) = (false, false);
        let on_vertex = here < self.layout.vertex_count;
        self.alarm = if on_vertex { u64::MAX } else { steps + 1 };
        for index in 0..self.models.len() {
            while let Some((_, test)) = self.models[index].current() {
                if !test.holds(&|leaf| self.holds(index, leaf, on_vertex, steps)) {
                    self.alarm = self.alarm.min(test.next_change(steps));
                    break;
                }
                let model = &mut self.models[index];
                (model.stage, model.path, model.is_home) = (model.stage + 1, 0, false);
                ended = true;
                let Some((_, next)) = model.current() else {
                    self.unfinished -= 1;
                    break;
                };
                began = true;
                for id in next.quotas().filter(|&id| self.goal.quotas[id].is_arrival) {
                    let quota = &self.goal.quotas[id];
                    self.tally.met[quota.wants.clone()].fill(false);
                    self.tally.missing[id] = quota.need;
                }
                self.goal.count(&mut self.tally, here);
            }
        }
        (ended, began)
    }

    fn holds(&self, index: usize, leaf: &Test, on_vertex: bool, steps: u64) -> bool {
        let model = &self.models[index];
        match leaf {
            Test::Quota(id) => {
                self.tally.missing[*id] == 0 && (on_vertex || self.goal.quotas[*id].holds_on_edges)
            }
            _ if !on_vertex => false,
            Test::Steps(least) => steps >= *least,
            Test::Time(least) => self.started.elapsed() >= *least,
            Test::PathEnd if matches!(model.current(), Some((Method::StreetSweeper, _))) => {
                model.is_home
            }
            Test::PathEnd => model.path == self.layout.models[index].predefined_path.len(),
            _ => false,
        }
    }
}
