//! Opens guards one clause at a time, with each clause as a subgoal.
//!
//! A guard that needs several distant flags has as many states as all of their models
//! multiplied. Setting one flag after another only adds them up. The route need not be the
//! shortest, and a failure proves nothing.

use super::abstraction::Abstraction;
use super::search::{LinkFilter, Query, RouteResult, Searcher};
use crate::error::Error;
use crate::graph::{LinkId, Position};
use crate::script::ScriptId;

/// The most searches for one route.
const MAX_SEARCHES: usize = 400;
/// The most guards that may wait for each other.
const MAX_DEPTH: usize = 40;

#[derive(Clone, Copy)]
enum Subgoal {
    Take(LinkId),
    Satisfy(ScriptId),
}

struct SubgoalSearch<'a, 'g> {
    searcher: &'a mut Searcher<'g>,
    is_barred: LinkFilter<'a>,
    /// The route so far, and where it ends.
    links: Vec<LinkId>,
    position: Position,
    /// The links whose guards are being opened, the outermost first.
    pending: Vec<LinkId>,
    searches: usize,
    max_positions: usize,
    max_links_tried: usize,
    deadline: usize,
}

/// A route to one link, if its guards can be opened clause by clause.
pub(super) fn search(
    searcher: &mut Searcher<'_>,
    from: &Position,
    target: LinkId,
    is_barred: LinkFilter<'_>,
    max_positions: usize,
) -> RouteResult {
    let links_to_try = 8 * (searcher.tables.links.len() + max_positions) + 200_000;
    let mut search = SubgoalSearch {
        max_links_tried: searcher.links_tried + links_to_try,
        deadline: searcher.budget.deadline(max_positions),
        searcher,
        is_barred,
        links: Vec::new(),
        position: from.clone(),
        pending: Vec::new(),
        searches: 0,
        max_positions,
    };
    let is_found = search.achieve(Subgoal::Take(target))?;
    Ok(is_found.then_some(search.links))
}

impl SubgoalSearch<'_, '_> {
    /// Extends the route until a subgoal is met. After a failure, the caller backtracks.
    fn achieve(&mut self, subgoal: Subgoal) -> Result<bool, Error> {
        let scripts = &self.searcher.tables.scripts;
        let mut avoided = Vec::new();
        while let Some(relaxed) = self.relaxed_path(subgoal, &avoided)? {
            let (position, length) = (self.position.clone(), self.links.len());
            let Some(refused) = self.follow(&relaxed)? else {
                return Ok(true);
            };
            self.pending.push(refused);
            let is_taken = self.pending.len() <= MAX_DEPTH && self.open_and_take(refused)?;
            self.pending.pop();
            if !is_taken {
                self.position = position;
                self.links.truncate(length);
                avoided.push(refused);
                continue;
            }
            let is_met = match subgoal {
                Subgoal::Take(target) => target == refused,
                Subgoal::Satisfy(clause) => scripts.allows(clause, &self.position.variables),
            };
            if is_met {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Makes a link's clauses true, comes back to it and takes it.
    fn open_and_take(&mut self, link: LinkId) -> Result<bool, Error> {
        let tables = self.searcher.tables;
        let source = tables.links[link].from;
        // The path to one clause may undo another, which then needs a second turn.
        for _ in 0..3 * tables.clauses(link).len() + 2 {
            let false_clause = tables.false_clauses(link, &self.position.variables).next();
            let subgoal = match false_clause {
                Some(clause) => Subgoal::Satisfy(clause),
                None if self.position.vertex == source => break,
                None => match self.relaxed_path(Subgoal::Take(link), &[])?.as_deref() {
                    Some([.., into_source, _]) => Subgoal::Take(*into_source),
                    _ => return Ok(false),
                },
            };
            if !self.achieve(subgoal)? {
                return Ok(false);
            }
        }
        Ok(self.position.vertex == source && self.follow(&[link])?.is_none())
    }

    /// Takes links up to the first that cannot be taken, and returns that.
    fn follow(&mut self, links: &[LinkId]) -> Result<Option<LinkId>, Error> {
        for &link in links {
            match self.searcher.try_link(link, &self.position)? {
                Some(next) => self.position = next,
                None => return Ok(Some(link)),
            }
            self.links.push(link);
        }
        Ok(None)
    }

    /// A path to a subgoal that ignores other guards. Where it can, it keeps the clauses of
    /// pending links true.
    fn relaxed_path(&mut self, subgoal: Subgoal, avoided: &[LinkId]) -> RouteResult {
        self.searches += 1;
        if self.searches > MAX_SEARCHES
            || self.searcher.links_tried > self.max_links_tried
            || self.searcher.budget.used() > self.deadline
        {
            return Ok(None);
        }
        let (tables, now) = (self.searcher.tables, &self.position.variables);
        let mut abstraction = Abstraction::default();
        let clauses = self.pending.iter().flat_map(|&link| tables.clauses(link));
        abstraction
            .protected
            .extend(clauses.filter(|&&it| tables.scripts.allows(it, now)));
        let target = match subgoal {
            Subgoal::Take(link) => Some(link),
            Subgoal::Satisfy(clause) => {
                abstraction.refine(&tables.scripts, &[clause], now);
                abstraction.subgoal = Some(clause);
                None
            }
        };
        let is_barred = |link| {
            (self.pending.contains(&link) && Some(link) != target)
                || avoided.contains(&link)
                || (self.is_barred)(link)
        };
        let query = Query {
            abstraction: &abstraction,
            is_relaxed: true,
            max_positions: 4 * tables.vertex_count + self.max_positions,
            deadline: self.deadline,
            is_barred: &is_barred,
        };
        let is_target = |link| target.is_some_and(|it| tables.are_alike(it, link));
        let outcome = self.searcher.search(&self.position, &query, &is_target)?;
        Ok(outcome.ok())
    }
}
