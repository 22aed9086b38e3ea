//! The states of a `ROUTED` model near its start, and the walks among them.
//!
//! Walks are far more numerous than states, so the model is asked once for each
//! state, and the walks are counted out on the resulting map.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::replay::{Replayer, print_state, scripted};
use super::trace::View;
use crate::Model;
use crate::draw::Fit;
use crate::hash::StableMap;
use crate::record::Record;
use crate::unwind::guard;

/// The most kinds that mapping tries, over all states.
const BUDGET: usize = 20_000;

/// The moves out of each state. The first is the initial state.
pub(super) struct Atlas(Vec<Vec<Move>>);

struct Move {
    record: Record,
    to: usize,
    /// Whether a walk that stops here ends like the one that failed.
    ends: bool,
}

impl Atlas {
    /// Maps, breadth first, what a walk shorter than the view's can reach.
    pub fn new<C: Model>(model: &Replayer<C>, view: &View) -> Self {
        let initial = &*model.initial;
        let mut last = initial.clone();
        model.advance(&mut last, view.commands());
        let place = C::offered(&last);
        // Commands of one name take the same arguments. The unnamed share nothing.
        let family = |kind| match C::name(initial, kind) {
            "" => Err(kind),
            name => Ok(name),
        };
        let goal = family(view.record(view.len()).kind);
        let records = view.trace.records[1..].iter();
        let latest = StableMap::from_iter(records.map(|record| (family(record.kind), record)));

        let print = |state: &C::State| print_state::<C>(state).map(|print| print.hash);
        let mut known = StableMap::from_iter(print(initial).map(|hash| (hash, 0)));
        let mut queue = VecDeque::from([(0, 1, initial.clone())]);
        let (mut states, mut budget) = (vec![Vec::new()], BUDGET);
        while let Some((from, length, state)) = queue.pop_front() {
            for kind in C::offered(&state).take(budget) {
                budget -= 1;
                let step = guard(|| {
                    let mut draw = scripted(&view.trace, Fit::Nearest, false);
                    let like = latest.get(&family(kind)).copied();
                    let (command, record) = model.invent(&state, kind, like, &mut draw)?;
                    let mut next = state.clone();
                    command.next_state(&mut next);
                    Some((record, next))
                });
                let Ok(Some((record, next))) = step else {
                    continue;
                };
                let ends = family(kind) == goal || C::offered(&next) == place;
                let new = states.len();
                let to = print(&next).map_or(new, |hash| *known.entry(hash).or_insert(new));
                if to == new {
                    states.push(Vec::new());
                    queue.extend((length + 1 < view.len()).then_some((to, length + 1, next)));
                }
                states[from].push(Move { record, to, ends });
            }
        }
        Self(states)
    }

    /// For each state, the fewest moves that end a walk from it.
    fn distances(&self) -> Vec<Option<usize>> {
        let mut sources = vec![Vec::new(); self.0.len()];
        let mut queue = VecDeque::new();
        for (from, moves) in self.0.iter().enumerate() {
            moves.iter().for_each(|step| sources[step.to].push(from));
            queue.extend(moves.iter().any(|step| step.ends).then_some((from, 1)));
        }
        let mut distances = vec![None; self.0.len()];
        while let Some((state, distance)) = queue.pop_front() {
            if distances[state].is_none() {
                distances[state] = Some(distance);
                queue.extend(sources[state].iter().map(|&from| (from, distance + 1)));
            }
        }
        distances
    }

    /// The `most` shortest walks of up to `longest` moves, shortest first.
    pub fn walks(&self, longest: usize, most: usize) -> Vec<Vec<Record>> {
        let distances = self.distances();
        // Each beginning of a walk: the beginning before it, and its last move.
        let mut tree: Vec<(Option<usize>, &Move)> = Vec::new();
        // By the length of the whole walk and then by what is left of it, so that
        // a walk is finished before its equals are begun.
        let mut queue = BinaryHeap::from([Reverse((1, 1, None, 0))]);
        let mut walks = Vec::new();
        while let Some(Reverse((whole, left, node, state))) = queue.pop() {
            if left == 0 {
                let back = std::iter::successors(node, |&node: &usize| tree[node].0);
                let mut walk = Vec::from_iter(back.map(|node| tree[node].1.record.clone()));
                walk.reverse();
                walks.push(walk);
                if walks.len() == most {
                    break;
                }
                continue;
            }
            let length = whole - left + 1;
            for step in &self.0[state] {
                let rests = step.ends.then_some(0).into_iter().chain(distances[step.to]);
                for rest in rests.filter(|rest| length + rest <= longest) {
                    queue.push(Reverse((length + rest, rest, Some(tree.len()), step.to)));
                    tree.push((node, step));
                }
            }
        }
        walks
    }
}
