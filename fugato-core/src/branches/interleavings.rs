//! The orders in which a sequence with branches can run.

use std::sync::Arc;

use crate::choice::Record;
use crate::draw::Repair;
use crate::hash::StableMap;
use crate::model::{Model, Reading, identify};
use crate::replay::{Edit, Recording, Replay, Replayer, Sequence, parallel_part};
use crate::text::text_hash;
use crate::unwind::guard;

/// The most states that the interleavings of one sequence may pass through.
pub(super) const MAX_NODES: usize = 4096;

/// Every order in which the branches and then the suffix can run, as a graph of model states:
/// see [`Commands::interleavings`](crate::Commands::interleavings).
#[derive(Debug)]
pub struct Interleavings<C: Model> {
    /// Node 0 is the state after the prefix, and a node with no next one ends an order.
    pub nodes: Vec<Node<C::State>>,
}

/// A model state in [`Interleavings`], and what can come next.
#[derive(Debug)]
pub struct Node<S> {
    /// The state.
    pub state: S,
    /// The index of each command that can come next, and of the node that it leads to.
    pub next: Vec<(usize, usize)>,
}

impl<C: Model> Interleavings<C> {
    /// `None` unless every command is legal in all of them, and they are not too many.
    pub(crate) fn of(sequence: &Arc<Sequence<C>>) -> Option<Self> {
        let replayer = Replayer::new(sequence)?;
        let case = Case {
            replayer: &replayer,
            recording: &replayer.recording,
            initial: &sequence.initial,
            commands: &sequence.commands,
        };
        let nodes = case
            .expand(true, MAX_NODES)
            .filter(|it| it.len() <= MAX_NODES)?;
        let unwrap = |Node { state, next }| {
            Some(Node {
                state: state?,
                next,
            })
        };
        let nodes = nodes.into_iter().map(unwrap).collect::<Option<_>>()?;
        Some(Self { nodes })
    }

    /// The indexes of the commands that change the state in some order. In a model that has no
    /// `next_state`, only the system has a state, and any command may change that.
    #[must_use]
    pub fn changers(&self) -> Vec<usize> {
        let identity = |node: &Node<_>| identify::<C>(&node.state, Reading::AsFallback(usize::MAX));
        let identities = Vec::from_iter(self.nodes.iter().map(identity));
        let mut changers = Vec::new();
        for (node, before) in self.nodes.iter().zip(&identities) {
            for &(index, to) in &node.next {
                let changes = !C::__CHANGES_STATE || identities[to] != *before;
                if changes && !changers.contains(&index) {
                    changers.push(index);
                }
            }
        }
        changers
    }
}

/// The commands that the same draws make when they run one after another in this order.
pub(crate) fn redrawn<C: Model>(
    sequence: &Arc<Sequence<C>>,
    order: &[usize],
) -> Option<Sequence<C>> {
    let replayer = Replayer::new(sequence)?;
    let records = replayer.recording.commands();
    if order.len() != records.len() {
        return None;
    }
    let mut edit = Edit::exact();
    for (place, &index) in (1..).zip(order) {
        edit = edit
            .put(place, records.get(index)?.clone())
            .in_branch(place, 0);
    }
    let replay = replayer.replay(&edit)?;
    (replay.commands.len() == order.len()).then(|| replayer.sequence(replay))
}

/// The number of states in a replay's interleavings, or some number above `most` if it is.
/// `None` if a command is not legal in one of those.
pub(super) fn count_states<C: Model>(
    replayer: &Replayer<C>,
    replay: &Replay<C>,
    most: usize,
) -> Option<usize> {
    if replay.recording.parallel().is_empty() {
        return Some(1);
    }
    let case = Case {
        replayer,
        recording: &replay.recording,
        initial: &replay.initial,
        commands: &replay.commands,
    };
    Some(case.expand(false, most)?.len())
}

/// Whether every command is legal in every interleaving, and they are not too many.
pub(crate) fn is_legal<C: Model>(replayer: &Replayer<C>, replay: &Replay<C>) -> bool {
    count_states(replayer, replay, MAX_NODES).is_some_and(|count| count <= MAX_NODES)
}

struct Case<'a, C: Model> {
    replayer: &'a Replayer<C>,
    recording: &'a Recording,
    initial: &'a C::State,
    commands: &'a [C],
}

impl<C: Model> Case<'_, C> {
    /// The nodes, breadth first, until there are over `most`. This is the one check of legality:
    /// `None` unless in each of them each record replays exactly, and its command is `valid` and
    /// does not read differently.
    ///
    /// Unless it `keeps_states`, a state moves on to its last successor, so that only a choice of
    /// order costs a copy.
    fn expand(&self, keeps_states: bool, most: usize) -> Option<Vec<Node<Option<C::State>>>> {
        let (records, commands) = (self.recording.commands(), self.commands);
        let parallel = parallel_part(records.iter().map(|record| record.branch));
        if records[parallel.clone()]
            .iter()
            .any(|record| record.branch == 0)
            || self.shares_vars()
        {
            return None;
        }
        let texts = Vec::from_iter(commands[parallel.start..].iter().map(|it| text_hash(it)));
        let mut draw = self.replayer.draw(Repair::Exact, false, []);
        let mut is_legal = |state: &C::State, index: usize| {
            let mut make = || self.replayer.make(state, &records[index], &mut draw);
            let Some(again) = make() else {
                return false;
            };
            let text = text_hash(&again);
            // Text that changes from one copy to the next, as an address does, says nothing.
            let differs = text != texts[index - parallel.start]
                && make().is_none_or(|third| text_hash(&third) == text);
            !differs && commands[index].valid(state)
        };
        // A command waits for the earlier ones of its branch, and one of the suffix for all.
        let waits_for = |index: usize, earlier: usize| {
            index >= parallel.end || records[earlier].branch == records[index].branch
        };
        let build = || {
            let mut state = self.initial.clone();
            for command in &commands[..parallel.start] {
                command.next_state(&mut state);
            }
            let new_node = |state| Node {
                state: Some(state),
                next: Vec::new(),
            };
            let mut nodes = vec![new_node(state)];
            // For each node, the commands that have yet to run.
            let mut remaining = vec![Vec::from_iter(parallel.start..commands.len())];
            let (mut known, mut at) = (StableMap::default(), 0);
            while at < nodes.len() && nodes.len() <= most {
                let left = std::mem::take(&mut remaining[at]);
                let is_ready =
                    |&place: &usize| !left[..place].iter().any(|&it| waits_for(left[place], it));
                let mut ready = (0..left.len()).filter(is_ready).peekable();
                while let Some(place) = ready.next() {
                    let (index, before) = (left[place], &mut nodes[at].state);
                    if !is_legal(before.as_ref()?, index) {
                        return None;
                    }
                    let is_needed = keeps_states || ready.peek().is_some();
                    let mut state = if is_needed {
                        before.clone()?
                    } else {
                        before.take()?
                    };
                    commands[index].next_state(&mut state);
                    let rest = [&left[..place], &left[place + 1..]].concat();
                    // Only an exact key may join two orders: a hash or text can hide a difference.
                    let to = match C::key(&state) {
                        Some(key) => *known.entry((key, rest.clone())).or_insert(nodes.len()),
                        None => nodes.len(),
                    };
                    if to == nodes.len() {
                        nodes.push(new_node(state));
                        remaining.push(rest);
                    }
                    nodes[at].next.push((index, to));
                }
                at += 1;
            }
            Some(nodes)
        };
        guard(build).ok()?
    }

    /// Whether a `Var` that a branch makes is named outside it. Only that branch's
    /// client knows what it stands for.
    fn shares_vars(&self) -> bool {
        let steps = || self.recording.commands().iter().zip(self.commands);
        let mut makers = self.recording.commands().iter().filter(|it| it.branch != 0);
        makers.any(|maker| {
            maker.vars().any(|var| {
                let name = format!("{var:?}");
                let picks =
                    |user: &Record| user.choices.iter().any(|it| it.answer.id() == var.id());
                let mut outside = steps().filter(|(user, _)| user.branch != maker.branch);
                outside.any(|(user, command)| picks(user) || format!("{command:?}").contains(&name))
            })
        })
    }
}
