//! The variables by which a search tells positions apart, and the clauses that it obeys.

use crate::graph::Link;
use crate::script::{RANDOM, ScriptId, Scripts, Slot, Value, Variables};

/// How much further a search goes to make one more clause true.
const CLAUSE_COST: u64 = 10 * Link::EDGE_COST;
/// The state of `Math.random` never repeats, so its values are sorted into this many classes.
const RANDOM_CLASSES: u64 = 16;

#[derive(Default)]
pub(super) struct Abstraction {
    /// Each tracked variable, with the size past which its numbers count as equal. That
    /// keeps a counter from making the search endless.
    cutoffs: Vec<(Slot, f64)>,
    clauses: Vec<ScriptId>,
    /// Whether the search goes by length alone, with no heuristic.
    is_uniform: bool,
    /// A clause that ends the search by coming true.
    pub subgoal: Option<ScriptId>,
    /// There is a penalty for making one of these clauses false.
    pub protected: Vec<ScriptId>,
}

impl Abstraction {
    /// For a search that is not drawn toward true clauses, and so finds a shortest path.
    pub fn uniform() -> Self {
        Self {
            is_uniform: true,
            ..Self::default()
        }
    }

    /// Tracks these clauses and the variables that they depend on. Returns whether any
    /// clause was new.
    pub fn refine(&mut self, scripts: &Scripts, clauses: &[ScriptId], now: &Variables) -> bool {
        let known = self.clauses.len();
        for &clause in clauses {
            if !self.clauses.contains(&clause) {
                self.clauses.push(clause);
                self.track_variables(scripts, clause, now);
            }
        }
        self.clauses.len() > known
    }

    fn track_variables(&mut self, scripts: &Scripts, clause: ScriptId, now: &Variables) {
        let slots = Vec::from_iter(scripts.influences(clause));
        let size = |&slot: &Slot| {
            let number = now.get(slot).number().filter(|_| slot != RANDOM);
            let constant = scripts.dependencies.largest_constant(slot);
            constant.max(number.unwrap_or(0.0).abs())
        };
        let cutoff = 2.0 * slots.iter().map(size).fold(0.0, f64::max) + 8.0;
        for slot in slots {
            match self.cutoffs.iter_mut().find(|(known, _)| *known == slot) {
                Some((_, known)) => *known = known.max(cutoff),
                None => self.cutoffs.push((slot, cutoff)),
            }
        }
    }

    pub fn tracks(&self, slot: Slot) -> bool {
        self.cutoffs.iter().any(|&(known, _)| known == slot)
    }

    /// The number of protected clauses that a move makes false.
    pub fn broken(&self, scripts: &Scripts, before: &Variables, after: &Variables) -> u64 {
        if after.is_copy_of(before) {
            return 0;
        }
        let is_broken =
            |it: &&ScriptId| !scripts.allows(**it, after) && scripts.allows(**it, before);
        self.protected.iter().filter(is_broken).count() as u64
    }

    /// A hash of the tracked variables.
    pub fn digest(&self, variables: &Variables) -> u64 {
        let add = |hash, &(slot, cutoff): &(Slot, f64)| match *variables.get(slot) {
            Value::Number(bits) if slot == RANDOM => {
                Value::Number(bits % RANDOM_CLASSES).digest(hash)
            }
            Value::Number(bits) => {
                let number = f64::from_bits(bits).clamp(-cutoff, cutoff);
                Value::Number(number.to_bits()).digest(hash)
            }
            ref other => other.digest(hash),
        };
        self.cutoffs.iter().fold(0, add)
    }

    /// An estimate of the cost of making the tracked clauses true.
    pub fn heuristic(&self, scripts: &Scripts, variables: &Variables) -> u64 {
        if self.is_uniform {
            return 0;
        }
        if let Some(distance) = self.subgoal.and_then(|it| scripts.distance(it, variables)) {
            return (CLAUSE_COST as f64 * distance.min(1e12)) as u64;
        }
        let unmet = (self.clauses.iter()).filter(|&&clause| !scripts.allows(clause, variables));
        CLAUSE_COST * unmet.count() as u64
    }

    /// Whether a guard is true, if the clauses that are not obeyed are taken to be true.
    pub fn permits(&self, scripts: &Scripts, guard: ScriptId, variables: &Variables) -> bool {
        let mut clauses = scripts[guard].clauses.iter();
        clauses.all(|&it| !self.obeys(scripts, it, variables) || scripts.allows(it, variables))
    }

    /// Whether a clause is tracked, or may be what bounds a tracked object or string.
    /// Those have no cutoff, and would grow without end if the clause were ignored.
    fn obeys(&self, scripts: &Scripts, clause: ScriptId, variables: &Variables) -> bool {
        let script = &scripts[clause];
        let may_grow = |&it: &Slot| matches!(variables.get(it), Value::Object(_) | Value::Text(_));
        self.clauses.contains(&clause)
            || (script.slots.iter().any(may_grow)
                && !script.is_reflective
                && script.slots.iter().all(|&it| self.tracks(it)))
    }
}
