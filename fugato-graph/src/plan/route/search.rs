//! Best-first search over positions, under an abstraction of the variables.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};
use rustc_hash::{FxHashMap, FxHashSet};

use super::abstraction::Abstraction;
use crate::error::Error;
use crate::graph::{Link, LinkId, Position, Tables};
use crate::plan::budget::Budget;
use crate::plan::tree::SearchTree;
use crate::script::{RANDOM, ScriptId};

/// How much further a search goes to avoid a penalised link, or to keep a protected clause.
const PENALTY: u64 = 200 * Link::EDGE_COST;

pub(crate) type LinkFilter<'a> = &'a dyn Fn(LinkId) -> bool;
/// The links of a route, the last of which is the wanted one. `None` if none was found.
pub(crate) type RouteResult = Result<Option<Vec<LinkId>>, Error>;

/// Why a link cannot be taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Obstacle {
    Guard,
    /// The search gave up, so there may be a route all the same.
    TooManyStates,
    Script,
}

pub(super) struct Query<'a> {
    pub abstraction: &'a Abstraction,
    /// Whether clauses outside the abstraction are taken to be true. The result is then a
    /// relaxed path, which may be illegal.
    pub is_relaxed: bool,
    pub max_positions: usize,
    /// The search gives up once its budget has been used this far, but not before it
    /// could have seen each vertex.
    pub deadline: usize,
    pub is_barred: LinkFilter<'a>,
}

/// The links that a search has found, or why it found none.
pub(super) type Outcome = Result<Vec<LinkId>, Obstacle>;

struct Node {
    position: Position,
    digest: u64,
    cost: u64,
    heuristic: u64,
    is_goal: bool,
}

/// What a series of searches shares.
pub(crate) struct Searcher<'g> {
    pub tables: &'g Tables,
    pub random: Xoshiro256PlusPlus,
    /// The links that cannot be taken from here on. It holds for one walk going forward.
    pub closed: FxHashMap<LinkId, Obstacle>,
    /// The links to avoid where that is possible.
    pub penalised: FxHashSet<LinkId>,
    /// If set, script errors are collected here and close their links.
    pub faults: Option<Vec<Error>>,
    pub links_tried: usize,
    pub budget: Budget<'g>,
    /// Whether a failure of the latest search would fail to prove that there is no route.
    pub(super) is_inconclusive: bool,
}

impl<'g> Searcher<'g> {
    pub fn new(tables: &'g Tables, seed: u64) -> Self {
        Self {
            tables,
            random: Xoshiro256PlusPlus::seed_from_u64(seed),
            closed: FxHashMap::default(),
            penalised: FxHashSet::default(),
            faults: None,
            links_tried: 0,
            budget: Budget::for_routing(tables),
            is_inconclusive: false,
        }
    }

    /// The position after a link, if its guard is true.
    pub(super) fn try_link(
        &mut self,
        link: LinkId,
        from: &Position,
    ) -> Result<Option<Position>, Error> {
        let after = match self.tables.is_open(link, &from.variables) {
            Ok(true) => self.tables.after(from, &[link]),
            Ok(false) => return Ok(None),
            Err(fault) => Err(fault),
        };
        match (after, &mut self.faults) {
            (Err(fault), Some(faults)) => {
                faults.push(fault);
                self.closed.insert(link, Obstacle::Script);
                Ok(None)
            }
            (after, _) => after.map(Some),
        }
    }

    /// The position after a link, if the abstraction permits its guard.
    fn try_relaxed(
        &self,
        link: LinkId,
        from: &Position,
        abstraction: &Abstraction,
    ) -> Option<Position> {
        if let Some(guard) = self.tables.links[link].guard
            && !abstraction.permits(&self.tables.scripts, guard, &from.variables)
        {
            return None;
        }
        let mut position = from.clone();
        // An action may rely on a guard that was ignored, so its failure is no error.
        _ = self.tables.advance(link, &mut position);
        Some(position)
    }

    /// The first of these links that cannot be taken in its turn, with its false clauses.
    pub(super) fn first_refusal(
        &mut self,
        from: &Position,
        links: &[LinkId],
    ) -> Result<Option<(LinkId, Vec<ScriptId>)>, Error> {
        let mut position = from.clone();
        for &link in links {
            let Some(next) = self.try_link(link, &position)? else {
                let clauses = self.tables.false_clauses(link, &position.variables);
                return Ok(Some((link, clauses.collect())));
            };
            position = next;
        }
        Ok(None)
    }

    /// Finds a path that ends with a wanted link. Jumps to one vertex are not told apart,
    /// so `is_wanted` must accept all of them or none.
    pub(super) fn search(
        &mut self,
        from: &Position,
        query: &Query<'_>,
        is_wanted: LinkFilter<'_>,
    ) -> Result<Outcome, Error> {
        let (tables, scripts, abstraction) = (self.tables, &self.tables.scripts, query.abstraction);
        let mut tree = SearchTree::new(Node {
            position: from.clone(),
            digest: abstraction.digest(&from.variables),
            cost: 0,
            heuristic: abstraction.heuristic(scripts, &from.variables),
            is_goal: false,
        });
        let mut queue = BinaryHeap::from([Reverse((0, 0, 0))]);
        let mut seen = FxHashSet::default();
        let mut cheapest = FxHashMap::default();
        self.is_inconclusive = false;
        while let Some(Reverse((_, _, index))) = queue.pop() {
            let node = &tree.nodes[index];
            if node.is_goal {
                return Ok(Ok(tree.path_to(index)));
            }
            if !seen.insert((node.position.vertex, node.digest)) {
                continue;
            }
            let is_late = seen.len() > tables.vertex_count && self.budget.used() > query.deadline;
            if is_late || seen.len() > query.max_positions {
                return Ok(Err(Obstacle::TooManyStates));
            }
            let exits = tree.exits(tables, index, node.position.vertex);
            for link in exits.into_iter().flatten() {
                self.links_tried += 1;
                let obstacle = self.closed.get(&link);
                self.is_inconclusive |= obstacle == Some(&Obstacle::TooManyStates);
                if obstacle.is_some() || (query.is_barred)(link) {
                    continue;
                }
                let node = &tree.nodes[index];
                let position = match query.is_relaxed {
                    true => self.try_relaxed(link, &node.position, abstraction),
                    false => self.try_link(link, &node.position)?,
                };
                let Some(position) = position else { continue };
                let (before, after) = (&node.position.variables, &position.variables);
                let digest = match after.is_copy_of(before) {
                    true => node.digest,
                    false => abstraction.digest(after),
                };
                let comes_true = |clause| digest != node.digest && scripts.allows(clause, after);
                let is_goal = is_wanted(link) || abstraction.subgoal.is_some_and(comes_true);
                let state = (position.vertex, digest);
                if !is_goal && seen.contains(&state) {
                    continue;
                }
                let heuristic = if is_goal && abstraction.subgoal.is_some() {
                    0
                } else if is_goal || digest == node.digest {
                    node.heuristic
                } else {
                    abstraction.heuristic(scripts, after)
                };
                let penalties = u64::from(self.penalised.contains(&link))
                    + abstraction.broken(scripts, before, after);
                let cost = node.cost + tables.links[link].cost() + penalties * PENALTY;
                if !is_goal {
                    let known = cheapest.entry(state).or_insert(u64::MAX);
                    if cost >= *known {
                        continue;
                    }
                    *known = cost;
                }
                // Among nodes of equal cost, goals come first, and then chance decides.
                let tie_break = u32::from(!is_goal) << 31 | self.random.next_u32() >> 1;
                let node = Node {
                    position,
                    digest,
                    cost,
                    heuristic,
                    is_goal,
                };
                let child = tree.add(index, link, node);
                queue.push(Reverse((cost + heuristic, tie_break, child)));
            }
        }
        // The few random states that were told apart prove nothing about the others.
        self.is_inconclusive |= abstraction.tracks(RANDOM);
        Ok(Err(Obstacle::Guard))
    }

    /// The outcome of the latest search, with a failure that proves nothing marked as such.
    pub(super) fn qualify(&self, outcome: Outcome) -> Outcome {
        match outcome {
            Err(_) if self.is_inconclusive => Err(Obstacle::TooManyStates),
            outcome => outcome,
        }
    }
}
