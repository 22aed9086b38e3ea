//! Checks invariants between processes on every execution of a joint machine.
//!
//! An interleaving is not enough: `b` after `a` in it may be concurrent with `a`. So a
//! *mark* starts at each `a`, and spreads by messages to all that `a` happens before.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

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
    /// For a type, the types that can occur with its mark (`true`), and without.
    sightings: BTreeMap<Type, Option<FxHashSet<(Type, bool)>>>,
    /// With marks from a type's latest event only. Claims come sorted by source, so older
    /// machines would only take memory.
    latest: Option<(Type, Option<Machine>)>,
    races: Option<Option<FxHashSet<(Type, Type)>>>,
    pub effort: usize,
    budget: usize,
}

impl<'a> Verifier<'a> {
    pub fn new(wiring: &'a Wiring, joint: &'a Joint, budget: usize) -> Self {
        Self {
            wiring,
            joint,
            sightings: BTreeMap::new(),
            latest: None,
            races: None,
            effort: 0,
            budget,
        }
    }

    /// `None` if it takes too much time or memory to tell.
    pub fn holds(&mut self, (a, order, b): Claim) -> Option<bool> {
        Some(match order {
            Order::AlwaysPrecedes => !self.sightings(a)?.contains(&(b, false)),
            Order::NeverFollowedBy => !self.sightings(a)?.contains(&(b, true)),
            Order::AlwaysConcurrent => {
                self.holds((a, Order::NeverFollowedBy, b))?
                    && self.holds((b, Order::NeverFollowedBy, a))?
            }
            Order::NeverConcurrent => !self.races()?.contains(&(a, b)),
            Order::AlwaysFollowedBy => self.is_always_followed(a, b)?,
        })
    }

    /// In a marked machine, an edge's kind is its move, doubled, plus 1 if it is marked.
    fn sighting(&self, kind: TypeId) -> (Type, bool) {
        let step = self.joint.moves[kind as usize / 2];
        ((step.process, step.kind), kind % 2 == 1)
    }

    fn sightings(&mut self, source: Type) -> Option<&FxHashSet<(Type, bool)>> {
        if !self.sightings.contains_key(&source) {
            let marked = self.marked(source, false);
            let seen = marked.map(|it| it.edges.iter().map(|it| self.sighting(it.kind)).collect());
            self.sightings.insert(source, seen);
        }
        self.sightings[&source].as_ref()
    }

    fn is_always_followed(&mut self, a: Type, b: Type) -> Option<bool> {
        if self.latest.as_ref().is_none_or(|it| it.0 != a) {
            self.latest = Some((a, self.marked(a, true)));
        }
        let machine = self.latest.as_ref()?.1.as_ref()?;
        (self.effort < self.budget).then_some(())?;
        self.effort += machine.edges.len() / 16;
        let sources = machine
            .edges
            .iter()
            .filter(|it| self.sighting(it.kind).0 == a);
        let mut pending = Vec::from_iter(sources);
        let mut is_owing = vec![false; machine.endings.len()];
        while let Some(edge) = pending.pop() {
            let pays = self.sighting(edge.kind) == (b, true);
            if !pays && !std::mem::replace(&mut is_owing[edge.to], true) {
                pending.extend(&machine.edges[machine.exits(edge.to)]);
            }
        }
        Some(!(0..is_owing.len()).any(|vertex| is_owing[vertex] && machine.is_final(vertex)))
    }

    /// Two events are concurrent if either can come first.
    fn races(&mut self) -> Option<&FxHashSet<(Type, Type)>> {
        let Joint { machine, moves } = self.joint;
        let races = self.races.get_or_insert_with(|| {
            let work = machine.edges.iter().map(|it| machine.exits(it.to).len());
            (work.sum::<usize>() < self.budget).then_some(())?;
            let of = |kind: TypeId| (moves[kind as usize].process, moves[kind as usize].kind);
            let pairs = machine.edges.iter().flat_map(|first| {
                let seconds = machine.edges[machine.exits(first.to)].iter();
                let seconds =
                    seconds.filter(|it| machine.steps(first.from, it.kind).next().is_some());
                seconds.map(|second| (of(first.kind), of(second.kind)))
            });
            Some(pairs.collect())
        });
        races.as_ref()
    }

    fn marked(&mut self, source: Type, only_latest: bool) -> Option<Machine> {
        (self.effort < self.budget).then_some(())?;
        let (wiring, Joint { machine, moves }) = (self.wiring, self.joint);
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
        let (room, start) = (
            4 * wiring.room(),
            Marks(0, vec![(0, 0); wiring.channels.len()]),
        );
        let marked = Machine::explore_within(room, (0, start), next, |it| machine.is_final(it.0));
        self.effort += marked
            .as_ref()
            .map_or(self.budget / 4, |it| 4 * it.edges.len());
        marked
    }
}
