//! Passes that search the model, which is nearly free, to save executions.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::delete::{MAX_EDITS, pairs};
use super::edit::Edit;
use super::luck::last_resort;
use super::passes::Spot;
use super::replay::{Replayer, SHORT, arguments, print_state};
use super::view::{View, sort_by_number};
use super::waypoints::Routes;
use crate::Model;
use crate::draw::Fit;
use crate::fingerprint::Fingerprint;
use crate::hash::{StableMap, StableSet};
use crate::record::Record;
use crate::unwind::guard;

/// The most commands of one kind to try in a state.
const MOVES_PER_KIND: usize = 24;
/// The most commands that a search for a shortcut applies, for each command of the
/// sequence, and in all.
const SEARCH_BUDGET: (usize, usize) = (90, 2000);

/// What passes may ask of the model, whatever its type.
pub(super) trait Explore {
    /// Whether commands may be made up or moved, as opposed to only deleted.
    fn invents(&self) -> bool;
    /// Some commands that could follow the first `count` of the trace.
    fn moves_after(&self, view: &View, count: usize) -> Vec<Record>;
    /// Ways between states of the trace that are shorter than its own.
    fn shortcuts(&self, view: &View) -> Vec<Shortcut>;
    /// What may be asked of a model that is `ROUTED`.
    fn routes(&self) -> Option<&dyn Routes>;
}

pub(super) struct Shortcut {
    from: usize,
    to: usize,
    records: Vec<Record>,
}

/// Takes a shorter way to a state that the sequence passes through.
pub(super) fn shortcuts(view: &View, model: &dyn Explore, spot: Spot) -> Option<Vec<Edit>> {
    spot.only()
        .filter(|()| model.invents() && view.len() <= SHORT)?;
    let mut shortcuts = model.shortcuts(view);
    sort_by_number(&mut shortcuts, |way| {
        -((way.to - way.from - way.records.len()) as i128)
    });
    let take = |way: Shortcut| {
        let edit = Edit::exact().without_all(way.from + 1..way.to + 1);
        (way.from + 1..)
            .zip(way.records)
            .fold(edit, |edit, (at, record)| edit.put(at, record))
    };
    Some(shortcuts.into_iter().map(take).collect())
}

/// Replaces two commands by any one that the model allows in place of either.
pub(super) fn replace_two(view: &View, model: &dyn Explore, spot: Spot) -> Option<Vec<Edit>> {
    spot.only()
        .filter(|()| model.invents() && view.len() <= SHORT)?;
    let (mut edits, mut moves) = (Vec::new(), StableMap::default());
    for (first, second) in pairs(view.commands()) {
        for (kept, dropped) in [(first, second), (second, first)] {
            let moves = moves
                .entry(kept)
                .or_insert_with(|| model.moves_after(view, kept - 1));
            let replace =
                |record: &Record| Edit::nearest().put(kept, record.clone()).without(dropped);
            // Next to each other, both ways give the same sequence.
            edits.extend(moves.iter().filter(|_| kept != dropped + 1).map(replace));
        }
        if edits.len() >= MAX_EDITS {
            break;
        }
    }
    Some(edits)
}

/// Ends with one command of each kind in place of the last two. The harm is often done
/// early, and another command would show it at once.
pub(super) fn look_sooner(view: &View, model: &dyn Explore, spot: Spot) -> Option<Vec<Edit>> {
    last_resort(view, model, spot, 4)?;
    let count = view.len() - 2;
    let mut moves = model.moves_after(view, count);
    moves.dedup_by_key(|record| record.kind);
    let end = |record| Edit::ending(view, count, [record]);
    Some(moves.into_iter().take(MOVES_PER_KIND).map(end).collect())
}

impl<C: Model> Explore for Replayer<C> {
    fn invents(&self) -> bool {
        self.invents()
    }

    fn moves_after(&self, view: &View, count: usize) -> Vec<Record> {
        let moves = guard(|| {
            let mut state = C::State::clone(&self.initial);
            let commands = self.commands().iter().take(count);
            commands.for_each(|command| command.next_state(&mut state));
            self.moves(view, &state, &view.trace.records[..=count])
        });
        (moves.unwrap_or_default().into_iter())
            .map(|(_, record)| record)
            .collect()
    }

    fn shortcuts(&self, view: &View) -> Vec<Shortcut> {
        let mut found = Vec::new();
        _ = guard(|| self.search(view, &mut found));
        found
    }

    fn routes(&self) -> Option<&dyn Routes> {
        if C::ROUTED { Some(self) } else { None }
    }
}

/// A state that the search has reached.
struct Node<S> {
    state: S,
    /// The number of commands from the initial state.
    cost: usize,
    /// The node before and the command from there, unless this is on the trace.
    step: Option<(usize, Record)>,
}

impl<C: Model> Replayer<C> {
    /// Commands that are possible in `state`: those of the trace, and for each
    /// kind its combinations of options and of values that the trace uses. `earlier` are the
    /// records that led to the state.
    fn moves<'a>(
        &self,
        view: &View,
        state: &C::State,
        earlier: impl IntoIterator<Item = &'a Record>,
    ) -> Vec<(C, Record)> {
        let mut draw = self.scripted(&view.trace, Fit::Nearest, true);
        earlier
            .into_iter()
            .for_each(|record| draw.script().reserve_vars(record));
        let (mut moves, mut seen) = (Vec::new(), StableSet::default());
        for kind in C::offered(state).filter(|&kind| self.allows(state, kind)) {
            let own = view.trace.records[1..]
                .iter()
                .filter(|record| record.kind == kind);
            let mut queue: Vec<_> = own.map(|record| (record.clone(), usize::MAX)).collect();
            queue.truncate(MOVES_PER_KIND / 3);
            queue.push((Record::new(kind, [].into()), 0));
            for next in 0..MOVES_PER_KIND {
                let Some((script, fixed)) = queue.get(next).cloned() else {
                    break;
                };
                let command = arguments::<C>(state, &script, &mut draw);
                let record = Record::new(kind, draw.script().given.as_slice().into());
                for (index, choice) in record.choices.iter().enumerate().skip(fixed) {
                    for answer in view.alternatives(choice) {
                        if queue.len() < MOVES_PER_KIND {
                            let mut varied = Record::new(kind, record.choices[..=index].into());
                            varied.set(index, answer);
                            queue.push((varied, index + 1));
                        }
                    }
                }
                moves.extend(
                    command
                        .filter(|_| seen.insert(record.id()))
                        .map(|c| (c, record)),
                );
            }
        }
        moves
    }

    /// Best-first search from every state of the trace toward every later one.
    fn search(&self, view: &View, found: &mut Vec<Shortcut>) {
        let targets = self.prints(&view.trace);
        // The most promising node would beat a later state of the trace by most,
        // if each difference from it took one command to mend.
        let promise = |print: &Fingerprint, cost: usize| {
            let estimate = |(to, target): (usize, &Fingerprint)| {
                let distance = target.distance(print) as usize;
                (cost + distance + targets.len() - to, distance)
            };
            targets
                .iter()
                .enumerate()
                .skip(cost + 2)
                .map(estimate)
                .min()
        };
        let (mut nodes, mut queue) = (Vec::new(), BinaryHeap::new());
        let mut costs = StableMap::default();
        let mut state = C::State::clone(&self.initial);
        for ((cost, print), command) in targets.iter().enumerate().zip(self.commands()) {
            // A loop is a shortcut of no commands.
            let from = *costs.entry(print.hash).or_insert(cost);
            found.extend((from + 1 < cost).then(|| Shortcut {
                from,
                to: cost,
                records: Vec::new(),
            }));
            queue.extend(promise(print, cost).map(|promise| Reverse((promise, cost))));
            nodes.push(Node {
                state: state.clone(),
                cost,
                step: None,
            });
            command.next_state(&mut state);
        }

        let mut budget = (SEARCH_BUDGET.0 * view.len()).min(SEARCH_BUDGET.1);
        while let Some(Reverse((_, parent))) = queue.pop().filter(|_| budget > 0) {
            let cost = nodes[parent].cost + 1;
            let way = shortcut(&nodes, parent, 0);
            let earlier = view.trace.records[..=way.from].iter().chain(&way.records);
            let moves = self.moves(view, &nodes[parent].state, earlier);
            budget = budget.saturating_sub(moves.len() + 1);
            for (command, record) in moves {
                let mut state = nodes[parent].state.clone();
                command.next_state(&mut state);
                let Some(print) = print_state::<C>(&state) else {
                    continue;
                };
                if costs.get(&print.hash).is_some_and(|&known| known <= cost) {
                    continue;
                }
                costs.insert(print.hash, cost);
                let step = Some((parent, record));
                nodes.push(Node { state, cost, step });
                let node = nodes.len() - 1;
                match (cost + 1..targets.len()).find(|&to| targets[to].hash == print.hash) {
                    Some(to) => found.push(shortcut(&nodes, node, to)),
                    None => queue.extend(promise(&print, cost).map(|near| Reverse((near, node)))),
                }
            }
        }
    }
}

fn shortcut<S>(nodes: &[Node<S>], mut node: usize, to: usize) -> Shortcut {
    let mut records = Vec::new();
    while let Some((parent, record)) = &nodes[node].step {
        records.push(record.clone());
        node = *parent;
    }
    records.reverse();
    Shortcut {
        from: nodes[node].cost,
        to,
        records,
    }
}
