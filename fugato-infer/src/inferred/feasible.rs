//! Lists the traces that a model's equations do not rule out, shortest first.
//!
//! If a trace can end only at a count of 20, the shorter ones are too many to try one by
//! one. But they lead to few vertices and counts, so those are followed instead.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::model::Inferred;
use crate::error::Error;
use crate::state::State;

/// The budget between one trace and the next, in values: about 5 s.
const BUDGET: usize = 30_000_000;
/// What a step costs besides its values.
const STEP_COST: usize = 16;

/// The ways into a node: the node before it, and the edge.
type Entries = Vec<(usize, usize)>;

/// The initial values that leave no choice.
pub(super) fn certain_start(model: &Inferred) -> State {
    (model.0.data.initial.consequences(&State::default())).unwrap_or_default()
}

pub(super) struct Feasible<'m> {
    model: &'m Inferred,
    /// The nodes after the latest event: a vertex, and the values that are certain there.
    frontier: Vec<(usize, State)>,
    /// For each event so far, the entries of its nodes.
    layers: Vec<Vec<Entries>>,
    /// Ends of traces of the current length: the edges, last first, and the node before them.
    pending: Vec<(Vec<usize>, usize)>,
}

impl<'m> Feasible<'m> {
    pub fn new(model: &'m Inferred) -> Self {
        Self {
            model,
            frontier: vec![(0, certain_start(model))],
            layers: Vec::new(),
            pending: Vec::new(),
        }
    }

    /// Goes one event further, unless that takes more than the budget that is left.
    fn advance(&mut self, budget: &mut usize) -> Option<()> {
        let machine = &self.model.0.machine;
        let mut nodes = IndexMap::<_, Entries, FxBuildHasher>::default();
        for (node, (vertex, known)) in std::mem::take(&mut self.frontier).iter().enumerate() {
            for edge in machine.exits(*vertex).map(|it| self.model.edge(it)) {
                *budget = budget.checked_sub(STEP_COST + edge.constraint().variables().len())?;
                if let Ok(known) = edge.constraint().consequences(known) {
                    let entries = nodes.entry((edge.target(), known)).or_default();
                    entries.push((node, edge.index()));
                }
            }
        }
        let ends = (0..nodes.len()).filter(|&node| machine.is_final(nodes.keys()[node].0));
        (self.pending).extend(ends.rev().map(|node| (Vec::new(), node)));
        let entries;
        (self.frontier, entries) = nodes.into_iter().unzip();
        self.layers.push(entries);
        Some(())
    }
}

impl Iterator for Feasible<'_> {
    type Item = Result<Vec<usize>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut budget = BUDGET;
        loop {
            while let Some((mut edges, node)) = self.pending.pop() {
                let Some(layer) = self.layers.iter().nth_back(edges.len()) else {
                    edges.reverse();
                    return Some(Ok(edges));
                };
                let longer = |&(before, edge): &(_, _)| ([&edges[..], &[edge]].concat(), before);
                self.pending.extend(layer[node].iter().rev().map(longer));
            }
            if self.frontier.is_empty() {
                return None;
            }
            if self.advance(&mut budget).is_none() {
                return Some(Err(Error::Unsatisfiable(format!(
                    "no more traces of up to {} events have values, and longer ones are too many",
                    self.layers.len()
                ))));
            }
        }
    }
}
