//! The states of a `ROUTED` model near its start, and the walks among them.
//!
//! Walks are far more numerous than states, so the model is asked once for each
//! state, and the walks are counted out on the resulting map.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::replay::{Replayer, print_state};
use super::view::{View, sort_by_number};
use crate::Model;
use crate::draw::Fit;
use crate::hash::{StableMap, StableSet};
use crate::record::Record;
use crate::unwind::guard;

/// The most kinds that mapping tries, over all states.
const BUDGET: usize = 20_000;

pub(super) struct Atlas {
    /// The moves out of each state. The first is the initial state.
    states: Vec<Vec<Move>>,
    /// Whether the budget lasted.
    pub complete: bool,
}

struct Move {
    record: Record,
    to: usize,
    /// Whether a walk that stops here ends like the one that failed.
    ends: bool,
}

/// Walks that share their beginnings. Each is a shorter one, and then a move.
#[derive(Default)]
struct Trails<'a>(Vec<(Trail, &'a Move)>);

/// An index in [`Trails`], or the empty walk.
type Trail = Option<usize>;

/// The length of a walk, the state that it reaches, and the walk.
type Reach = (usize, usize, Trail);

impl<'a> Trails<'a> {
    fn extend(&mut self, trail: Trail, step: &'a Move) -> Trail {
        self.0.push((trail, step));
        Some(self.0.len() - 1)
    }

    fn records(&self, trail: Trail) -> Vec<Record> {
        let back = std::iter::successors(trail, |&index| self.0[index].0);
        let mut records = Vec::from_iter(back.map(|index| self.0[index].1.record.clone()));
        records.reverse();
        records
    }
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
        // Each state comes with the records that made its `Var`s.
        let mut queue = VecDeque::from([(0, 1, initial.clone(), vec![view.record(0).clone()])]);
        let (mut states, mut budget) = (vec![Vec::new()], BUDGET);
        while let Some((from, length, state, makers)) = queue.pop_front() {
            for kind in C::offered(&state).take(budget) {
                budget -= 1;
                let step = guard(|| {
                    let mut draw = model.scripted(&view.trace, Fit::Nearest, false);
                    makers
                        .iter()
                        .for_each(|record| draw.script().reserve_vars(record));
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
                    if length + 1 < view.len() {
                        let mut makers = makers.clone();
                        makers.extend(record.vars().next().map(|_| record.clone()));
                        queue.push_back((to, length + 1, next, makers));
                    }
                }
                states[from].push(Move { record, to, ends });
            }
        }
        Self {
            states,
            complete: budget > 0,
        }
    }

    /// For each state, the fewest moves from it that end with one that is `last`.
    fn distances(&self, last: impl Fn(&Move) -> bool) -> Vec<Option<usize>> {
        let mut sources = vec![Vec::new(); self.states.len()];
        let mut queue = VecDeque::new();
        for (from, moves) in self.states.iter().enumerate() {
            moves.iter().for_each(|step| sources[step.to].push(from));
            queue.extend(moves.iter().any(&last).then_some((from, 1)));
        }
        let mut distances = vec![None; self.states.len()];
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
        let distances = self.distances(|step| step.ends);
        // By the length of the whole walk and then by what is left of it, so that
        // a walk is finished before its equals are begun.
        let mut queue = BinaryHeap::from([Reverse((1, 1, None, 0))]);
        let (mut trails, mut walks) = (Trails::default(), Vec::new());
        while let Some(Reverse((whole, left, trail, state))) =
            queue.pop().filter(|_| walks.len() < most)
        {
            if left == 0 {
                walks.push(trails.records(trail));
                continue;
            }
            let length = whole - left + 1;
            for step in &self.states[state] {
                let rests = step.ends.then_some(0).into_iter().chain(distances[step.to]);
                for rest in rests.filter(|rest| length + rest <= longest) {
                    queue.push(Reverse((
                        length + rest,
                        rest,
                        trails.extend(trail, step),
                        step.to,
                    )));
                }
            }
        }
        walks
    }

    /// For any one or two of the commands before the last of `kinds`, in either
    /// order, the shortest walk through them to the last. Only those shorter than
    /// `kinds`, and shortest first.
    ///
    /// Joining shortest routes would not do: a longer first leg can satisfy a guard
    /// that shortens the second.
    pub fn through_few(&self, kinds: &[usize]) -> Vec<Vec<Record>> {
        let Some((&last, body)) = kinds.split_last() else {
            return Vec::new();
        };
        let distances = self.distances(|step| step.record.kind == last);
        let mut trails = Trails::default();
        let start = self.spread(vec![(0, 0, None)], &mut trails);
        let mut walks = Vec::new();
        for (place, &first) in body.iter().enumerate() {
            if body[..place].contains(&first) {
                continue;
            }
            let after_first = self.cross(&start, first, &mut trails);
            let onward = self.spread(after_first.clone(), &mut trails);
            for (other, &second) in body.iter().enumerate() {
                let ends = match other == place {
                    true => after_first.clone(),
                    false => self.cross(&onward, second, &mut trails),
                };
                let whole = |(length, state, trail): Reach| {
                    Some((length + distances[state]?, state, trail))
                };
                let best = ends.into_iter().filter_map(whole).min();
                if let Some((_, mut state, mut trail)) = best.filter(|best| best.0 < kinds.len()) {
                    for left in (0..distances[state].unwrap_or(0)).rev() {
                        let nearer = |step: &&Move| match left {
                            0 => step.record.kind == last,
                            _ => distances[step.to] == Some(left),
                        };
                        if let Some(step) = self.states[state].iter().find(nearer) {
                            (state, trail) = (step.to, trails.extend(trail, step));
                        }
                    }
                    walks.push(trails.records(trail));
                }
            }
        }
        // Many pairs lie on one walk.
        let mut seen = StableSet::default();
        walks.retain(|walk| seen.insert(Vec::from_iter(walk.iter().map(|record| record.kind))));
        sort_by_number(&mut walks, |walk| walk.len() as i128);
        walks
    }

    /// The shortest walk to each state that goes on from one of `starts`.
    fn spread<'a>(&'a self, starts: Vec<Reach>, trails: &mut Trails<'a>) -> Vec<Reach> {
        let mut queue = BinaryHeap::from_iter(starts.into_iter().map(Reverse));
        let (mut seen, mut reached) = (vec![false; self.states.len()], Vec::new());
        while let Some(Reverse((length, state, trail))) = queue.pop() {
            if !std::mem::replace(&mut seen[state], true) {
                reached.push((length, state, trail));
                for step in self.states[state].iter().filter(|step| !seen[step.to]) {
                    queue.push(Reverse((length + 1, step.to, trails.extend(trail, step))));
                }
            }
        }
        reached
    }

    /// Those of `walks` that can go on by `kind`, with that move added.
    fn cross<'a>(&'a self, walks: &[Reach], kind: usize, trails: &mut Trails<'a>) -> Vec<Reach> {
        let cross = |&(length, state, trail): &Reach| {
            let step = self.states[state]
                .iter()
                .find(|step| step.record.kind == kind)?;
            Some((length + 1, step.to, trails.extend(trail, step)))
        };
        walks.iter().filter_map(cross).collect()
    }
}
