//! The orders in which a sequence with a parallel part can run.
//!
//! Each command has a *lane*. Lane 0 is sequential; the others are branches, and
//! their commands stand together between the prefix and the suffix, in one of the
//! orders in which they could run.

use std::ops::Range;
use std::sync::OnceLock;

use super::edit::Edit;
use super::replay::{Replay, Replayer, print};
use super::trace::Trace;
use crate::draw::Fit;
use crate::hash::{StableMap, identity};
use crate::record::Record;
use crate::unwind::guard;
use crate::{Commands, Model};

/// The most states that the interleavings of one sequence may pass through.
pub(super) const MAX_NODES: usize = 4096;

/// Every order in which the branches and then the suffix can run, as a tree of
/// model states. Node 0 is the state after the prefix.
pub struct Interleavings<C: Model> {
    /// The states, each with its ways on.
    pub nodes: Vec<Node<C>>,
}

/// A model state, and what can come next.
pub struct Node<C: Model> {
    /// The state.
    pub state: C::State,
    /// The index of each command that can come next, and the node that it leads to.
    pub next: Vec<(usize, usize)>,
    look: OnceLock<u64>,
}

impl<C: Model> Node<C> {
    /// Equal for states that look the same. Finding it reads the whole state.
    pub fn look(&self) -> u64 {
        let state = &self.state;
        *(self.look).get_or_init(|| identity(&(print(state), C::__hash(state), C::key(state))))
    }
}

/// The indexes from the first command of a branch to the last.
pub fn parallel_part(
    lanes: impl DoubleEndedIterator<Item = u8> + ExactSizeIterator + Clone,
) -> Range<usize> {
    let end = lanes
        .clone()
        .rposition(|lane| lane != 0)
        .map_or(lanes.len(), |last| last + 1);
    lanes.clone().position(|lane| lane != 0).unwrap_or(end)..end
}

/// The interleavings of a sequence, unless a command is not legal in them all.
pub fn interleavings<C: Model>(commands: &Commands<C>) -> Option<Interleavings<C>> {
    let (replayer, trace) = Replayer::new(commands)?;
    let initial = commands.initial_state();
    let forks = replayer.forks(
        &trace,
        initial,
        commands.as_slice(),
        States::Kept,
        MAX_NODES,
    )?;
    (forks.len() <= MAX_NODES).then_some(())?;
    let node = |(state, next): Fork<C::State>| {
        Some(Node {
            state: state?,
            next,
            look: OnceLock::new(),
        })
    };
    let nodes = forks.into_iter().map(node).collect::<Option<_>>()?;
    Some(Interleavings { nodes })
}

/// The commands that the same draws make when they run one after another in this order.
///
/// `args` may read the state, so they can differ from the sequence's own commands, and
/// `Debug` text need not show it.
pub fn redrawn<C: Model>(commands: &Commands<C>, order: &[usize]) -> Option<Commands<C>> {
    let (replayer, trace) = Replayer::new(commands)?;
    let mut edit = Edit::exact();
    for (place, &index) in (1..).zip(order) {
        edit = edit
            .put(place, trace.records[index + 1].clone())
            .in_lane(place, 0);
    }
    let replay = replayer.replay(&trace, &edit)?;
    (replay.commands.len() == order.len())
        .then(|| Commands::from_sequence(replayer.sequence(replay)))
}

/// A node in the making: its state, unless that was handed on, and its ways on.
type Fork<S> = (Option<S>, Vec<(usize, usize)>);

#[derive(Clone, Copy, PartialEq, Eq)]
enum States {
    Kept,
    /// Each goes to its last successor, so that only a choice of order costs a copy.
    HandedOn,
}

impl<C: Model> Replayer<C> {
    /// The number of states in a sequence's interleavings, or more than `most` if it is.
    /// `None` if a command is not legal in one of those.
    pub(super) fn count_states(&self, replay: &Replay<C>, most: usize) -> Option<usize> {
        let Replay {
            trace,
            initial,
            commands,
            ..
        } = replay;
        if trace.parallel().is_empty() {
            return Some(1);
        }
        Some(
            self.forks(trace, initial, commands, States::HandedOn, most)?
                .len(),
        )
    }

    pub(super) fn is_race_free(&self, replay: &Replay<C>) -> bool {
        self.count_states(replay, MAX_NODES)
            .is_some_and(|count| count <= MAX_NODES)
    }

    /// The one check of legality: in every interleaving, each record replays
    /// exactly, and the command is `valid` and does not read differently. It stops early once it has over `most` nodes.
    fn forks(
        &self,
        trace: &Trace,
        initial: &C::State,
        commands: &[C],
        states: States,
        most: usize,
    ) -> Option<Vec<Fork<C::State>>> {
        let records = &trace.records[1..];
        let part = parallel_part(records.iter().map(|record| record.lane));
        if records[part.clone()].iter().any(|record| record.lane == 0)
            || shares_vars(trace, commands)
        {
            return None;
        }
        let prints: Vec<_> = commands[part.start..]
            .iter()
            .map(|command| print(command))
            .collect();
        let mut draw = self.scripted(trace, Fit::Exact, false);
        let build = || {
            let mut state = initial.clone();
            commands[..part.start]
                .iter()
                .for_each(|command| command.next_state(&mut state));
            let mut nodes = vec![(Some(state), Vec::new())];
            // For each node, the commands that have yet to run.
            let mut waiting = vec![Vec::from_iter(part.start..commands.len())];
            let mut known = StableMap::default();
            let mut at = 0;
            while nodes.len() <= most
                && let Some(left) = waiting.get_mut(at).map(std::mem::take)
            {
                let is_ready = |&(place, &index): &(usize, &usize)| {
                    let blocked = |&earlier: &usize| {
                        index >= part.end || records[earlier].lane == records[index].lane
                    };
                    !left[..place].iter().any(blocked)
                };
                let mut ready = left.iter().enumerate().filter(is_ready).peekable();
                while let Some((place, &index)) = ready.next() {
                    let (here, command) = (nodes[at].0.as_ref()?, &commands[index]);
                    let again = self.make(here, &records[index], &mut draw)?;
                    let text = print(&again);
                    // Text that changes from one copy to the next, as an address does, says nothing.
                    let differs = text != prints[index - part.start]
                        && text == print(&self.make(here, &records[index], &mut draw)?);
                    if differs || !command.valid(here) {
                        return None;
                    }
                    let mut state = match (states, ready.peek()) {
                        (States::HandedOn, None) => nodes[at].0.take()?,
                        _ => nodes[at].0.clone()?,
                    };
                    command.next_state(&mut state);
                    let rest = [&left[..place], &left[place + 1..]].concat();
                    // Only an exact key may join two orders: `Debug` can hide a difference.
                    let key = C::key(&state).map(|key| (key, rest.clone()));
                    let to =
                        key.map_or(nodes.len(), |key| *known.entry(key).or_insert(nodes.len()));
                    if to == nodes.len() {
                        nodes.push((Some(state), Vec::new()));
                        waiting.push(rest);
                    }
                    nodes[at].1.push((index, to));
                }
                at += 1;
            }
            Some(nodes)
        };
        guard(build).ok()?
    }
}

/// Whether a `Var` that a branch makes is named outside it. Only that branch's
/// client knows what it stands for.
fn shares_vars<C: Model>(trace: &Trace, commands: &[C]) -> bool {
    let steps = || trace.records[1..].iter().zip(commands);
    steps()
        .filter(|(record, _)| record.lane != 0)
        .any(|(maker, _)| {
            maker.vars().any(|var| {
                let name = format!("{var:?}");
                let picks =
                    |user: &Record| user.choices.iter().any(|it| it.answer.id() == var.id());
                let mut outside = steps().filter(|(user, _)| user.lane != maker.lane);
                outside.any(|(user, command)| picks(user) || format!("{command:?}").contains(&name))
            })
        })
}
