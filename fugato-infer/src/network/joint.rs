//! The machines of all processes running together, with channels of bounded depth.

use fixedbitset::FixedBitSet;

use crate::log::{Channel, Symbol, Transfer};
use crate::machine::{Learner, Machine};

/// The deepest channel. Marks on messages are bits of a `u16`.
const MAX_DEPTH: usize = 16;
/// Deeper channels mostly add states that show nothing new.
const USUAL_DEPTH: usize = 4;
/// The most joint states.
const MAX_STATES: usize = 300_000;
/// States with more processes and slots in channels than this count as several.
const USUAL_WIDTH: usize = 128;

pub(super) fn check_depth(depth: usize) -> Result<(), String> {
    match depth {
        1..=MAX_DEPTH => Ok(()),
        _ => Err(format!(
            "the depth of channels must be from 1 to {MAX_DEPTH}"
        )),
    }
}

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

/// An edge of one process's machine. Its index is a symbol of the joint machine, and a kind
/// of command.
#[derive(Clone, Copy)]
pub(super) struct Move {
    pub process: usize,
    pub edge: usize,
    pub symbol: Symbol,
}

impl Move {
    /// Its event type, by its process and its symbol there.
    pub fn event(self) -> (usize, Symbol) {
        (self.process, self.symbol)
    }
}

pub(super) struct Joint {
    /// Only the states from which every process can come to an end.
    pub machine: Machine,
    pub moves: Vec<Move>,
}

impl Joint {
    fn takes_every_move(&self) -> bool {
        let taken = FixedBitSet::from_iter(self.machine.edges.iter().map(|it| it.symbol as usize));
        taken.count_ones(..) == self.moves.len()
    }
}

/// Why there is no joint machine.
#[derive(Clone, Copy)]
pub(super) enum JoinError {
    TooManyStates,
    NoEnd,
}

impl JoinError {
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
            let Some(transfer) = Transfer::of(event) else {
                return Ok(Effect::Local);
            };
            let found = channels.iter().position(|it| it.name == transfer.channel);
            let channel = found.ok_or_else(|| format!("the channel of {event} is not declared"))?;
            // Zero stands for an empty slot in a channel.
            let message = messages.insert_full(transfer.message).0 as u32 + 1;
            Ok(match transfer.is_send {
                true => Effect::Send(channel, message),
                false => Effect::Receive(channel, message),
            })
        };
        let effects = types.map(|own| own.iter().map(&mut effect).collect());
        Ok(Self {
            effects: effects.collect::<Result<_, String>>()?,
            channels: channels.to_vec(),
            depth,
        })
    }

    /// Sets the depth by what some traces, and the machines that accept them, need.
    pub fn choose_depth(&mut self, learners: &[Learner], machines: &[Machine]) {
        self.depth = 2;
        for index in 0..learners[0].traces.len() {
            let sequences = Vec::from_iter(learners.iter().map(|it| it.traces[index].as_slice()));
            while self.depth < MAX_DEPTH && !self.can_run(&sequences) {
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
                Err(JoinError::NoEnd) => {}
                Err(JoinError::TooManyStates) => break,
            }
        }
        self.depth = feasible.unwrap_or(1);
    }

    /// Whether some schedule runs these events of each process within the depth.
    fn can_run(&self, sequences: &[&[Symbol]]) -> bool {
        let (mut rests, mut fills) = (sequences.to_vec(), vec![0; self.channels.len()]);
        // No event can keep another from running, so any order will do.
        let mut has_moved = true;
        while has_moved {
            has_moved = false;
            for (effects, rest) in self.effects.iter().zip(&mut rests) {
                while let [symbol, later @ ..] = *rest {
                    match effects[*symbol as usize] {
                        Effect::Send(to, _) if fills[to] < self.depth => fills[to] += 1,
                        Effect::Receive(from, _) if fills[from] > 0 => fills[from] -= 1,
                        Effect::Local => {}
                        _ => break,
                    }
                    (*rest, has_moved) = (later, true);
                }
            }
        }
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
        match self.effects[step.process][step.symbol as usize] {
            Effect::Local => Some(moved()),
            Effect::Send(channel, message) => {
                let slots = &state[queue(channel)..][..self.depth];
                let free = slots.iter().position(|&it| it == 0)?;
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
    pub fn max_states(&self) -> usize {
        MAX_STATES * USUAL_WIDTH / self.width().max(USUAL_WIDTH)
    }

    /// Builds the joint machine, and adds to `cost` for each edge that it makes.
    pub fn join(&self, machines: &[&Machine], cost: &mut usize) -> Result<Joint, JoinError> {
        let (mut moves, mut firsts) = (Vec::new(), Vec::new());
        for (process, machine) in machines.iter().enumerate() {
            firsts.push(moves.len());
            let edges = machine.edges.iter().enumerate();
            moves.extend(edges.map(|(edge, it)| Move {
                process,
                edge,
                symbol: it.symbol,
            }));
        }
        let next = |state: &Vec<u32>| {
            let mut next = Vec::new();
            for (process, machine) in machines.iter().enumerate() {
                for edge in machine.exits(state[process] as usize) {
                    let id = firsts[process] + edge;
                    let after = self.after(state, moves[id], machine.edges[edge].to);
                    next.extend(after.map(|it| (id as Symbol, it)));
                }
            }
            next
        };
        let is_final = |state: &Vec<u32>| {
            let (vertices, queues) = state.split_at(machines.len());
            let mut queues = self.channels.iter().zip(queues.chunks(self.depth));
            (machines.iter().zip(vertices)).all(|(it, &vertex)| it.is_final(vertex as usize))
                && queues.all(|(channel, queue)| !channel.drains || queue[0] == 0)
        };
        let all = Machine::explore_within(self.max_states(), vec![0; self.width()], next, is_final);
        *cost += 4 * all.as_ref().map_or(4 * MAX_STATES, |it| it.edges.len());
        let all = all.ok_or(JoinError::TooManyStates)?;
        let machine = all.trimmed().ok_or(JoinError::NoEnd)?;
        Ok(Joint { machine, moves })
    }
}
