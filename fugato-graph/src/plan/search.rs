//! One best-first search over positions, which tells them apart by only some variables.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::router::{Obstacle, Router};
use crate::Error;
use crate::graph::{Link, LinkId, Position};
use crate::script::{LUCK, ScriptId, Scripts, Slot, Value, Variables};

/// How much further a search goes to make one more clause true.
const CLAUSE_COST: u64 = 10 * Link::EDGE_COST;
/// How much further it goes to avoid a link with a toll.
const TOLL: u64 = 200 * Link::EDGE_COST;

/// The variables that matter to a search.
#[derive(Default)]
pub(super) struct Focus {
    /// Each slot, with the size past which its numbers count as alike. That keeps a
    /// counter from making the search endless.
    slots: Vec<(Slot, f64)>,
    clauses: Vec<ScriptId>,
    /// Whether the search goes by length alone, and is not drawn to true clauses.
    is_unbiased: bool,
    /// A clause that ends the search by coming true.
    sought: Option<ScriptId>,
    /// Clauses that it costs a toll to make false.
    pub kept: Vec<ScriptId>,
}

impl Focus {
    /// Takes in what a clause depends on. Returns whether that was anything new.
    pub fn widen(&mut self, scripts: &Scripts, clause: ScriptId, now: &Variables) -> bool {
        if self.clauses.contains(&clause) {
            return false;
        }
        self.clauses.push(clause);
        let size = |slot| {
            now.get(slot)
                .number()
                .filter(|_| slot != LUCK)
                .unwrap_or(0.0)
                .abs()
        };
        let slots = Vec::from_iter(scripts.influences(clause));
        let sizes = slots.iter().map(|&it| scripts.horizon(it).max(size(it)));
        let horizon = 2.0 * sizes.fold(0.0, f64::max) + 8.0;
        for slot in slots {
            match self.slots.iter_mut().find(|known| known.0 == slot) {
                Some(known) => known.1 = known.1.max(horizon),
                None => self.slots.push((slot, horizon)),
            }
        }
        true
    }

    /// Makes the search one for a position where a clause is true.
    pub fn seek(&mut self, scripts: &Scripts, clause: ScriptId, now: &Variables) {
        self.widen(scripts, clause, now);
        self.sought = Some(clause);
    }

    /// The number of kept clauses that a move makes false.
    fn losses(&self, scripts: &Scripts, before: &Variables, after: &Variables) -> u64 {
        let is_lost = |it: &&ScriptId| {
            !after.is(before) && !scripts.allows(**it, after) && scripts.allows(**it, before)
        };
        self.kept.iter().filter(is_lost).count() as u64
    }

    /// This focus with no pull toward its clauses.
    pub fn unbiased(mut self) -> Self {
        self.is_unbiased = true;
        self
    }

    pub fn digest(&self, variables: &Variables) -> u64 {
        let add = |hash, &(slot, horizon): &(Slot, f64)| match *variables.get(slot) {
            // Luck never repeats, so a few of its values stand for all.
            Value::Number(bits) if slot == LUCK => Value::Number(bits % 16).digest(hash),
            Value::Number(bits) => {
                let number = f64::from_bits(bits).clamp(-horizon, horizon);
                Value::Number(number.to_bits()).digest(hash)
            }
            ref other => other.digest(hash),
        };
        self.slots.iter().fold(0, add)
    }

    fn distance(&self, scripts: &Scripts, variables: &Variables) -> u64 {
        if self.is_unbiased {
            return 0;
        }
        if let Some(gap) = self.sought.and_then(|it| scripts.gap(it, variables)) {
            return (CLAUSE_COST as f64 * gap.min(1e12)) as u64;
        }
        let unmet = (self.clauses.iter()).filter(|&&clause| !scripts.allows(clause, variables));
        CLAUSE_COST * unmet.count() as u64
    }

    /// Whether no clause of a guard that is in focus is false.
    fn permits(&self, scripts: &Scripts, guard: ScriptId, variables: &Variables) -> bool {
        let mut clauses = scripts[guard].clauses.iter();
        clauses.all(|&it| !self.decides(scripts, it, variables) || scripts.allows(it, variables))
    }

    /// Whether a clause is in focus, or may be what bounds an object or a string that is.
    /// Those have no horizon, and would grow without end if it were taken for true.
    fn decides(&self, scripts: &Scripts, clause: ScriptId, variables: &Variables) -> bool {
        let script = &scripts[clause];
        let may_grow = |&it: &Slot| matches!(variables.get(it), Value::Object(_) | Value::Text(_));
        self.clauses.contains(&clause)
            || (script.slots.iter().any(may_grow)
                && !script.is_reflective
                && script.slots.iter().all(|&it| self.has(it)))
    }

    fn has(&self, slot: Slot) -> bool {
        self.slots.iter().any(|known| known.0 == slot)
    }
}

pub(super) struct Query<'a> {
    pub focus: &'a Focus,
    /// Whether to take clauses that are out of focus for true.
    pub hopeful: bool,
    /// The most positions to look at.
    pub budget: usize,
    /// The router's work by scripts at which to give up, once it could have seen each vertex.
    pub deadline: usize,
    pub is_barred: &'a dyn Fn(LinkId) -> bool,
}

pub(super) enum Outcome {
    Found(Vec<LinkId>),
    Failed(Obstacle),
}

struct Node {
    position: Position,
    digest: u64,
    cost: u64,
    distance: u64,
    /// The node before, and the link from there.
    step: (usize, LinkId),
    is_goal: bool,
}

impl Router<'_> {
    /// A way to take a wanted link. Unless the search is hopeful, it is legal. Whoever
    /// wants a jump must want all that are alike.
    pub(super) fn search(
        &mut self,
        from: &Position,
        query: &Query<'_>,
        is_wanted: &dyn Fn(LinkId) -> bool,
    ) -> Result<Outcome, Error> {
        let (layout, focus) = (self.layout, query.focus);
        let mut nodes = vec![Node {
            position: from.clone(),
            digest: focus.digest(&from.variables),
            cost: 0,
            distance: focus.distance(&layout.scripts, &from.variables),
            step: (0, 0),
            is_goal: false,
        }];
        let mut queue = BinaryHeap::from([Reverse((0, 0, 0))]);
        let mut seen = FxHashSet::default();
        let mut cheapest = FxHashMap::default();
        self.has_doubts = false;
        while let Some(Reverse((_, _, index))) = queue.pop() {
            let node = &nodes[index];
            if node.is_goal {
                return Ok(Outcome::Found(path(&nodes, index)));
            }
            if !seen.insert((node.position.vertex, node.digest)) {
                continue;
            }
            let is_late = seen.len() > layout.vertex_count && self.gauge.work() > query.deadline;
            if is_late || seen.len() > query.budget {
                return Ok(Outcome::Failed(Obstacle::TooManyStates));
            }
            let exits = match index {
                0 => [layout.exits(from.vertex), 0..0],
                _ => layout.exits_after(node.step.1),
            };
            for link in exits.into_iter().flatten() {
                self.effort += 1;
                let closed = self.closed.get(&link);
                self.has_doubts |= closed == Some(&Obstacle::TooManyStates);
                if closed.is_some() || (query.is_barred)(link) {
                    continue;
                }
                let node = &nodes[index];
                let position = match query.hopeful {
                    true => self.imagine(link, &node.position, focus),
                    false => self.attempt(link, &node.position)?,
                };
                let Some(position) = position else { continue };
                let digest = match position.variables.is(&node.position.variables) {
                    true => node.digest,
                    false => focus.digest(&position.variables),
                };
                let (before, after) = (&node.position.variables, &position.variables);
                let is_found =
                    |clause| digest != node.digest && layout.scripts.allows(clause, after);
                let is_goal = is_wanted(link) || focus.sought.is_some_and(is_found);
                if !is_goal && seen.contains(&(position.vertex, digest)) {
                    continue;
                }
                let distance = match digest == node.digest || is_goal {
                    true if is_goal && focus.sought.is_some() => 0,
                    true => node.distance,
                    false => focus.distance(&layout.scripts, &position.variables),
                };
                let tolls = u64::from(self.tolls.contains(&link))
                    + focus.losses(&layout.scripts, before, after);
                let cost = node.cost + layout.links[link].cost() + tolls * TOLL;
                if !is_goal {
                    let known = cheapest
                        .entry((position.vertex, digest))
                        .or_insert(u64::MAX);
                    if cost >= *known {
                        continue;
                    }
                    *known = cost;
                }
                let tie = if is_goal { 0 } else { 1 << 31 } | self.random.u32(..1 << 31);
                queue.push(Reverse((cost + distance, tie, nodes.len())));
                nodes.push(Node {
                    position,
                    digest,
                    cost,
                    distance,
                    step: (index, link),
                    is_goal,
                });
            }
        }
        // The few values of luck that were told apart prove nothing about the others.
        self.has_doubts |= focus.has(LUCK);
        Ok(Outcome::Failed(Obstacle::Guard))
    }

    /// The position after a link, if the clauses in focus permit it.
    fn imagine(&self, link: LinkId, from: &Position, focus: &Focus) -> Option<Position> {
        let (layout, mut position) = (self.layout, from.clone());
        let permits = |guard| focus.permits(&layout.scripts, guard, &from.variables);
        layout.links[link].guard.is_none_or(permits).then(|| {
            // An action may rely on a guard that was taken for true, so this is no error.
            _ = layout.advance(link, &mut position);
            position
        })
    }
}

fn path(nodes: &[Node], mut index: usize) -> Vec<LinkId> {
    let mut links = Vec::new();
    while index > 0 {
        links.push(nodes[index].step.1);
        index = nodes[index].step.0;
    }
    links.reverse();
    links
}
