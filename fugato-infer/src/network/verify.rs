//! Checks invariants between processes on every execution of a joint machine.
//!
//! An interleaving is not enough: `b` after `a` in it may be concurrent with `a`. So a
//! *mark* starts at each `a`, and spreads by messages to all that `a` happens before.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::joint::{Effect, Joint, Wiring};
use crate::log::Symbol;
use crate::machine::{Edge, Machine};
use crate::temporal::Order;

/// An event type, by its process and its symbol there.
pub(super) type ProcessEvent = (usize, Symbol);
/// A temporal invariant between the event types of two processes.
pub(super) type Claim = (ProcessEvent, Order, ProcessEvent);

#[derive(Clone, PartialEq, Eq, Hash)]
struct Marks {
    /// A bit for each process that is marked.
    processes: u64,
    /// For each channel, its length and a bit for each marked message, oldest lowest.
    queues: Vec<(u8, u16)>,
}

pub(super) struct Verifier<'a> {
    wiring: &'a Wiring,
    joint: &'a Joint,
    /// For a type, the types that can occur with its mark (`true`), and without. In this
    /// cache and the next two, an inner `None` means that the budget ran out.
    occurrences: BTreeMap<ProcessEvent, Option<FxHashSet<(ProcessEvent, bool)>>>,
    /// With marks from a type's latest event only. Claims come sorted by source, so older
    /// machines would only take memory.
    latest: Option<(ProcessEvent, Option<Machine>)>,
    races: Option<Option<FxHashSet<(ProcessEvent, ProcessEvent)>>>,
    pub cost: usize,
    budget: usize,
}

impl<'a> Verifier<'a> {
    pub fn new(wiring: &'a Wiring, joint: &'a Joint, budget: usize) -> Self {
        Self {
            wiring,
            joint,
            occurrences: BTreeMap::new(),
            latest: None,
            races: None,
            cost: 0,
            budget,
        }
    }

    /// `None` if it takes too much time or memory to tell.
    pub fn holds(&mut self, (a, order, b): Claim) -> Option<bool> {
        Some(match order {
            Order::AlwaysPrecedes => !self.occurrences(a)?.contains(&(b, false)),
            Order::NeverFollowedBy => !self.occurrences(a)?.contains(&(b, true)),
            Order::AlwaysConcurrent => {
                self.holds((a, Order::NeverFollowedBy, b))?
                    && self.holds((b, Order::NeverFollowedBy, a))?
            }
            Order::NeverConcurrent => !self.races()?.contains(&(a, b)),
            Order::AlwaysFollowedBy => self.is_always_followed(a, b)?,
        })
    }

    /// In a marked machine, an edge's symbol is its move, doubled, plus 1 if it is marked.
    fn occurrence(&self, symbol: Symbol) -> (ProcessEvent, bool) {
        let step = self.joint.moves[symbol as usize / 2];
        (step.event(), symbol % 2 == 1)
    }

    fn occurrences(&mut self, source: ProcessEvent) -> Option<&FxHashSet<(ProcessEvent, bool)>> {
        if !self.occurrences.contains_key(&source) {
            let marked = self.marked(source, false);
            let occurrence = |edge: &Edge| self.occurrence(edge.symbol);
            let seen = marked.map(|it| it.edges.iter().map(occurrence).collect());
            self.occurrences.insert(source, seen);
        }
        self.occurrences[&source].as_ref()
    }

    fn is_always_followed(&mut self, a: ProcessEvent, b: ProcessEvent) -> Option<bool> {
        if !matches!(self.latest, Some((source, _)) if source == a) {
            self.latest = Some((a, self.marked(a, true)));
        }
        let machine = match &self.latest {
            Some((_, Some(machine))) if self.cost < self.budget => machine,
            _ => return None,
        };
        self.cost += machine.edges.len() / 16;
        let is_source = |edge: &&Edge| self.occurrence(edge.symbol).0 == a;
        let mut pending = Vec::from_iter(machine.edges.iter().filter(is_source));
        // The vertices that can be reached after an `a` with no marked `b` since.
        let mut is_waiting = vec![false; machine.endings.len()];
        while let Some(edge) = pending.pop() {
            if self.occurrence(edge.symbol) != (b, true) && !is_waiting[edge.to] {
                is_waiting[edge.to] = true;
                pending.extend(&machine.edges[machine.exits(edge.to)]);
            }
        }
        Some(!(0..is_waiting.len()).any(|vertex| is_waiting[vertex] && machine.is_final(vertex)))
    }

    /// Two events are concurrent if either can come first.
    fn races(&mut self) -> Option<&FxHashSet<(ProcessEvent, ProcessEvent)>> {
        let Joint { machine, moves } = self.joint;
        let races = self.races.get_or_insert_with(|| {
            let work = machine.edges.iter().map(|it| machine.exits(it.to).len());
            if work.sum::<usize>() >= self.budget {
                return None;
            }
            let of = |symbol: Symbol| moves[symbol as usize].event();
            let pairs = machine.edges.iter().flat_map(|first| {
                let seconds = machine.edges[machine.exits(first.to)].iter();
                let seconds =
                    seconds.filter(|it| machine.steps(first.from, it.symbol).next().is_some());
                seconds.map(|second| (of(first.symbol), of(second.symbol)))
            });
            Some(pairs.collect())
        });
        races.as_ref()
    }

    /// The product of the joint machine with the marks that start at `source`.
    fn marked(&mut self, source: ProcessEvent, only_latest: bool) -> Option<Machine> {
        if self.cost >= self.budget {
            return None;
        }
        let (wiring, Joint { machine, moves }) = (self.wiring, self.joint);
        let next = |(vertex, marks): &(usize, Marks)| {
            let edges = machine.edges[machine.exits(*vertex)].iter().map(|edge| {
                let step = moves[edge.symbol as usize];
                let (mut processes, mut queues) = (marks.processes, marks.queues.clone());
                if step.event() == source {
                    if only_latest {
                        processes = 0;
                        queues.iter_mut().for_each(|(_, marked)| *marked = 0);
                    }
                    processes |= 1 << step.process;
                }
                match wiring.effects[step.process][step.symbol as usize] {
                    Effect::Local => {}
                    Effect::Send(channel, _) => {
                        let (length, marked) = queues[channel];
                        let bit = (processes >> step.process & 1) as u16;
                        queues[channel] = (length + 1, marked | bit << length);
                    }
                    Effect::Receive(channel, _) => {
                        let (length, marked) = queues[channel];
                        processes |= u64::from(marked & 1) << step.process;
                        queues[channel] = (length - 1, marked >> 1);
                    }
                }
                let symbol = 2 * edge.symbol + (processes >> step.process & 1) as Symbol;
                (symbol, (edge.to, Marks { processes, queues }))
            });
            edges.collect()
        };
        let start = Marks {
            processes: 0,
            queues: vec![(0, 0); wiring.channels.len()],
        };
        let is_final = |(vertex, _): &(usize, Marks)| machine.is_final(*vertex);
        let marked = Machine::explore_within(4 * wiring.max_states(), (0, start), next, is_final);
        self.cost += (marked.as_ref()).map_or(self.budget / 4, |it| 4 * it.edges.len());
        marked
    }
}
