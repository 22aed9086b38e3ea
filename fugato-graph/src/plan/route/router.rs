//! Finds legal routes, opening guards on the way.
//!
//! Dozens of flags and counters make too many states to list. So a search begins with no
//! variable in its abstraction, and refines it with those of each guard that stops it.
//! Where that is too slow, a subgoal search and then random rollouts take over.

use std::cell::Cell;

use super::abstraction::Abstraction;
use super::breadth_first::ignoring_guards;
use super::rollout::rollout;
use super::search::{LinkFilter, Obstacle, Outcome, Query, RouteResult, Searcher};
use super::subgoal;
use crate::error::Error;
use crate::graph::{LinkId, Position, Tables};
use crate::plan::budget::Budget;
use crate::script::ScriptId;

/// The most positions that one search visits to open a guard.
const MAX_POSITIONS: usize = 200_000;
/// That limit halves with each search that reaches it, down to this.
pub(crate) const MIN_POSITIONS: usize = 6_000;
/// The positions of the quick search that comes before all other methods.
const QUICK_POSITIONS: usize = 1_500;

const GAVE_UP: Outcome = Err(Obstacle::TooManyStates);

pub(crate) struct Router<'g> {
    pub searcher: Searcher<'g>,
    pub max_positions: usize,
    /// Whether the latest route, if none was found, may exist all the same.
    pub was_inconclusive: bool,
    /// Whether the latest route took more than a quick search.
    pub was_hard: bool,
}

impl<'g> Router<'g> {
    pub fn new(tables: &'g Tables, seed: u64) -> Self {
        tables.scripts.begin_epoch();
        Self {
            searcher: Searcher::new(tables, seed),
            max_positions: MAX_POSITIONS,
            was_inconclusive: false,
            was_hard: false,
        }
    }

    /// A router that gives up early, for a caller that asks often and can do without.
    pub fn quick(tables: &'g Tables) -> Self {
        Self {
            max_positions: MIN_POSITIONS,
            ..Self::new(tables, 0)
        }
    }

    /// Starts the budget afresh, since scripts may have run for others in the meantime.
    pub fn renew_budget(&mut self) -> &mut Self {
        self.searcher.tables.scripts.begin_epoch();
        self.searcher.budget = Budget::for_routing(self.searcher.tables);
        self
    }

    /// Lets the links that were given up on be tried again, if there are any.
    pub fn reconsider(&mut self) {
        let closed = &mut self.searcher.closed;
        let before = closed.len();
        closed.retain(|_, it| *it != Obstacle::TooManyStates);
        if closed.len() < before {
            self.max_positions = MAX_POSITIONS;
        }
    }

    /// A shortest route that makes no detour to open a guard.
    pub fn direct(
        &mut self,
        from: &Position,
        is_wanted: LinkFilter<'_>,
        is_barred: LinkFilter<'_>,
    ) -> RouteResult {
        self.search_vertices(from, false, is_wanted, is_barred)
    }

    /// Searches with no variable in the abstraction, and so visits each vertex once.
    fn search_vertices(
        &mut self,
        from: &Position,
        is_relaxed: bool,
        is_wanted: LinkFilter<'_>,
        is_barred: LinkFilter<'_>,
    ) -> RouteResult {
        let query = Query {
            abstraction: &Abstraction::default(),
            is_relaxed,
            max_positions: usize::MAX,
            deadline: usize::MAX,
            is_barred,
        };
        Ok(self.searcher.search(from, &query, is_wanted)?.ok())
    }

    /// A route to any wanted link that takes no barred one.
    pub fn route(
        &mut self,
        from: &Position,
        is_wanted: LinkFilter<'_>,
        is_barred: LinkFilter<'_>,
    ) -> RouteResult {
        self.was_hard = false;
        if let Some(links) = self.direct(from, is_wanted, is_barred)? {
            return Ok(Some(links));
        }
        // A link that is out of reach only because others are barred is closed only for this call.
        let mut closed_for_now = Vec::new();
        let met_barred_link = Cell::new(false);
        let is_barred = |link| {
            let is_barred = is_barred(link);
            met_barred_link.set(met_barred_link.get() || is_barred);
            is_barred
        };
        let found = loop {
            let Some(relaxed) = self.search_vertices(from, true, is_wanted, &is_barred)? else {
                break None;
            };
            // Ruling out the first false guard rules out everything behind it at once.
            let goal = relaxed[relaxed.len() - 1];
            let refusal = self.searcher.first_refusal(from, &relaxed)?;
            let mut target = refusal.map_or(goal, |(link, _)| link);
            met_barred_link.set(false);
            let mut outcome = self.open(from, target, &is_barred)?;
            if outcome.is_ok() && target != goal {
                target = goal;
                outcome = self.open(from, goal, &is_barred)?;
            }
            match outcome {
                Ok(links) => break Some(links),
                Err(obstacle) => self.close(target, obstacle),
            }
            if met_barred_link.get() {
                closed_for_now.push(target);
            }
        };
        self.was_inconclusive = self.searcher.is_inconclusive;
        for link in closed_for_now {
            self.searcher.closed.remove(&link);
        }
        Ok(found)
    }

    fn close(&mut self, link: LinkId, obstacle: Obstacle) {
        self.searcher.closed.entry(link).or_insert(obstacle);
    }

    /// A route to one link, which is the shortest unless that is hard to find.
    pub fn shortest(&mut self, from: &Position, target: LinkId) -> RouteResult {
        let tables = self.searcher.tables;
        let source = tables.links[target].from;
        let Some(mut path) = ignoring_guards(tables, from.vertex, source) else {
            return Ok(None);
        };
        path.push(target);
        if self.searcher.first_refusal(from, &path)?.is_none() {
            return Ok(Some(path));
        }
        if tables.links[target].edge.is_some() {
            return self.shortest_to(from, &|link| link == target);
        }
        // A search does not tell jumps to one vertex apart, so it looks for this one's source.
        let path = match from.vertex == source {
            true => Some(Vec::new()),
            false => self.shortest_to(from, &|link| tables.links[link].to == source)?,
        };
        Ok(path.map(|path| [path, vec![target]].concat()))
    }

    /// No route is shorter than the shortest relaxed path, so that path is the answer once
    /// the abstraction is fine enough to make it legal.
    fn shortest_to(&mut self, from: &Position, is_target: LinkFilter<'_>) -> RouteResult {
        let tables = self.searcher.tables;
        let mut abstraction = Abstraction::uniform();
        let deadline = self.searcher.budget.deadline(self.max_positions);
        loop {
            let query = Query {
                abstraction: &abstraction,
                is_relaxed: true,
                max_positions: tables.vertex_count + self.max_positions,
                deadline,
                is_barred: &|_| false,
            };
            let outcome = self.searcher.search(from, &query, is_target)?;
            let relaxed = match self.searcher.qualify(outcome) {
                Ok(relaxed) => relaxed,
                Err(Obstacle::Guard) => return Ok(None),
                Err(_) => break,
            };
            let Some((_, clauses)) = self.searcher.first_refusal(from, &relaxed)? else {
                return Ok(Some(relaxed));
            };
            if !abstraction.refine(&tables.scripts, &clauses, &from.variables) {
                break;
            }
        }
        self.route(from, is_target, &|_| false)
    }

    /// Finds a route to one link by each method in turn, the cheapest first.
    fn open(
        &mut self,
        from: &Position,
        target: LinkId,
        is_barred: LinkFilter<'_>,
    ) -> Result<Outcome, Error> {
        let tables = self.searcher.tables;

        let outcome = self.search_refining(from, target, is_barred, QUICK_POSITIONS)?;
        let outcome = self.searcher.qualify(outcome);
        if outcome != GAVE_UP {
            return Ok(outcome);
        }
        if has_impossible_clause(tables, from, target)? {
            return Ok(Err(Obstacle::Guard));
        }
        self.was_hard = true;
        let positions = self.max_positions;
        if let Some(links) =
            subgoal::search(&mut self.searcher, from, target, is_barred, positions)?
        {
            return Ok(Ok(links));
        }
        let outcome = self.search_refining(from, target, is_barred, positions)?;
        if outcome == GAVE_UP {
            self.max_positions = (positions / 2).max(MIN_POSITIONS);
        }
        let outcome = self.searcher.qualify(outcome);
        if outcome != GAVE_UP {
            return Ok(outcome);
        }
        let work = self.searcher.budget.share(self.max_positions);
        let is_target = |link| tables.are_alike(link, target);
        let links = rollout(&mut self.searcher, from, &is_target, is_barred, work)?;
        Ok(links.map_or(outcome, Ok))
    }

    /// Searches for a link under finer and finer abstractions, until one settles it.
    fn search_refining(
        &mut self,
        from: &Position,
        target: LinkId,
        is_barred: LinkFilter<'_>,
        positions: usize,
    ) -> Result<Outcome, Error> {
        let (tables, searcher) = (self.searcher.tables, &mut self.searcher);
        let is_target = |link| tables.are_alike(link, target);
        let share = searcher.budget.share(positions);
        let deadline = searcher.budget.deadline(positions);
        let mut abstraction = Abstraction::default();
        loop {
            let legal = Query {
                abstraction: &abstraction,
                is_relaxed: false,
                max_positions: tables.vertex_count + positions / 4,
                deadline: deadline.min(searcher.budget.used() + share / 4),
                is_barred,
            };
            // This often passes guards by chance, which keeps them out of the abstraction.
            if let found @ Ok(_) = searcher.search(from, &legal, &is_target)? {
                return Ok(found);
            }
            let query = Query {
                is_relaxed: true,
                max_positions: tables.vertex_count + positions,
                deadline,
                ..legal
            };
            let relaxed = match searcher.search(from, &query, &is_target)? {
                Ok(relaxed) => relaxed,
                failed => return Ok(failed),
            };
            let Some((refused, clauses)) = searcher.first_refusal(from, &relaxed)? else {
                return Ok(Ok(relaxed));
            };
            let is_finer = abstraction.refine(&tables.scripts, &clauses, &from.variables);
            if !is_finer && !searcher.closed.contains_key(&refused) {
                return Ok(Err(Obstacle::Guard));
            }
        }
    }

    /// For each link, whether some walk from here takes it.
    pub fn reachable_links(&mut self, from: &Position) -> Result<Vec<bool>, Error> {
        let tables = self.searcher.tables;
        let mut taken = vec![false; tables.links.len()];
        let mut entered = vec![false; tables.vertex_count + 1];
        entered[from.vertex] = true;
        let (mut frontier, mut refused) = (vec![from.clone()], Vec::new());
        let mut arrive = |link: LinkId, position: Position, frontier: &mut Vec<_>| {
            taken[link] = true;
            if !entered[position.vertex] {
                entered[position.vertex] = true;
                frontier.push(position);
            }
        };
        loop {
            while let Some(position) = frontier.pop() {
                for link in tables.exits(position.vertex) {
                    match self.searcher.try_link(link, &position)? {
                        Some(next) => arrive(link, next, &mut frontier),
                        None => refused.push((link, position.clone())),
                    }
                }
            }
            let Some((link, near)) = refused.pop() else {
                return Ok(taken);
            };
            // What opens a guard is mostly close to it, and the start may be far.
            let outcome = self.search_refining(&near, link, &|_| false, QUICK_POSITIONS)?;
            if let Ok(links) = outcome {
                arrive(link, tables.after(&near, &links)?, &mut frontier);
                continue;
            }
            match self.open(from, link, &|_| false)? {
                Ok(links) => arrive(link, tables.after(from, &links)?, &mut frontier),
                Err(obstacle) => self.close(link, obstacle),
            }
        }
    }

    /// Tries every link on many values of a script's variables, to find scripts that fail.
    pub fn probe(
        &mut self,
        from: &Position,
        script: ScriptId,
        max_positions: usize,
    ) -> Result<(), Error> {
        let mut abstraction = Abstraction::uniform();
        abstraction.refine(&self.searcher.tables.scripts, &[script], &from.variables);
        self.renew_budget();
        let query = Query {
            abstraction: &abstraction,
            is_relaxed: false,
            max_positions,
            deadline: self.searcher.budget.deadline(4 * max_positions),
            is_barred: &|_| false,
        };
        self.searcher.search(from, &query, &|_| false).map(drop)
    }
}

/// Whether one of a link's clauses stays false even if all other guards are ignored. That
/// takes few states to show, however many the guards on the way have.
fn has_impossible_clause(tables: &Tables, from: &Position, target: LinkId) -> Result<bool, Error> {
    // A new searcher has given up on no link, so its failures are proofs.
    let mut searcher = Searcher::new(tables, 0);
    for &clause in tables.clauses(target) {
        let mut abstraction = Abstraction::default();
        abstraction.refine(&tables.scripts, &[clause], &from.variables);
        let query = Query {
            abstraction: &abstraction,
            is_relaxed: true,
            max_positions: 4 * tables.vertex_count + QUICK_POSITIONS,
            deadline: searcher.budget.deadline(QUICK_POSITIONS),
            is_barred: &|_| false,
        };
        let outcome = searcher.search(from, &query, &|it| it == target)?;
        if searcher.qualify(outcome) == Err(Obstacle::Guard) {
            return Ok(true);
        }
    }
    Ok(false)
}
