//! Which stage of its generator string each model is in.

use std::rc::Rc;
use std::time::Instant;

use crate::error::Error;
use crate::goal::{Goal, Predicate, Tally};
use crate::graph::{ElementId, Tables};
use crate::plan::Remaining;
use crate::strategy::Algorithm;

pub(super) struct Stages<'g> {
    tables: &'g Tables,
    pub goal: Rc<Goal>,
    pub tally: Tally,
    pub models: Vec<Progress>,
    unfinished: usize,
    /// The step at which to check the conditions again. None can change before it.
    next_check: u64,
    started: Instant,
}

pub(super) struct ResolvedStage {
    pub algorithm: Algorithm,
    pub until: Predicate,
}

#[derive(Default)]
pub(super) struct Change {
    pub any_ended: bool,
    pub any_began: bool,
}

/// How far one model has come through its stages.
#[derive(Default)]
pub(super) struct Progress {
    pub stages: Vec<ResolvedStage>,
    stage: usize,
    /// How much of the predefined path has been walked.
    pub path: usize,
    /// Whether a closed tour has been walked to its end.
    has_returned: bool,
}

impl Progress {
    fn uses(&self, algorithm: Algorithm) -> bool {
        self.current().is_some_and(|it| it.algorithm == algorithm)
    }

    pub fn current(&self) -> Option<&ResolvedStage> {
        self.stages.get(self.stage)
    }
}

impl<'g> Stages<'g> {
    pub fn new(tables: &'g Tables) -> Result<Self, Error> {
        let (mut goal, mut models) = (Goal::new(tables), Vec::new());
        for (index, model) in tables.models.iter().enumerate() {
            let refuse = |cause: &str| {
                Error::Generator(format!("{}: {cause}", tables.model_location(index)))
            };
            let strategy = match &model.strategy {
                Some(Ok(strategy)) => strategy,
                Some(Err(error)) => return Err(refuse(&error.to_string())),
                None => return Err(refuse("it has no generator, and none was given")),
            };
            let is_peer = |&other: &usize| {
                let other = &tables.models[other];
                other.document == model.document && other.strategy == model.strategy
            };
            let peers = Vec::from_iter((0..tables.models.len()).filter(is_peer));
            let has_path = (peers.iter()).any(|&it| !tables.models[it].predefined_path.is_empty());
            let mut stages = Vec::new();
            for stage in &strategy.stages {
                let predicate = goal.add(tables, &stage.until, index, &peers)?;
                let algorithm = stage.algorithm;
                let until = match algorithm {
                    Algorithm::PredefinedPath if !has_path => {
                        return Err(refuse("predefined_path needs predefinedPathEdgeIds"));
                    }
                    Algorithm::StreetSweeper => Predicate::All(vec![predicate, Predicate::PathEnd]),
                    _ => predicate,
                };
                stages.push(ResolvedStage { algorithm, until });
            }
            models.push(Progress {
                stages,
                ..Progress::default()
            });
        }
        Ok(Self {
            tables,
            tally: goal.tally(),
            goal: Rc::new(goal),
            unfinished: models.len(),
            models,
            // Nothing holds before the first step.
            next_check: 1,
            started: Instant::now(),
        })
    }

    pub fn remaining<'a>(
        &self,
        predicates: impl IntoIterator<Item = &'a Predicate>,
    ) -> Remaining<'g> {
        Remaining::new(self.tables, &self.goal, &self.tally, predicates)
    }

    /// As [`remaining`](Self::remaining), without the conditions that time or length will meet.
    pub fn required<'a>(
        &self,
        predicates: impl IntoIterator<Item = &'a Predicate>,
    ) -> Remaining<'g> {
        self.remaining(predicates.into_iter().filter(|it| !it.is_bounded()))
    }

    pub fn predicates(&self) -> impl Iterator<Item = &Predicate> {
        let stages = self.models.iter().flat_map(|model| &model.stages);
        stages.map(|stage| &stage.until)
    }

    pub fn are_finished(&self) -> bool {
        self.unfinished == 0
    }

    pub fn abandon(&mut self, model: usize) {
        let model = &mut self.models[model];
        self.unfinished -= usize::from(model.current().is_some());
        model.stage = model.stages.len();
    }

    pub fn mark_returned(&mut self, model: usize) {
        self.models[model].has_returned = true;
        self.next_check = 0;
    }

    #[inline]
    pub fn visit(&mut self, element: ElementId) {
        if self.goal.count(&mut self.tally, element) {
            self.next_check = 0;
        }
        let index = self.tables.elements[element].model;
        let model = &mut self.models[index];
        if self.tables.models[index].predefined_path.get(model.path) == Some(&element)
            && model.uses(Algorithm::PredefinedPath)
        {
            model.path += 1;
            self.next_check = 0;
        }
    }

    #[inline]
    pub fn are_due(&self, steps: u64) -> bool {
        steps >= self.next_check
    }

    /// Ends the stages whose conditions hold at `here`.
    pub fn advance(&mut self, here: ElementId, steps: u64) -> Change {
        let mut change = Change::default();
        let on_vertex = here < self.tables.vertex_count;
        self.next_check = if on_vertex { u64::MAX } else { steps + 1 };
        for index in 0..self.models.len() {
            while let Some(ResolvedStage { until, .. }) = self.models[index].current() {
                if !until.holds(&|leaf| self.holds(index, leaf, on_vertex, steps)) {
                    self.next_check = self.next_check.min(until.next_change(steps));
                    break;
                }
                let model = &mut self.models[index];
                model.stage += 1;
                model.path = 0;
                model.has_returned = false;
                change.any_ended = true;
                let Some(next) = model.current() else {
                    self.unfinished -= 1;
                    break;
                };
                change.any_began = true;
                // A `reached_*` condition counts only the visits within its stage.
                for id in next.until.quotas() {
                    let quota = &self.goal.quotas[id];
                    if quota.is_arrival {
                        self.tally.met[quota.items.clone()].fill(false);
                        self.tally.missing[id] = quota.need;
                    }
                }
                self.goal.count(&mut self.tally, here);
            }
        }
        change
    }

    fn holds(&self, index: usize, leaf: &Predicate, on_vertex: bool, steps: u64) -> bool {
        let model = &self.models[index];
        match leaf {
            Predicate::Quota(id) => {
                self.tally.missing[*id] == 0 && (on_vertex || self.goal.quotas[*id].holds_on_edges)
            }
            _ if !on_vertex => false,
            Predicate::Steps(least) => steps >= *least,
            Predicate::Time(least) => self.started.elapsed() >= *least,
            Predicate::PathEnd if model.uses(Algorithm::StreetSweeper) => model.has_returned,
            Predicate::PathEnd => model.path == self.tables.models[index].predefined_path.len(),
            _ => false,
        }
    }
}
