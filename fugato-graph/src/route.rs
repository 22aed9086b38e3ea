//! Planned walks.

use std::fmt::{self, Debug};
use std::rc::Rc;

use crate::error::Error;
use crate::goal::Goal;
use crate::graph::{Element, Graph, LinkId, PLAN_SEED, Tables};
use crate::plan::{self, Remaining, out_of_reach};
use crate::strategy::Condition;
use crate::walker::{Walker, coverage_of_generators};

/// A legal walk from the start, planned in advance.
#[derive(Clone)]
pub struct Route {
    pub(crate) graph: Graph,
    pub(crate) seed: u64,
    pub(crate) links: Vec<LinkId>,
}

impl Graph {
    /// The shortest walk that meets a coverage condition in every model, such as
    /// `"edge_coverage(100)"`. With guards it is the shortest that was found.
    ///
    /// # Errors
    ///
    /// If the condition is wrong, a script fails, or no single walk was found that meets
    /// it. A [`suite`](Self::suite) may then do.
    pub fn tour(&self, condition: &str) -> Result<Route, Error> {
        let (tables, mut remaining) = (&*self.0, coverage_of(&self.0, condition)?);
        let entry = tables.first_entry();
        remaining.take(&[entry]);
        let (mut links, is_complete) =
            plan::tour(&tables.after(&tables.start, &[entry])?, &remaining)?;
        if !is_complete {
            remaining.take(&links);
            return Err(out_of_reach(&tables.start, &remaining));
        }
        links.insert(0, entry);
        Ok(self.route(PLAN_SEED, links))
    }

    /// Few and short walks, each from the start, that meet a coverage condition together.
    ///
    /// # Errors
    ///
    /// If the condition is wrong, a script fails, or something is out of every walk's reach.
    pub fn suite(&self, condition: &str) -> Result<Vec<Route>, Error> {
        self.suite_for(coverage_of(&self.0, condition)?, PLAN_SEED)
    }

    /// A [`suite`](Self::suite) for the coverage conditions of the models' own generator
    /// strings. The seed is for scripts that call `Math.random`.
    ///
    /// # Errors
    ///
    /// As for `suite`, or if they have no such condition.
    pub fn suite_for_generators(&self, seed: u64) -> Result<Vec<Route>, Error> {
        self.suite_for(coverage_of_generators(&self.0)?, seed)
    }

    fn suite_for(&self, remaining: Remaining<'_>, seed: u64) -> Result<Vec<Route>, Error> {
        if remaining.goal.quotas.is_empty() {
            let location = self.0.model_location(0);
            let message = format!("{location}: a suite needs a coverage or reached condition");
            return Err(Error::Generator(message));
        }
        let walks = plan::suite(&self.0.set_up(seed)?, remaining)?.into_iter();
        Ok(walks.map(|links| self.route(seed, links)).collect())
    }

    fn route(&self, seed: u64, links: Vec<LinkId>) -> Route {
        let graph = self.clone();
        Route { graph, seed, links }
    }
}

/// All that a condition asks to be covered, in every model.
fn coverage_of<'g>(tables: &'g Tables, text: &str) -> Result<Remaining<'g>, Error> {
    let (condition, mut goal) = (Condition::parse(text)?, Goal::new(tables));
    let models = Vec::from_iter(0..tables.models.len());
    let add = |&model: &usize| goal.add(tables, &condition, model, &models);
    let predicates = models.iter().map(add).collect::<Result<Vec<_>, _>>()?;
    if predicates[0].leaves().len() != predicates[0].quotas().count() {
        let message = format!("{text:?}: a plan can only meet coverage and reached conditions");
        return Err(Error::Generator(message));
    }
    let tally = goal.tally();
    Ok(Remaining::new(tables, &Rc::new(goal), &tally, &predicates))
}

impl Route {
    /// Its vertices and edges, in order.
    pub fn steps(&self) -> impl Iterator<Item = Element<'_>> {
        let tables = &*self.graph.0;
        let ids = (self.links.iter()).flat_map(|&link| tables.links[link].elements());
        ids.map(|id| tables.element(id))
    }

    /// The number of edges that it takes.
    #[must_use]
    pub fn edges(&self) -> usize {
        self.graph.0.edges_in(&self.links)
    }

    /// A walk along it, which shows the variables at each step.
    ///
    /// # Errors
    ///
    /// If a model's actions fail.
    pub fn walker(&self) -> Result<Walker<'_>, Error> {
        Walker::new(&self.graph.0, self.seed, Some(&self.links))
    }
}

impl Debug for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.steps()).finish()
    }
}
