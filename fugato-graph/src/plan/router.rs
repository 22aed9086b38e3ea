//! Finds legal routes, opening guards on the way.
//!
//! Dozens of flags and counters make too many states to list. So a search begins with
//! no variable in focus, and takes in only those of the guards that stop it.

use std::cell::Cell;

use fastrand::Rng;
use rustc_hash::{FxHashMap, FxHashSet};

use super::nearby::unguarded;
use super::search::{Focus, Outcome, Query};
use crate::Error;
use crate::graph::{Layout, LinkId, Position};
use crate::script::{Gauge, ScriptId};

/// The most positions that one search for a guard's opening looks at.
pub(super) const PATIENCE: usize = 200_000;
/// Patience halves with each search that runs out of it, down to this.
pub(super) const LEAST_PATIENCE: usize = 6_000;
/// The positions to look at before a guard is tried one clause at a time.
const GLANCE: usize = 1_500;

/// Why a link cannot be taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Obstacle {
    Guard,
    TooManyStates,
    Script,
}

pub(crate) struct Router<'g> {
    pub(super) layout: &'g Layout,
    pub(super) random: Rng,
    /// Links that cannot be taken from here on. It holds for one walk going forward.
    pub closed: FxHashMap<LinkId, Obstacle>,
    /// Links to avoid where that is possible.
    pub(super) tolls: FxHashSet<LinkId>,
    /// If set, script errors are kept here and close their links.
    pub faults: Option<Vec<Error>>,
    pub(super) patience: usize,
    /// The number of links tried so far.
    pub(super) effort: usize,
    pub(super) gauge: Gauge<'g>,
    /// Whether the latest search met a link that was given up on, and may yet be open.
    pub(super) has_doubts: bool,
    /// Whether the latest route, if none was found, may exist all the same.
    pub was_unsure: bool,
    /// Whether the latest route took more than a glance.
    pub was_hard: bool,
    /// Scratch space for [`Self::nearby`]: the edges to each vertex, or the most.
    pub(super) depths: Vec<usize>,
}

impl<'g> Router<'g> {
    pub fn new(layout: &'g Layout, seed: u64) -> Self {
        layout.scripts.open_account();
        Self::on_account(layout, seed)
    }

    fn on_account(layout: &'g Layout, seed: u64) -> Self {
        Self {
            layout,
            random: Rng::with_seed(seed),
            closed: FxHashMap::default(),
            tolls: FxHashSet::default(),
            faults: None,
            patience: PATIENCE,
            effort: 0,
            gauge: layout.scripts.gauge(),
            has_doubts: false,
            was_unsure: false,
            was_hard: false,
            depths: Vec::new(),
        }
    }

    /// This router for a caller that asks often, and can live with a miss.
    pub fn hasty(mut self) -> Self {
        self.patience = LEAST_PATIENCE;
        self
    }

    /// Whether a link has been given up on, and may yet be open.
    pub fn has_given_up(&self) -> bool {
        self.closed
            .values()
            .any(|&it| it == Obstacle::TooManyStates)
    }

    /// Lets the links that were given up on be tried again.
    pub fn reconsider(&mut self) {
        self.closed.retain(|_, it| *it != Obstacle::TooManyStates);
        self.patience = PATIENCE;
    }

    /// Whether a link is known to be closed.
    pub(super) fn is_shut(&self, link: LinkId) -> bool {
        (self.closed.get(&link)).is_some_and(|&it| it != Obstacle::TooManyStates)
    }

    /// The position after a link, if its guard is true.
    pub(super) fn attempt(
        &mut self,
        link: LinkId,
        from: &Position,
    ) -> Result<Option<Position>, Error> {
        let after = match self.layout.is_open(link, &from.variables) {
            Ok(false) => return Ok(None),
            open => open.and_then(|_| self.layout.after(from, &[link])),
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

    /// A shortest way to take a wanted link without going out of the way for a guard.
    pub fn direct(
        &mut self,
        from: &Position,
        is_wanted: &dyn Fn(LinkId) -> bool,
        is_barred: &dyn Fn(LinkId) -> bool,
    ) -> Result<Option<Vec<LinkId>>, Error> {
        self.blind(from, false, is_wanted, is_barred)
    }

    fn blind(
        &mut self,
        from: &Position,
        hopeful: bool,
        is_wanted: &dyn Fn(LinkId) -> bool,
        is_barred: &dyn Fn(LinkId) -> bool,
    ) -> Result<Option<Vec<LinkId>>, Error> {
        let query = Query {
            focus: &Focus::default(),
            hopeful,
            budget: usize::MAX,
            deadline: usize::MAX,
            is_barred,
        };
        Ok(match self.search(from, &query, is_wanted)? {
            Outcome::Found(links) => Some(links),
            Outcome::Failed(_) => None,
        })
    }

    /// A legal way to take a wanted link, which is its last.
    pub fn route(
        &mut self,
        from: &Position,
        is_wanted: &dyn Fn(LinkId) -> bool,
        is_barred: &dyn Fn(LinkId) -> bool,
    ) -> Result<Option<Vec<LinkId>>, Error> {
        self.was_hard = false;
        if let Some(links) = self.direct(from, is_wanted, is_barred)? {
            return Ok(Some(links));
        }
        // What is closed only because of a bar may be open for the next call.
        let (met_bar, mut provisional) = (Cell::new(false), Vec::new());
        let is_barred = |link| is_barred(link) && (met_bar.set(true), true).1;
        let found = loop {
            let Some(hope) = self.blind(from, true, is_wanted, &is_barred)? else {
                break None;
            };
            // Ruling out the first guard rules out everything behind it at once.
            let goal = hope[hope.len() - 1];
            let mut target = self.first_refusal(from, &hope)?.map_or(goal, |it| it.0);
            met_bar.set(false);
            let mut outcome = self.open(from, target, &is_barred)?;
            if matches!(outcome, Outcome::Found(_)) && target != goal {
                target = goal;
                outcome = self.open(from, goal, &is_barred)?;
            }
            match outcome {
                Outcome::Found(links) => break Some(links),
                Outcome::Failed(obstacle) => _ = self.closed.entry(target).or_insert(obstacle),
            }
            provisional.extend(met_bar.get().then_some(target));
        };
        self.was_unsure = self.has_doubts;
        provisional
            .iter()
            .for_each(|link| _ = self.closed.remove(link));
        Ok(found)
    }

    /// A legal way to take one link, which is the shortest unless that is hard to find.
    pub fn shortest(
        &mut self,
        from: &Position,
        target: LinkId,
    ) -> Result<Option<Vec<LinkId>>, Error> {
        let links = &self.layout.links;
        let source = links[target].from;
        let Some(mut way) = unguarded(self.layout, from.vertex, source) else {
            return Ok(None);
        };
        way.push(target);
        if self.first_refusal(from, &way)?.is_none() {
            return Ok(Some(way));
        }
        if links[target].edge.is_some() {
            return self.shortest_to(from, &|link| link == target);
        }
        // A search does not tell jumps to one vertex apart, so it looks for this one's source.
        let way = match from.vertex == source {
            true => Some(Vec::new()),
            false => self.shortest_to(from, &|link| links[link].to == source)?,
        };
        Ok(way.map(|way| [way, vec![target]].concat()))
    }

    fn shortest_to(
        &mut self,
        from: &Position,
        is_target: &dyn Fn(LinkId) -> bool,
    ) -> Result<Option<Vec<LinkId>>, Error> {
        let (scripts, mut focus) = (&self.layout.scripts, Focus::default());
        let mut budget = self.layout.vertex_count + self.patience;
        let deadline = self.deadline(self.patience);
        // A hopeful way is never longer than a legal one, so a legal hope is the shortest.
        while budget > 0 {
            let query = Query {
                focus: &focus,
                hopeful: true,
                budget,
                deadline,
                is_barred: &|_| false,
            };
            let hope = match self.search(from, &query, is_target)? {
                Outcome::Found(hope) => hope,
                Outcome::Failed(Obstacle::Guard) if !self.has_doubts => return Ok(None),
                Outcome::Failed(_) => break,
            };
            let Some((_, clauses)) = self.first_refusal(from, &hope)? else {
                return Ok(Some(hope));
            };
            let widen = |any, &clause| focus.widen(scripts, clause, &from.variables) | any;
            budget *= usize::from(clauses.iter().fold(false, widen));
            focus = focus.unbiased();
        }
        self.route(from, is_target, &|_| false)
    }

    /// A legal way to take one link.
    fn open(
        &mut self,
        from: &Position,
        target: LinkId,
        is_barred: &dyn Fn(LinkId) -> bool,
    ) -> Result<Outcome, Error> {
        match self.refine(from, target, is_barred, GLANCE)? {
            Outcome::Failed(Obstacle::TooManyStates) => {}
            Outcome::Failed(_) if self.has_doubts => {}
            outcome => return Ok(outcome),
        }
        if self.is_shut_by_itself(from, target)? {
            return Ok(Outcome::Failed(Obstacle::Guard));
        }
        self.was_hard = true;
        if let Some(links) = self.pursue(from, target, is_barred)? {
            return Ok(Outcome::Found(links));
        }
        let outcome = self.refine(from, target, is_barred, self.patience)?;
        if matches!(outcome, Outcome::Failed(Obstacle::TooManyStates)) {
            self.patience = (self.patience / 2).max(LEAST_PATIENCE);
        }
        let outcome = self.qualify(outcome);
        if !matches!(outcome, Outcome::Failed(Obstacle::TooManyStates)) {
            return Ok(outcome);
        }
        let (layout, work) = (self.layout, self.share(self.patience));
        let links = self.stroll(from, &|it| layout.are_alike(it, target), is_barred, work)?;
        Ok(links.map_or(outcome, Outcome::Found))
    }

    /// Whether one of a link's clauses stays false even if all other guards let a walk by.
    /// That takes few states, however many the guards on the way have.
    fn is_shut_by_itself(&mut self, from: &Position, target: LinkId) -> Result<bool, Error> {
        let layout = self.layout;
        // A fresh router has no doubts, and leaves this one's random numbers alone.
        let mut prover = Self::on_account(layout, 0);
        for &clause in layout.clauses(target) {
            let mut focus = Focus::default();
            focus.widen(&layout.scripts, clause, &from.variables);
            let query = Query {
                focus: &focus,
                hopeful: true,
                budget: 4 * layout.vertex_count + GLANCE,
                deadline: prover.deadline(GLANCE),
                is_barred: &|_| false,
            };
            let outcome = prover.search(from, &query, &|it| it == target)?;
            if matches!(prover.qualify(outcome), Outcome::Failed(Obstacle::Guard)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A failure is no proof if it rests on a link that was only given up on.
    fn qualify(&self, outcome: Outcome) -> Outcome {
        match outcome {
            Outcome::Failed(_) if self.has_doubts => Outcome::Failed(Obstacle::TooManyStates),
            outcome => outcome,
        }
    }

    /// Searches for a link with more and more in focus, until that settles it.
    fn refine(
        &mut self,
        from: &Position,
        target: LinkId,
        is_barred: &dyn Fn(LinkId) -> bool,
        patience: usize,
    ) -> Result<Outcome, Error> {
        let (scripts, mut focus) = (&self.layout.scripts, Focus::default());
        let (layout, least) = (self.layout, self.layout.vertex_count);
        let is_target = |link| layout.are_alike(link, target);
        let (share, deadline) = (self.share(patience), self.deadline(patience));
        loop {
            let mut query = Query {
                focus: &focus,
                hopeful: false,
                budget: least + patience / 4,
                deadline: deadline.min(self.gauge.work() + share / 4),
                is_barred,
            };
            // This often gets past guards by luck, which keeps them out of focus.
            if let found @ Outcome::Found(_) = self.search(from, &query, &is_target)? {
                return Ok(found);
            }
            (query.hopeful, query.budget, query.deadline) = (true, least + patience, deadline);
            let hope = match self.search(from, &query, &is_target)? {
                Outcome::Found(hope) => hope,
                failed @ Outcome::Failed(_) => return Ok(failed),
            };
            let Some((link, clauses)) = self.first_refusal(from, &hope)? else {
                return Ok(Outcome::Found(hope));
            };
            let widen = |any, &clause| focus.widen(scripts, clause, &from.variables) | any;
            if !clauses.iter().fold(false, widen) && !self.closed.contains_key(&link) {
                return Ok(Outcome::Failed(Obstacle::Guard));
            }
        }
    }

    /// The first of some links that cannot be taken, and its false clauses.
    fn first_refusal(
        &mut self,
        from: &Position,
        links: &[LinkId],
    ) -> Result<Option<(LinkId, Vec<ScriptId>)>, Error> {
        let (layout, mut position) = (self.layout, from.clone());
        for &link in links {
            let Some(next) = self.attempt(link, &position)? else {
                let clauses = layout.clauses(link).iter();
                let is_false = |clause: &_| !layout.scripts.allows(*clause, &position.variables);
                return Ok(Some((link, clauses.copied().filter(is_false).collect())));
            };
            position = next;
        }
        Ok(None)
    }

    /// For each link, whether some walk from here takes it.
    pub fn survey(&mut self, from: &Position) -> Result<Vec<bool>, Error> {
        let layout = self.layout;
        let mut taken = vec![false; layout.links.len()];
        let mut entered = vec![false; layout.vertex_count + 1];
        entered[from.vertex] = true;
        let (mut frontier, mut refused) = (vec![from.clone()], Vec::new());
        loop {
            let mut arrive = |link: LinkId, position: Position, frontier: &mut Vec<_>| {
                taken[link] = true;
                if !std::mem::replace(&mut entered[position.vertex], true) {
                    frontier.push(position);
                }
            };
            if let Some(position) = frontier.pop() {
                for link in layout.exits(position.vertex) {
                    match self.attempt(link, &position)? {
                        Some(next) => arrive(link, next, &mut frontier),
                        None => refused.push((link, position.clone())),
                    }
                }
            } else if let Some((link, near)) = refused.pop() {
                // What opens a guard is mostly close to it, and the start may be far.
                if let Outcome::Found(links) = self.refine(&near, link, &|_| false, GLANCE)? {
                    arrive(link, layout.after(&near, &links)?, &mut frontier);
                    continue;
                }
                match self.open(from, link, &|_| false)? {
                    Outcome::Found(links) => {
                        arrive(link, layout.after(from, &links)?, &mut frontier)
                    }
                    Outcome::Failed(obstacle) => _ = self.closed.entry(link).or_insert(obstacle),
                }
            } else {
                return Ok(taken);
            }
        }
    }

    /// Tries every link on many values of a script's variables, to bring errors out.
    pub fn probe(&mut self, from: &Position, script: ScriptId, budget: usize) -> Result<(), Error> {
        let mut focus = Focus::default();
        focus.widen(&self.layout.scripts, script, &from.variables);
        let query = Query {
            focus: &focus.unbiased(),
            hopeful: false,
            budget,
            deadline: self.resume().deadline(4 * budget),
            is_barred: &|_| false,
        };
        self.search(from, &query, &|_| false).map(drop)
    }
}
