//! The making of a sequence with branches, from one without.

use std::cell::Cell;
use std::fmt::Debug;

use super::edit::Edit;
use super::interleave::MAX_NODES;
use super::replay::Replayer;
use super::view::sort_by_number;
use crate::draw::Random;
use crate::fingerprint::Fingerprint;
use crate::unwind::guard;
use crate::{Commands, Model};

/// The longest suffix.
const SUFFIX: usize = 3;
/// Every state of the interleavings is kept. Together they may print in this many bytes.
const STATE_BYTES: usize = 64 << 20;
/// Enough states for two branches of three commands and a suffix, however large they are.
const MIN_NODES: usize = 256;

/// How many states like this one the interleavings may pass through.
fn affordable_nodes(state: &dyn Debug) -> usize {
    let print = guard(|| Fingerprint::of(state, STATE_BYTES / MIN_NODES));
    let nodes = print
        .ok()
        .flatten()
        .map(|print| STATE_BYTES / print.bytes.max(1));
    nodes.unwrap_or(MIN_NODES).min(MAX_NODES)
}

/// Deals the commands of a sequence, after a prefix, to branches and a suffix.
/// One that fits nowhere is left out. `first` is the index of the command to deal first, if
/// that is not left to chance.
pub(crate) fn deal<C: Model>(
    sequence: &Commands<C>,
    branches: u8,
    most: usize,
    seed: u64,
    first: Option<usize>,
) -> Option<Commands<C>> {
    let (replayer, trace) = Replayer::new(sequence)?;
    let nodes = affordable_nodes(sequence.final_state());
    let mut random = Random::new(!seed);
    let spare = trace
        .len()
        .saturating_sub(usize::from(branches) * most + SUFFIX);
    let longest = random.among(&[spare.min(1), spare.min(4), spare]);
    let first = first.unwrap_or_else(|| random.below(longest as u64 + 1) as usize);
    let mut pool = 1 + first..trace.len() + 1;
    let mut room = Vec::from_iter((0..branches).map(|_| 1 + random.below(most as u64)));

    let mut edit = Edit::nearest();
    let mut best = replayer.replay(&trace, &edit.clone().without_all(pool.clone()))?;
    // Finding that out again for each command that is left would take longest.
    let is_full = Cell::new(false);
    let mut add = |edit: &mut Edit, index: usize, source: usize, lane: u8| {
        let wider = edit
            .clone()
            .put(index, trace.records[source].clone())
            .in_lane(index, lane);
        let replay = replayer.replay(
            &trace,
            &wider.clone().without_all(index + 1..trace.len() + 1),
        );
        let Some(replay) = replay.filter(|replay| replay.trace.len() > best.trace.len()) else {
            return false;
        };
        let count = replayer.count_states(&replay, nodes);
        is_full.set(count > Some(nodes));
        let fits = count.is_some() && !is_full.get();
        if fits {
            (*edit, best) = (wider, replay);
        }
        fits
    };

    let (mut previous, mut used) = (None, 0u32);
    for index in pool.by_ref().take(4 * usize::from(branches) * most) {
        // Many races are of a command with itself.
        let source = previous.filter(|_| random.one_in(4)).unwrap_or(index);
        let mut lanes =
            Vec::from_iter((1..=branches).filter(|lane| room[usize::from(lane - 1)] > 0));
        // Those that are still empty come first.
        sort_by_number(&mut lanes, |lane| {
            i128::from(used >> lane & 1) << 64 | i128::from(random.word())
        });
        match lanes
            .into_iter()
            .find(|&lane| !is_full.get() && add(&mut edit, index, source, lane))
        {
            Some(lane) => {
                room[usize::from(lane - 1)] -= 1;
                (previous, used) = (Some(source), used | 1 << lane);
            }
            None => edit = edit.without(index),
        }
        if is_full.get() || room.iter().all(|&room| room == 0) {
            break;
        }
    }
    is_full.set(false);
    for index in pool.take(random.below(SUFFIX as u64 + 1) as usize) {
        if !add(&mut edit, index, index, 0) {
            edit = edit.without(index);
        }
        if is_full.get() {
            break;
        }
    }
    Some(Commands::from_sequence(replayer.sequence(best)))
}
