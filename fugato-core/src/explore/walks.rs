//! The walks of a `ROUTED` model that are shorter than a failing one.
//!
//! Walks are far more numerous than states, so the model is asked once for each state near its
//! start, and the walks are enumerated on the resulting graph.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::ops::Range;

use super::router::invent;
use super::state_graph::{Edge, Node, StateGraph, Strategy};
use crate::choice::Record;
use crate::draw::Repair;
use crate::hash::{StableMap, StableSet};
use crate::model::Model;
use crate::replay::{Replayer, sort_by_number};
use crate::unwind::guard;

/// The most kinds that the search tries, over all states.
const BUDGET: usize = 20_000;

pub(crate) struct Walks {
    graph: StateGraph,
    /// For each node, whether it offers the same kinds as the end of the failing walk.
    is_final_place: Vec<bool>,
    /// The kinds with the name of the failing walk's last command.
    final_kinds: StableSet<usize>,
}

/// Commands of one name take the same arguments. The unnamed share nothing.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Family<'a> {
    Named(&'a str),
    Unnamed(usize),
}

fn family<C: Model>(initial: &C::State, kind: usize) -> Family<'_> {
    match C::name(initial, kind) {
        "" => Family::Unnamed(kind),
        name => Family::Named(name),
    }
}

struct BreadthFirst<'a, C: Model> {
    replayer: &'a Replayer<C>,
    /// The latest record of each family in the failing walk.
    latest: StableMap<Family<'a>, &'a Record>,
    final_place: Range<usize>,
    is_final_place: Vec<bool>,
}

impl<C: Model> Strategy<C> for BreadthFirst<'_, C> {
    fn moves(
        &mut self,
        state: &C::State,
        _: usize,
        way: &[&Record],
        budget: &mut usize,
    ) -> Vec<(C, Record)> {
        let replayer = self.replayer;
        let earlier = [&replayer.recording.records[0]]
            .into_iter()
            .chain(way.iter().copied());
        let makers = Vec::from_iter(earlier.filter(|record| record.vars().next().is_some()));
        let kinds = C::offered(state).take(*budget);
        *budget -= kinds.len();
        let make = |kind| {
            let mut draw = replayer.draw(Repair::Nearest, false, makers.iter().copied());
            let like = self.latest.get(&family::<C>(replayer.initial(), kind));
            guard(|| invent(replayer, state, kind, like.copied(), &mut draw)).ok()?
        };
        kinds.filter_map(make).collect()
    }

    fn priority(&mut self, state: &C::State, node: &Node) -> Option<(usize, usize)> {
        self.is_final_place
            .push(C::offered(state) == self.final_place);
        (node.cost + 1 < self.replayer.recording.len()).then_some((node.cost, 0))
    }
}

/// Walks that share their beginnings. Each is a shorter one, and then an edge.
#[derive(Default)]
struct PathTree<'a>(Vec<(Path, &'a Edge)>);

/// An index in a [`PathTree`], or the empty walk.
type Path = Option<usize>;

/// A walk, with where it leads. Sorts shortest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Arrival {
    length: usize,
    node: usize,
    path: Path,
}

impl<'a> PathTree<'a> {
    fn extend(&mut self, from: Arrival, edge: &'a Edge) -> Arrival {
        self.0.push((from.path, edge));
        Arrival {
            length: from.length + 1,
            node: edge.to,
            path: Some(self.0.len() - 1),
        }
    }

    fn records(&self, path: Path) -> Vec<Record> {
        let back = std::iter::successors(path, |&index| self.0[index].0);
        let mut records = Vec::from_iter(back.map(|index| self.0[index].1.record.clone()));
        records.reverse();
        records
    }
}

const START: Arrival = Arrival {
    length: 0,
    node: 0,
    path: None,
};

impl Walks {
    pub(super) fn new<C: Model>(replayer: &Replayer<C>) -> Self {
        let (initial, records) = (replayer.initial(), replayer.recording.commands());
        let family = |kind| family::<C>(initial, kind);
        let mut strategy = BreadthFirst {
            replayer,
            latest: records.iter().map(|it| (family(it.kind), it)).collect(),
            final_place: C::offered(&replayer.state_after(records.len())),
            is_final_place: Vec::new(),
        };
        let graph = StateGraph::search(vec![initial.clone()], BUDGET, &mut strategy);
        let last = records.last().map(|record| family(record.kind));
        let edges = graph.nodes.iter().flat_map(|node| &node.edges);
        let kinds = edges.map(|edge| edge.record.kind);
        Self {
            final_kinds: kinds.filter(|&kind| Some(family(kind)) == last).collect(),
            is_final_place: strategy.is_final_place,
            graph,
        }
    }

    /// Whether the graph has every state that a shorter walk can reach.
    pub fn is_complete(&self) -> bool {
        self.graph.is_complete
    }

    fn edges(&self, node: usize) -> &[Edge] {
        &self.graph.nodes[node].edges
    }

    /// Whether a walk that stops after this edge ends like the one that failed.
    fn ends_alike(&self, edge: &Edge) -> bool {
        self.is_final_place[edge.to] || self.final_kinds.contains(&edge.record.kind)
    }

    /// For each node, the length of the shortest walk from it whose last edge `is_last`.
    fn distances(&self, is_last: impl Fn(&Edge) -> bool) -> Vec<Option<usize>> {
        let mut sources = vec![Vec::new(); self.graph.nodes.len()];
        let mut queue = VecDeque::new();
        for (from, node) in self.graph.nodes.iter().enumerate() {
            node.edges
                .iter()
                .for_each(|edge| sources[edge.to].push(from));
            queue.extend(node.edges.iter().any(&is_last).then_some((from, 1)));
        }
        let mut distances = vec![None; sources.len()];
        while let Some((node, distance)) = queue.pop_front() {
            if distances[node].is_none() {
                distances[node] = Some(distance);
                queue.extend(sources[node].iter().map(|&from| (from, distance + 1)));
            }
        }
        distances
    }

    /// The `most` shortest walks of up to `longest` commands that end alike, shortest first.
    pub fn shortest(&self, longest: usize, most: usize) -> Vec<Vec<Record>> {
        let distances = self.distances(|edge| self.ends_alike(edge));
        // By the length of the whole walk and then by what is left of it, so that
        // a walk is finished before its equals are begun.
        let mut queue = BinaryHeap::from([Reverse((1, 1, START.path, START))]);
        let (mut paths, mut walks) = (PathTree::default(), Vec::new());
        while walks.len() < most
            && let Some(Reverse((_, left, _, here))) = queue.pop()
        {
            if left == 0 {
                walks.push(paths.records(here.path));
                continue;
            }
            for edge in self.edges(here.node) {
                let stop = self.ends_alike(edge).then_some(0);
                for left in stop.into_iter().chain(distances[edge.to]) {
                    if here.length + 1 + left <= longest {
                        let next = paths.extend(here, edge);
                        queue.push(Reverse((next.length + left, left, next.path, next)));
                    }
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
        let distances = self.distances(|edge| edge.record.kind == last);
        let (mut paths, mut walks) = (PathTree::default(), Vec::new());
        let from_start = self.shortest_from(vec![START], &mut paths);
        for (place, &first) in body.iter().enumerate() {
            if body[..place].contains(&first) {
                continue;
            }
            let after_first = self.followed_by(&from_start, first, &mut paths);
            let onward = self.shortest_from(after_first.clone(), &mut paths);
            for (other, &second) in body.iter().enumerate() {
                let arrivals = match other == place {
                    true => after_first.clone(),
                    false => self.followed_by(&onward, second, &mut paths),
                };
                let totals = arrivals.into_iter().filter_map(|arrival| {
                    Some((
                        arrival.length + distances[arrival.node]?,
                        arrival.node,
                        arrival,
                    ))
                });
                if let Some((total, _, mut here)) = totals.min()
                    && total < kinds.len()
                {
                    for left in (0..total - here.length).rev() {
                        let is_nearer = |edge: &&Edge| match left {
                            0 => edge.record.kind == last,
                            _ => distances[edge.to] == Some(left),
                        };
                        if let Some(edge) = self.edges(here.node).iter().find(is_nearer) {
                            here = paths.extend(here, edge);
                        }
                    }
                    walks.push(paths.records(here.path));
                }
            }
        }
        // Many pairs lie on one walk.
        let mut seen = StableSet::default();
        walks.retain(|walk| seen.insert(Vec::from_iter(walk.iter().map(|record| record.kind))));
        sort_by_number(&mut walks, |walk| walk.len() as i128);
        walks
    }

    /// The shortest walk to each node that goes on from one of `starts`.
    fn shortest_from<'a>(&'a self, starts: Vec<Arrival>, paths: &mut PathTree<'a>) -> Vec<Arrival> {
        let mut queue = BinaryHeap::from_iter(starts.into_iter().map(Reverse));
        let (mut seen, mut arrivals) = (vec![false; self.graph.nodes.len()], Vec::new());
        while let Some(Reverse(here)) = queue.pop() {
            if !std::mem::replace(&mut seen[here.node], true) {
                arrivals.push(here);
                let new = self.edges(here.node).iter().filter(|edge| !seen[edge.to]);
                queue.extend(new.map(|edge| Reverse(paths.extend(here, edge))));
            }
        }
        arrivals
    }

    /// Those of `walks` that can go on by `kind`, with that command added.
    fn followed_by<'a>(
        &'a self,
        walks: &[Arrival],
        kind: usize,
        paths: &mut PathTree<'a>,
    ) -> Vec<Arrival> {
        let follow = |&here: &Arrival| {
            let mut edges = self.edges(here.node).iter();
            Some(paths.extend(here, edges.find(|edge| edge.record.kind == kind)?))
        };
        walks.iter().filter_map(follow).collect()
    }
}
