//! The candidates of one failing sequence.

use std::cell::Cell;
use std::collections::VecDeque;
use std::sync::Arc;

use super::cursor::Cursor;
use super::passes::{Context, Pass, Tier};
use crate::branches::is_legal;
use crate::explore::Explorer;
use crate::hash::StableSet;
use crate::model::Model;
use crate::replay::{Edit, Replay, Replayer, SHORT, Sequence, View, sort_by_number};
use crate::technique::uses;

/// The most commands that one costly pass replays to rank its edits.
const RANKING_BUDGET: usize = 100_000;
/// The most edits that it ranks for each one that it may offer.
const RANKED_PER_OFFER: usize = 40;
/// The most candidates that polishing offers, and how many more for each choice.
/// Two values that must stay close can otherwise descend one step at a time.
const POLISH_BUDGET: usize = 2000;
const POLISH_BUDGET_PER_CHOICE: usize = 200;

pub(crate) struct Search<C: Model> {
    failed: Arc<Sequence<C>>,
    /// How far the failing test got.
    progress: usize,
    cursor: Cursor,
    /// It takes a replay to make, so it waits for the first candidate.
    proposer: Option<Proposer<C>>,
    /// What is left of the edits at the cursor's position. `None` before they are made.
    edits: Option<VecDeque<Edit>>,
    pass: &'static str,
}

impl<C: Model> Search<C> {
    pub fn new(failed: Arc<Sequence<C>>, progress: usize, cursor: Cursor) -> Self {
        Self {
            failed,
            progress,
            cursor,
            proposer: None,
            edits: None,
            pass: "",
        }
    }

    /// A search that goes on from where this one stands.
    #[cfg(feature = "proptest")]
    pub fn resumed(&self) -> Self {
        Self {
            pass: self.pass,
            ..Self::new(Arc::clone(&self.failed), self.progress, self.cursor.clone())
        }
    }

    /// The name of the pass that made the latest candidate.
    pub fn pass(&self) -> &'static str {
        self.pass
    }

    /// The next candidate, and where the search goes on if that fails too.
    pub fn next_candidate(&mut self) -> Option<(Sequence<C>, Cursor)> {
        if self.proposer.is_none()
            && self.cursor.pass().is_some()
            && let Some(cut) = self.begin()
        {
            return Some(cut);
        }
        let (proposer, cursor) = (self.proposer.as_ref()?, &mut self.cursor);
        while let Some(pass) = cursor.pass() {
            if self.edits.is_none() {
                self.edits = proposer.edits(pass, cursor);
            }
            let Some(edits) = &mut self.edits else {
                cursor.next_pass(proposer.view.shape);
                continue;
            };
            let Some(edit) = edits.pop_front() else {
                self.edits = None;
                cursor.next_position();
                continue;
            };
            let Some(replay) = proposer.smaller(&edit, cursor) else {
                cursor.edit += 1;
                continue;
            };
            Arc::make_mut(&mut cursor.offered).insert(replay.recording.id());
            cursor.polish_offers += usize::from(pass.tier == Tier::Polish);
            let after_success = cursor.after_success();
            cursor.edit += 1;
            self.pass = pass.name;
            return Some((proposer.explorer.replayer.sequence(replay), after_success));
        }
        None
    }

    /// Starts the search, and offers the cut after the failure if there is one.
    fn begin(&mut self) -> Option<(Sequence<C>, Cursor)> {
        let Some(mut replayer) = Replayer::new(&self.failed) else {
            self.cursor = Cursor::finished();
            return None;
        };
        replayer.find_witnesses();
        let length = replayer.recording.len();
        let kept = self.progress.max(replayer.rules().floor);
        // If the test stopped earlier, the rest is tried only when cutting there
        // has passed, and so has shown the hint to be wrong.
        let stopped_at_last = self.progress == length && length > 0;
        let proposer = self.proposer.insert(Proposer {
            view: View::new(Arc::clone(&replayer.recording), stopped_at_last),
            explorer: Explorer::new(replayer),
            searched: Cell::new((0, 0)),
        });
        self.cursor.set_is_walk(proposer.explorer.is_walk);
        if self.progress == 0 || kept >= length {
            return None;
        }
        self.pass = "cut after the failure";
        let cut = Edit::exact().without_all(kept + 1..length + 1);
        let replay = proposer.smaller(&cut, &self.cursor)?;
        Arc::make_mut(&mut self.cursor.offered).insert(replay.recording.id());
        Some((
            proposer.explorer.replayer.sequence(replay),
            self.cursor.clone(),
        ))
    }
}

/// Asks the passes for edits, and the model what they give.
struct Proposer<C: Model> {
    explorer: Explorer<C>,
    view: View,
    searched: Cell<(usize, usize)>,
}

impl<C: Model> Proposer<C> {
    /// The edits at the cursor's position, or `None` at the end of the pass.
    fn edits(&self, pass: &Pass, cursor: &Cursor) -> Option<VecDeque<Edit>> {
        let budget = || POLISH_BUDGET + POLISH_BUDGET_PER_CHOICE * self.view.slots().len();
        let is_spent = pass.tier == Tier::Polish && cursor.polish_offers > budget();
        if is_spent || !pass.applies(self.explorer.is_walk) || !uses(pass.name) {
            return None;
        }
        let context = Context {
            view: &self.view,
            model: &self.explorer,
            depth: cursor.depth(self.view.shape),
            searched: &self.searched,
        };
        let edits = pass.edits_at(&context, cursor.position)?;
        let Some(quota) = pass.quota else {
            return Some(edits.into_iter().skip(cursor.edit).collect());
        };
        // A longer sequence has more ways to be stuck, and more to gain.
        let quota = (quota * self.view.len().clamp(3, 18)).div_ceil(6);
        Some(self.likeliest(edits, quota, cursor))
    }

    /// The edits that end nearest the model state in which the test failed.
    fn likeliest(&self, edits: Vec<Edit>, quota: usize, cursor: &Cursor) -> VecDeque<Edit> {
        let affordable = (RANKING_BUDGET / (self.view.len() + 1)).min(RANKED_PER_OFFER * quota);
        let (mut ranked, mut seen, mut perfect) = (Vec::new(), StableSet::default(), 0);
        for edit in edits.into_iter().take(affordable) {
            if let Some(replay) = self.smaller(&edit, cursor)
                && seen.insert(replay.recording.id())
            {
                let distance = self.explorer.distance(&replay);
                ranked.push((distance, edit));
                perfect += usize::from(distance == 0);
                if perfect == quota {
                    break;
                }
            }
        }
        sort_by_number(&mut ranked, |&(distance, _)| distance.into());
        let best = ranked.into_iter().take(quota);
        best.map(|(_, edit)| edit).collect()
    }

    /// What an edit gives, if that is smaller, new, legal and not below the floor.
    fn smaller(&self, edit: &Edit, cursor: &Cursor) -> Option<Replay<C>> {
        let replay = self.replay(edit)?;
        let (old, new) = (&self.view.recording, &replay.recording);
        let replayer = &self.explorer.replayer;
        // Another walk of the same length is not worth an execution.
        let is_sideways =
            self.explorer.is_walk && new.len() == old.len() && new.kinds().ne(old.kinds());
        let is_candidate = new.len() >= replayer.rules().floor.min(old.len())
            && !is_sideways
            && new.is_smaller_than(old)
            && !cursor.offered.contains(&new.id())
            && is_legal(replayer, &replay);
        is_candidate.then_some(replay)
    }

    /// Replays an edit, or if the model refuses the number that it sets, a nearby one.
    fn replay(&self, edit: &Edit) -> Option<Replay<C>> {
        let replay_one = |edit: &Edit| self.explorer.replay(edit, self.view.stopped_at_last);
        let replay = replay_one(edit);
        // A walk whose failing command is refused gives no replay at all.
        let is_refused = replay
            .as_ref()
            .map_or(self.explorer.is_walk, |it| it.refused_edit);
        if !is_refused || self.view.len() > SHORT {
            return replay;
        }
        let mut nearby = edit
            .nearby(&self.view.recording)
            .filter_map(|it| replay_one(&it));
        nearby.find(|it| !it.refused_edit).or(replay)
    }
}
