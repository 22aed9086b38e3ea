//! Splitting a sequence into a prefix, branches and a suffix.

use std::fmt::Debug;
use std::sync::Arc;

use super::interleavings::{MAX_NODES, count_states};
use crate::choice::Random;
use crate::model::Model;
use crate::replay::{Edit, Replay, Replayer, Sequence, sort_by_number};
use crate::text::Fingerprint;
use crate::unwind::guard;

/// The longest suffix.
const SUFFIX: usize = 3;
/// How many commands are tried for each place in a branch.
const TRIES_PER_PLACE: usize = 4;
/// Every state of the interleavings is kept. Together they may print in this many bytes.
const STATE_BYTES: usize = 64 << 20;
/// Enough states for two branches of three commands and a suffix, however large they are.
const MIN_NODES: usize = 256;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Branching {
    pub count: u8,
    /// The most commands in one branch.
    pub length: usize,
}

/// Moves the commands after a prefix to branches and a suffix. One that fits nowhere is left
/// out. `prefix` is the length of the prefix, unless that is left to chance.
pub(crate) fn split<C: Model>(
    sequence: &Arc<Sequence<C>>,
    branching: Branching,
    seed: u64,
    prefix: Option<usize>,
) -> Option<Sequence<C>> {
    let replayer = Replayer::new(sequence)?;
    let (length, mut random) = (replayer.recording.len(), Random::new(!seed));
    let places = usize::from(branching.count) * branching.length;
    let spare = length.saturating_sub(places + SUFFIX);
    let longest = random.among(&[spare.min(1), spare.min(4), spare]);
    let prefix = prefix.unwrap_or_else(|| random.below(longest as u64 + 1) as usize);
    let mut unplaced = prefix + 1..length + 1;
    let room_of = |_| 1 + random.below(branching.length as u64);
    let mut room = Vec::from_iter((0..branching.count).map(room_of));
    let mut split = Split {
        replayer: &replayer,
        edit: Edit::nearest(),
        best: replayer.replay(&Edit::nearest().without_all(unplaced.clone()))?,
        most_nodes: affordable_nodes(&sequence.last),
        is_full: false,
    };

    let (mut previous, mut is_used) = (None, vec![false; room.len()]);
    for index in unplaced.by_ref().take(TRIES_PER_PLACE * places) {
        // Many races are of a command with itself.
        let source = previous.filter(|_| random.one_in(4)).unwrap_or(index);
        // The branches with room, in a random order, but those that are still empty first.
        let mut open = Vec::from_iter((0..room.len()).filter(|&branch| room[branch] > 0));
        sort_by_number(&mut open, |&branch| {
            i128::from(is_used[branch]) << 64 | i128::from(random.word())
        });
        let mut open = open.into_iter();
        match open.find(|&branch| !split.is_full && split.add(index, source, branch as u8 + 1)) {
            Some(branch) => {
                room[branch] -= 1;
                (previous, is_used[branch]) = (Some(source), true);
            }
            None => split.leave_out(index),
        }
        if split.is_full || room.iter().all(|&room| room == 0) {
            break;
        }
    }
    for index in unplaced.take(random.below(SUFFIX as u64 + 1) as usize) {
        split.is_full = false;
        if !split.add(index, index, 0) {
            split.leave_out(index);
        }
        if split.is_full {
            break;
        }
    }
    Some(replayer.sequence(split.best))
}

/// How many states like this one the interleavings may pass through.
fn affordable_nodes(state: &dyn Debug) -> usize {
    match guard(|| Fingerprint::of(state, STATE_BYTES / MIN_NODES)) {
        Ok(Some(fingerprint)) => (STATE_BYTES / fingerprint.bytes.max(1)).min(MAX_NODES),
        _ => MIN_NODES,
    }
}

struct Split<'a, C: Model> {
    replayer: &'a Replayer<C>,
    /// What has been decided so far, and the case that it gives.
    edit: Edit,
    best: Replay<C>,
    most_nodes: usize,
    /// Whether the latest command gave too many interleavings. Finding that out again for each
    /// command that is left would take longest.
    is_full: bool,
}

impl<C: Model> Split<'_, C> {
    /// Puts a copy of the record `source` at `index`, in a branch, and says whether it fits.
    fn add(&mut self, index: usize, source: usize, branch: u8) -> bool {
        let recording = &self.replayer.recording;
        let record = recording.records[source].clone();
        let edit = self
            .edit
            .clone()
            .put(index, record)
            .in_branch(index, branch);
        let so_far = edit.clone().without_all(index + 1..recording.len() + 1);
        let is_longer = |replay: &Replay<C>| replay.commands.len() > self.best.commands.len();
        let Some(replay) = self.replayer.replay(&so_far).filter(is_longer) else {
            return false;
        };
        let states = count_states(self.replayer, &replay, self.most_nodes);
        self.is_full = states > Some(self.most_nodes);
        let fits = states.is_some() && !self.is_full;
        if fits {
            (self.edit, self.best) = (edit, replay);
        }
        fits
    }

    fn leave_out(&mut self, index: usize) {
        self.edit = self.edit.clone().without(index);
    }
}
