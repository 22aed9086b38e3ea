//! Checks invariants between processes on every execution of a joint machine.
//!
//! An interleaving is not enough: `b` after `a` in it may be concurrent with `a`. So a
//! *mark* starts at each `a`, and spreads by messages to all that `a` happens before.

use std::collections::BTreeMap;

use super::joint::{Effect, Joint, Wiring};
use crate::Order;
use crate::log::TypeId;
use crate::machine::Machine;

/// An event type, by its process and its number there.
pub(super) type Type = (usize, TypeId);
pub(super) type Claim = (Type, Order, Type);

/// Whether each process is marked, and for each channel its length and its marked messages.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Marks(u64, Vec<(u8, u16)>);

pub(super) struct Verifier<'a> {
    wiring: &'a Wiring,
    joint: &'a Joint,
    /// What has been worked out for a type, for all of its events or just the latest.
    marked: BTreeMap<(Type, bool), Machine>,
    races: Option<rustc_hash::FxHashSet<(Type, Type)>>,
    pub effort: usize,
}

impl<'a> Verifier<'a> {
    pub fn new(wiring: &'a Wiring, joint: &'a Joint) -> Self {
        Self {
            wiring,
            joint,
            marked: BTreeMap::new(),
            races: None,
            effort: 0,
        }
    }

    pub fn holds(&mut self, (a, order, b): Claim) -> bool {
        let moves = &self.joint.moves;
        // In a marked machine, an edge's kind is its move, doubled, plus 1 if it is marked.
        let is = |kind: TypeId, wanted: Type| {
            let step = moves[kind as usize / 2];
            (step.process, step.kind) == wanted
        };
        let has = |machine: &Machine, mark| {
            machine
                .edges
                .iter()
                .any(|it| it.kind % 2 == mark && is(it.kind, b))
        };
        match order {
            Order::AlwaysPrecedes => !has(self.marked(a, false), 0),
            Order::NeverFollowedBy => !has(self.marked(a, false), 1),
            Order::AlwaysConcurrent => {
                self.holds((a, Order::NeverFollowedBy, b))
                    && self.holds((b, Order::NeverFollowedBy, a))
            }
            Order::NeverConcurrent => !self.races().contains(&(a, b)),
            Order::AlwaysFollowedBy => {
                let machine = self.marked(a, true);
                let mut pending = Vec::from_iter(machine.edges.iter().filter(|it| is(it.kind, a)));
                let mut is_owing = vec![false; machine.endings.len()];
                while let Some(edge) = pending.pop() {
                    let pays = edge.kind % 2 == 1 && is(edge.kind, b);
                    if !pays && !std::mem::replace(&mut is_owing[edge.to], true) {
                        pending.extend(&machine.edges[machine.exits(edge.to)]);
                    }
                }
                !(0..is_owing.len()).any(|vertex| is_owing[vertex] && machine.is_final(vertex))
            }
        }
    }

    /// Two events are concurrent if either can come first.
    fn races(&mut self) -> &rustc_hash::FxHashSet<(Type, Type)> {
        let Joint { machine, moves } = self.joint;
        self.races.get_or_insert_with(|| {
            let of = |kind: TypeId| (moves[kind as usize].process, moves[kind as usize].kind);
            let pairs = machine.edges.iter().flat_map(|first| {
                let seconds = machine.edges[machine.exits(first.to)].iter();
                let seconds =
                    seconds.filter(|it| machine.steps(first.from, it.kind).next().is_some());
                seconds.map(|second| (of(first.kind), of(second.kind)))
            });
            pairs.collect()
        })
    }

    fn marked(&mut self, source: Type, only_latest: bool) -> &Machine {
        let (wiring, Joint { machine, moves }) = (self.wiring, self.joint);
        // Claims come sorted by source, so older machines would only take memory.
        self.marked.retain(|key, _| key.0 == source);
        let marked = self.marked.entry((source, only_latest)).or_insert_with(|| {
            let next = |(vertex, marks): &(usize, Marks)| {
                let edges = machine.edges[machine.exits(*vertex)].iter().map(|edge| {
                    let (step, Marks(mut processes, mut queues)) =
                        (moves[edge.kind as usize], marks.clone());
                    if (step.process, step.kind) == source {
                        if only_latest {
                            processes = 0;
                            queues.iter_mut().for_each(|queue| queue.1 = 0);
                        }
                        processes |= 1 << step.process;
                    }
                    match wiring.effects[step.process][step.kind as usize] {
                        Effect::Local => {}
                        Effect::Send(channel, _) => {
                            let (length, marked) = queues[channel];
                            queues[channel] = (
                                length + 1,
                                marked | ((processes >> step.process & 1) as u16) << length,
                            );
                        }
                        Effect::Receive(channel, _) => {
                            let (length, marked) = queues[channel];
                            processes |= u64::from(marked & 1) << step.process;
                            queues[channel] = (length - 1, marked >> 1);
                        }
                    }
                    let kind = 2 * edge.kind + (processes >> step.process & 1) as TypeId;
                    (kind, (edge.to, Marks(processes, queues)))
                });
                edges.collect()
            };
            let start = (0, Marks(0, vec![(0, 0); wiring.channels.len()]));
            let marked = Machine::explore(start, next, |node| machine.is_final(node.0));
            self.effort += 4 * marked.edges.len();
            marked
        });
        self.effort += marked.edges.len() / 16;
        marked
    }
}
