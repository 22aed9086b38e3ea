//! The machines of all processes running together, with channels of bounded depth.

use crate::clocks::{Channel, Transfer};
use crate::log::TypeId;
use crate::machine::{Machine, Sample};

/// The deepest channel. Marks on messages are bits of a `u16`.
pub(super) const MAX_DEPTH: usize = 16;
/// Deeper channels mostly add states that show nothing new.
const USUAL_DEPTH: usize = 4;
/// The most joint states.
const MAX_STATES: usize = 300_000;
/// States with more processes and places in channels than this count as several.
const USUAL_WIDTH: usize = 128;

/// What an event type does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    Local,
    /// With the channel, and a number for the message.
    Send(usize, u32),
    Receive(usize, u32),
}

/// The processes' event types, and how they use the channels.
#[derive(Clone)]
pub(super) struct Wiring {
    pub channels: Vec<Channel>,
    pub depth: usize,
    /// By process and type.
    pub effects: Vec<Vec<Effect>>,
}

/// An edge of one process's machine. These are the kinds of a joint machine.
#[derive(Clone, Copy)]
pub(super) struct Move {
    pub process: usize,
    pub edge: usize,
    pub kind: TypeId,
}

pub(super) struct Joint {
    /// Only the states from which every process can come to an end.
    pub machine: Machine,
    pub moves: Vec<Move>,
}

impl Joint {
    fn takes_every_move(&self) -> bool {
        let taken = fixedbitset::FixedBitSet::from_iter(
            self.machine.edges.iter().map(|it| it.kind as usize),
        );
        taken.count_ones(..) == self.moves.len()
    }
}

/// Why there is no joint machine.
#[derive(Clone, Copy)]
pub(super) enum Obstacle {
    TooManyStates,
    NoEnd,
}

impl Obstacle {
    pub fn describe(self, depth: usize) -> String {
        match self {
            Self::TooManyStates => {
                format!("with channels of depth {depth} there are too many joint states")
            }
            Self::NoEnd => format!("with channels of depth {depth} no execution comes to an end"),
        }
    }
}

impl Wiring {
    pub fn new<'a>(
        channels: &[Channel],
        types: impl Iterator<Item = &'a [String]>,
        depth: usize,
    ) -> Result<Self, String> {
        let mut messages = indexmap::IndexSet::new();
        let mut effect = |event: &'a String| {
            let Some(Transfer {
                is_send,
                channel,
                message,
            }) = Transfer::of(event)
            else {
                return Ok(Effect::Local);
            };
            let found = channels.iter().position(|it| it.name == channel);
            let channel = found.ok_or_else(|| format!("the channel of {event} is not declared"))?;
            let message = messages.insert_full(message).0 as u32 + 1;
            Ok(if is_send {
                Effect::Send
            } else {
                Effect::Receive
            }(channel, message))
        };
        let effects = types.map(|own| own.iter().map(&mut effect).collect());
        Ok(Self {
            effects: effects.collect::<Result<_, String>>()?,
            channels: channels.to_vec(),
            depth,
        })
    }

    /// Sets the depth by what some traces, and the machines that accept them, need.
    pub fn choose_depth(&mut self, samples: &[Sample], machines: &[Machine]) {
        self.depth = 2;
        for index in 0..samples[0].traces.len() {
            let lines = Vec::from_iter(samples.iter().map(|it| it.traces[index].as_slice()));
            while self.depth < MAX_DEPTH && !self.can_run(&lines) {
                self.depth += 1;
            }
        }
        let (needed, machines) = (self.depth, Vec::from_iter(machines));
        let mut feasible = None;
        for depth in needed.min(USUAL_DEPTH)..=needed {
            self.depth = depth;
            match self.join(&machines, &mut 0) {
                Ok(joint) if joint.takes_every_move() => return,
                Ok(_) => feasible = Some(depth),
                Err(Obstacle::NoEnd) => {}
                Err(Obstacle::TooManyStates) => break,
            }
        }
        self.depth = feasible.unwrap_or(1);
    }

    /// Whether some schedule runs these events of each process within the depth.
    fn can_run(&self, lines: &[&[TypeId]]) -> bool {
        let (mut rests, mut fills) = (lines.to_vec(), vec![0; self.channels.len()]);
        // No event can keep another from running, so any order will do.
        let mut advance = |(process, rest): (usize, &mut &[TypeId])| {
            let length = rest.len();
            while let [kind, later @ ..] = *rest {
                match self.effects[process][*kind as usize] {
                    Effect::Send(channel, _) if fills[channel] < self.depth => fills[channel] += 1,
                    Effect::Receive(channel, _) if fills[channel] > 0 => fills[channel] -= 1,
                    Effect::Local => {}
                    _ => break,
                }
                *rest = later;
            }
            length - rest.len()
        };
        while rests
            .iter_mut()
            .enumerate()
            .map(&mut advance)
            .sum::<usize>()
            > 0
        {}
        rests.iter().all(|rest| rest.is_empty())
    }

    /// A state is each process's vertex, then each channel's messages, padded with zeros.
    fn after(&self, state: &[u32], step: Move, to: usize) -> Option<Vec<u32>> {
        let queue = |channel| self.effects.len() + channel * self.depth;
        let moved = || {
            let mut next = state.to_vec();
            next[step.process] = to as u32;
            next
        };
        match self.effects[step.process][step.kind as usize] {
            Effect::Local => Some(moved()),
            Effect::Send(channel, message) => {
                let free = state[queue(channel)..][..self.depth]
                    .iter()
                    .position(|&it| it == 0)?;
                let mut next = moved();
                next[queue(channel) + free] = message;
                Some(next)
            }
            Effect::Receive(channel, message) => (state[queue(channel)] == message).then(|| {
                let mut next = moved();
                next[queue(channel)] = 0;
                next[queue(channel)..][..self.depth].rotate_left(1);
                next
            }),
        }
    }

    fn width(&self) -> usize {
        self.effects.len() + self.channels.len() * self.depth
    }

    /// The most joint states.
    pub fn room(&self) -> usize {
        MAX_STATES * USUAL_WIDTH / self.width().max(USUAL_WIDTH)
    }

    /// `effort` grows by the number of edges that were made.
    pub fn join(&self, machines: &[&Machine], effort: &mut usize) -> Result<Joint, Obstacle> {
        let (mut moves, mut firsts) = (Vec::new(), Vec::new());
        for (process, machine) in machines.iter().enumerate() {
            firsts.push(moves.len());
            let edges = machine.edges.iter().enumerate();
            moves.extend(edges.map(|(edge, it)| Move {
                process,
                edge,
                kind: it.kind,
            }));
        }
        let next = |state: &Vec<u32>| {
            let mut next = Vec::new();
            for (process, machine) in machines.iter().enumerate() {
                for edge in machine.exits(state[process] as usize) {
                    let id = firsts[process] + edge;
                    next.extend(
                        self.after(state, moves[id], machine.edges[edge].to)
                            .map(|it| (id as TypeId, it)),
                    );
                }
            }
            next
        };
        let is_final = |state: &Vec<u32>| {
            let (vertices, queues) = state.split_at(machines.len());
            let mut queues = self.channels.iter().zip(queues.chunks(self.depth));
            machines
                .iter()
                .zip(vertices)
                .all(|(it, &vertex)| it.is_final(vertex as usize))
                && queues.all(|(channel, queue)| !channel.drains || queue[0] == 0)
        };
        let all = Machine::explore_within(self.room(), vec![0; self.width()], next, is_final);
        *effort += 4 * all.as_ref().map_or(4 * MAX_STATES, |it| it.edges.len());
        let all = all.ok_or(Obstacle::TooManyStates)?;
        let machine = all.trimmed().ok_or(Obstacle::NoEnd)?;
        Ok(Joint { machine, moves })
    }
}
