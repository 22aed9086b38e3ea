//! Sequences with a parallel part: making one, checking it, and making it less
//! parallel.
//!
//! Each command has a *lane*. Lane 0 is sequential; the others are branches, and
//! their commands stand together between the prefix and the suffix, in one of the
//! orders in which they could run.

use std::ops::Range;
use std::sync::Arc;

use super::edit::Edit;
use super::explore::Explore;
use super::passes::Spot;
use super::replay::{Replay, Replayer, print, scripted};
use super::trace::{Trace, View};
use crate::draw::{Fit, Random};
use crate::hash::StableMap;
use crate::record::Answer;
use crate::unwind::guard;
use crate::{Commands, Model};

/// The most states that the interleavings of one sequence may pass through.
const MAX_NODES: usize = 4096;
/// The longest suffix.
const SUFFIX: usize = 3;

/// Every order in which the branches and then the suffix can run, as a tree of
/// model states. Node 0 is the state after the prefix.
pub struct Interleavings<C: Model> {
    /// The states, each with its ways on.
    pub nodes: Vec<Node<C::State>>,
}

/// A model state, and what can come next.
pub struct Node<S> {
    /// The state.
    pub state: S,
    /// The index of each command that can come next, and the node that it leads to.
    pub next: Vec<(usize, usize)>,
    /// The first node whose state looks the same. Set only where orders end.
    pub like: usize,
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
    let forks = replayer.forks(&trace, initial, commands.as_slice(), States::Kept)?;
    let mut first = StableMap::default();
    let node = |(index, (state, next)): (usize, Fork<C::State>)| {
        let (state, mut like) = (state?, 0);
        if next.is_empty() {
            let look = (print(&state), C::__hash(&state), C::key(&state));
            like = *first.entry(look).or_insert(index);
        }
        Some(Node { state, next, like })
    };
    let nodes = forks
        .into_iter()
        .enumerate()
        .map(node)
        .collect::<Option<_>>()?;
    Some(Interleavings { nodes })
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
    /// Whether a candidate may be offered, as far as its branches go.
    pub(super) fn is_race_free(&self, replay: &Replay<C>) -> bool {
        replay.trace.parallel().is_empty()
            || self
                .forks(
                    &replay.trace,
                    &replay.initial,
                    &replay.commands,
                    States::HandedOn,
                )
                .is_some()
    }

    /// The one check of legality: in every interleaving, each record replays
    /// exactly and gives the same command.
    fn forks(
        &self,
        trace: &Trace,
        initial: &C::State,
        commands: &[C],
        states: States,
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
        let mut draw = scripted(trace, Fit::Exact, false);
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
            while let Some(left) = waiting.get_mut(at).map(std::mem::take) {
                let is_ready = |&(place, &index): &(usize, &usize)| {
                    let blocked = |&earlier: &usize| {
                        index >= part.end || records[earlier].lane == records[index].lane
                    };
                    !left[..place].iter().any(blocked)
                };
                let mut ready = left.iter().enumerate().filter(is_ready).peekable();
                while let Some((place, &index)) = ready.next() {
                    let again = self.make(nodes[at].0.as_ref()?, &records[index], &mut draw)?;
                    (print(&again) == prints[index - part.start] && nodes.len() < MAX_NODES)
                        .then_some(())?;
                    let mut state = match (states, ready.peek()) {
                        (States::HandedOn, None) => nodes[at].0.take()?,
                        _ => nodes[at].0.clone()?,
                    };
                    again.next_state(&mut state);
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
            maker.choices.iter().any(|choice| {
                let Answer::Fresh(var) = choice.answer else {
                    return false;
                };
                let name = format!("{var:?}");
                steps().any(|(user, command)| {
                    user.lane != maker.lane && format!("{command:?}").contains(&name)
                })
            })
        })
}

/// Deals the commands of a sequence, after a prefix, to branches and a suffix.
/// One that fits nowhere is left out.
pub(crate) fn deal<C: Model>(
    sequence: &Commands<C>,
    branches: u8,
    most: usize,
    seed: u64,
) -> Option<Commands<C>> {
    let (replayer, trace) = Replayer::new(sequence)?;
    let mut random = Random::new(!seed);
    let spare = trace
        .len()
        .saturating_sub(usize::from(branches) * most + SUFFIX);
    let longest = random.among(&[spare.min(1), spare.min(4), spare]);
    let mut pool = 1 + random.below(longest as u64 + 1) as usize..trace.len() + 1;
    let mut room = Vec::from_iter((0..branches).map(|_| 1 + random.below(most as u64)));

    let mut edit = Edit::nearest();
    let mut best = replayer.replay(&trace, &edit.clone().without_all(pool.clone()))?;
    let mut add = |edit: &mut Edit, index: usize, source: usize, lane: u8| {
        let wider = edit
            .clone()
            .put(index, trace.records[source].clone())
            .in_lane(index, lane);
        let replay = replayer.replay(
            &trace,
            &wider.clone().without_all(index + 1..trace.len() + 1),
        );
        let fits = |replay: &Replay<C>| {
            replay.trace.len() > best.trace.len() && replayer.is_race_free(replay)
        };
        replay
            .filter(fits)
            .map(|replay| (*edit, best) = (wider, replay))
            .is_some()
    };

    let (mut previous, mut used) = (None, 0u32);
    for index in pool.by_ref().take(4 * usize::from(branches) * most) {
        // Many races are of a command with itself.
        let source = previous.filter(|_| random.one_in(4)).unwrap_or(index);
        let mut lanes =
            Vec::from_iter((1..=branches).filter(|lane| room[usize::from(lane - 1)] > 0));
        lanes.sort_by_cached_key(|lane| (used >> lane & 1, random.word()));
        match lanes
            .into_iter()
            .find(|&lane| add(&mut edit, index, source, lane))
        {
            Some(lane) => {
                room[usize::from(lane - 1)] -= 1;
                (previous, used) = (Some(source), used | 1 << lane);
            }
            None => edit = edit.without(index),
        }
        if room.iter().all(|&room| room == 0) {
            break;
        }
    }
    for index in pool.take(random.below(SUFFIX as u64 + 1) as usize) {
        if !add(&mut edit, index, index, 0) {
            edit = edit.without(index);
        }
    }
    Some(Commands::with_cursor(
        Arc::new(replayer.sequence(best)),
        None,
    ))
}

/// Runs everything in sequence: the bug may not be a race at all.
pub(super) fn serialize_all(view: &View, _: &dyn Explore, spot: Spot) -> Option<Vec<Edit>> {
    let part = view.trace.parallel();
    spot.only().filter(|()| !part.is_empty())?;
    Some(vec![
        part.fold(Edit::exact(), |edit, index| edit.in_lane(index, 0)),
    ])
}

/// Moves a branch's first command to the prefix or its last to the suffix, or
/// joins it to an earlier branch.
pub(super) fn serialize_one(view: &View, _: &dyn Explore, spot: Spot) -> Option<Vec<Edit>> {
    let part = view.trace.parallel();
    let lane = u8::try_from(spot.position + 1).ok()?;
    part.clone()
        .find(|&index| view.record(index).lane >= lane)?;
    let own = Vec::from_iter(
        part.clone()
            .filter(|&index| view.record(index).lane == lane),
    );
    let moves = [(own.first(), part.start), (own.last(), part.end - 1)];
    let moved = moves
        .into_iter()
        .filter_map(|(from, to)| Some(Edit::exact().in_lane(*from?, 0).moving(*from?, to)));
    let join = |earlier| {
        own.iter()
            .fold(Edit::exact(), |edit, &index| edit.in_lane(index, earlier))
    };
    Some(moved.chain((1..lane).map(join)).collect())
}
