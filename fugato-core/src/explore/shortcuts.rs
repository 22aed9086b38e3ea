//! Shorter ways between the states that a failing sequence passes through.

use super::state_graph::{Node, StateGraph, Strategy};
use crate::choice::Record;
use crate::draw::Repair;
use crate::hash::StableSet;
use crate::model::Model;
use crate::replay::{Replayer, View, arguments};
use crate::text::Fingerprint;

/// The most commands of one kind to try in a state.
const MOVES_PER_KIND: usize = 24;
/// The most commands that a search applies for each command of the sequence, and in all.
const BUDGET_PER_COMMAND: usize = 90;
const MAX_BUDGET: usize = 2000;

/// Records that lead from the state after `from` commands to the state after `to`.
pub(crate) struct Shortcut {
    pub from: usize,
    pub to: usize,
    pub records: Vec<Record>,
}

/// Searches from every state of the sequence toward every later one. `targets` are the
/// fingerprints of those states.
pub(super) fn shortcuts<C: Model>(
    replayer: &Replayer<C>,
    view: &View,
    targets: &[Fingerprint],
) -> Vec<Shortcut> {
    let (mut state, mut roots) = (replayer.state_after(0), Vec::new());
    for command in replayer.commands().iter().take(targets.len()) {
        roots.push(state.clone());
        command.next_state(&mut state);
    }
    let mut strategy = TowardTargets {
        replayer,
        view,
        targets,
        roots_left: roots.len(),
    };
    let (root_count, budget) = (roots.len(), BUDGET_PER_COMMAND * view.len());
    let graph = StateGraph::search(roots, budget.min(MAX_BUDGET), &mut strategy);

    // A loop is a shortcut of no commands.
    let mut found = Vec::new();
    for (to, target) in targets[..root_count].iter().enumerate() {
        let first = targets.iter().position(|it| it.hash == target.hash);
        let (from, records) = (first.unwrap_or(to), Vec::new());
        found.extend((from + 1 < to).then_some(Shortcut { from, to, records }));
    }
    for (index, node) in graph.nodes.iter().enumerate().skip(root_count) {
        if let Some(to) = later_target(targets, node) {
            let (from, way) = graph.way_to(index);
            let records = way.into_iter().cloned().collect();
            found.push(Shortcut { from, to, records });
        }
    }
    found
}

/// The first target that is the node's state, and that the sequence takes longer to reach.
fn later_target(targets: &[Fingerprint], node: &Node) -> Option<usize> {
    let hash = node.fingerprint?.hash;
    (node.cost + 1..targets.len()).find(|&to| targets[to].hash == hash)
}

struct TowardTargets<'a, C: Model> {
    replayer: &'a Replayer<C>,
    view: &'a View,
    targets: &'a [Fingerprint],
    roots_left: usize,
}

impl<C: Model> Strategy<C> for TowardTargets<'_, C> {
    fn moves(
        &mut self,
        state: &C::State,
        root: usize,
        way: &[&Record],
        budget: &mut usize,
    ) -> Vec<(C, Record)> {
        let earlier = self.view.recording.records[..=root].iter();
        let earlier = earlier.chain(way.iter().copied());
        let moves = likely_moves(self.replayer, self.view, state, earlier);
        *budget = budget.saturating_sub(moves.len() + 1);
        moves
    }

    /// The best node would beat a later target by most, if each difference from that took one
    /// command to mend.
    fn priority(&mut self, _: &C::State, node: &Node) -> Option<(usize, usize)> {
        let is_root = self.roots_left > 0;
        self.roots_left = self.roots_left.saturating_sub(1);
        if !is_root && later_target(self.targets, node).is_some() {
            return None;
        }
        let fingerprint = node.fingerprint?;
        let estimate = |(to, target): (usize, &Fingerprint)| {
            let distance = target.distance(&fingerprint) as usize;
            (node.cost + distance + self.targets.len() - to, distance)
        };
        let later = self.targets.iter().enumerate().skip(node.cost + 2);
        later.map(estimate).min()
    }
}

/// Commands that are possible in `state`: those of the recording, and for each kind, its
/// combinations of options and of values that the recording uses. `earlier` led to the state.
pub(super) fn likely_moves<'a, C: Model>(
    replayer: &Replayer<C>,
    view: &View,
    state: &C::State,
    earlier: impl IntoIterator<Item = &'a Record>,
) -> Vec<(C, Record)> {
    let mut draw = replayer.draw(Repair::Nearest, true, earlier);
    let (mut moves, mut seen) = (Vec::new(), StableSet::default());
    for kind in C::offered(state).filter(|&kind| replayer.rules().allows::<C>(state, kind)) {
        // Each record to try, with the index of its first choice that may still be varied.
        let own = view
            .recording
            .commands()
            .iter()
            .filter(|it| it.kind == kind);
        let own = own
            .take(MOVES_PER_KIND / 3)
            .map(|it| (it.clone(), usize::MAX));
        let mut queue = Vec::from_iter(own.chain([(Record::empty(kind), 0)]));
        let mut next = 0;
        while let Some((planned, first_free)) = queue.get(next).cloned() {
            next += 1;
            let command = arguments::<C>(state, &planned, &mut draw);
            let record = Record::new(kind, draw.replay_source().given.as_slice().into());
            for (index, choice) in record.choices.iter().enumerate().skip(first_free) {
                let room = MOVES_PER_KIND - queue.len();
                for answer in view.alternatives(choice).into_iter().take(room) {
                    let mut varied = Record::new(kind, record.choices[..=index].into());
                    varied.set(index, answer);
                    queue.push((varied, index + 1));
                }
            }
            if let Some(command) = command
                && seen.insert(record.id())
            {
                moves.push((command, record));
            }
        }
    }
    moves
}
