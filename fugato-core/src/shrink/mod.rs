//! The shrinker: edit the records, replay the model, offer what is smaller.
//!
//! The caller runs the candidates and asks the first that fails for its own. So
//! the search has no loop of its own; each candidate carries a [`Cursor`].

mod atlas;
mod bridge;
mod cursor;
mod deal;
mod delete;
mod edit;
mod explore;
mod interleave;
mod lanes;
mod lists;
mod luck;
mod passes;
mod replay;
mod rewrite;
mod simpler;
mod trace;
mod values;
mod view;
mod waypoints;

use std::collections::VecDeque;
use std::fmt::{self, Debug};
use std::iter::FusedIterator;
use std::sync::Arc;

use bridge::Router;
pub(crate) use cursor::Cursor;
pub(crate) use deal::deal;
use edit::Edit;
pub use interleave::{Interleavings, Node, interleavings, parallel_part, redrawn};
use passes::Tier;
use replay::{Replay, Replayer, SHORT};
pub(crate) use trace::Trace;
use view::{View, sort_by_number};

use crate::hash::StableSet;
use crate::technique::uses;
use crate::{Commands, Model};

/// The most commands that one costly pass replays to rank its edits.
const RANKING_BUDGET: usize = 100_000;
/// The most edits that it ranks for each one that it may offer.
const RANKED_PER_OFFER: usize = 20;
/// The most candidates that polishing offers, plus this many for each choice.
/// Two values that must stay close can otherwise descend one step at a time.
const POLISH_BUDGET: (usize, usize) = (2000, 200);

/// The iterator of [`Commands::candidates`]. It does its work lazily.
#[must_use]
pub struct Candidates<C: Model> {
    failed: Commands<C>,
    cursor: Cursor,
    /// How far the failing test read.
    read: usize,
    search: Option<Search<C>>,
    pass: &'static str,
}

struct Search<C: Model> {
    replayer: Replayer<C>,
    view: View,
    /// What is left of the edits at the cursor's spot. `None` before they are made.
    edits: Option<VecDeque<Edit>>,
}

impl<C: Model> Candidates<C> {
    pub(crate) fn new(failed: &Commands<C>) -> Self {
        Self {
            failed: failed.clone(),
            cursor: failed.take_cursor().unwrap_or_default(),
            read: failed.__read(),
            search: None,
            pass: "",
        }
    }

    /// A search that goes on from where this one stands.
    #[cfg(feature = "proptest")]
    pub(crate) fn resumed(&self) -> Self {
        Self {
            failed: self.failed.clone(),
            cursor: self.cursor.clone(),
            search: None,
            ..*self
        }
    }

    /// The name of the pass that made the latest candidate.
    #[must_use]
    pub fn pass(&self) -> &'static str {
        self.pass
    }

    /// Starts the search, and offers the cut after the failure if there is one.
    fn begin(&mut self) -> Option<Commands<C>> {
        let Some((mut replayer, trace)) = Replayer::new(&self.failed) else {
            self.cursor = Cursor::finished();
            return None;
        };
        replayer.find_witnesses();
        let (length, floor) = (trace.len(), replayer.floor());
        // If the test stopped earlier, the rest is tried only when cutting there
        // has passed, and so has shown the hint to be wrong.
        let stepwise = self.read == length && length > 0;
        // A bridge has no place in a branch, so a race shrinks as any other does.
        let routed = C::ROUTED && replayer.invents() && trace.parallel().is_empty();
        self.cursor.route(routed);
        replayer.router = routed.then(|| Router::new(stepwise));
        let search = self.search.insert(Search {
            replayer,
            view: View::new(trace, stepwise),
            edits: None,
        });
        let kept = self.read.max(floor);
        if self.read == 0 || kept >= length {
            return None;
        }
        self.pass = "cut after the failure";
        let replay = search.smaller(
            &Edit::exact().without_all(kept + 1..length + 1),
            &self.cursor,
        )?;
        Arc::make_mut(&mut self.cursor.offered).insert(replay.id());
        Some(search.replayer.offer(replay, self.cursor.clone()))
    }
}

impl<C: Model> Search<C> {
    /// What an edit gives, if that is smaller, new and not below the floor.
    fn smaller(&self, edit: &Edit, cursor: &Cursor) -> Option<Replay<C>> {
        let trace = &self.view.trace;
        let mut replay = self.replayer.replay(trace, edit);
        // A walk whose failing command is refused gives no replay at all.
        let refused = replay
            .as_ref()
            .map_or(cursor.routed, |replay| replay.refused_edit);
        if refused && trace.len() <= SHORT {
            let mut nearby = edit
                .nearby(trace)
                .filter_map(|edit| self.replayer.replay(trace, &edit));
            replay = nearby.find(|replay| !replay.refused_edit).or(replay);
        }
        let replay = replay?;
        let allowed = replay.commands.len() >= self.replayer.floor().min(trace.len());
        // Another walk of the same length is not worth an execution.
        let sideways = cursor.routed
            && replay.trace.len() == trace.len()
            && replay.trace.kinds().ne(trace.kinds());
        let good = allowed && !sideways && replay.trace.is_smaller_than(trace);
        (good && !cursor.offered.contains(&replay.id()) && self.replayer.is_race_free(&replay))
            .then_some(replay)
    }

    /// The edits at the cursor's spot, or `None` at the end of the pass.
    fn edits_at(&self, cursor: &Cursor) -> Option<VecDeque<Edit>> {
        let pass = &cursor.passes()[cursor.pass];
        let budget = POLISH_BUDGET.0 + POLISH_BUDGET.1 * self.view.slots().len();
        if (cursor.polished > budget && pass.tier == Tier::Polish) || !uses(pass.name) {
            return None;
        }
        let edits = (pass.edits)(&self.view, &self.replayer, cursor.spot(self.view.shape))?;
        Some(match pass.quota {
            // A longer sequence has more ways to be stuck, and more to gain.
            Some(quota) => self.likeliest(
                edits,
                (quota * self.view.len().clamp(3, 18)).div_ceil(6),
                cursor,
            ),
            None => edits.into_iter().skip(cursor.index).collect(),
        })
    }

    /// The edits that end nearest the model state in which the test failed.
    fn likeliest(&self, edits: Vec<Edit>, quota: usize, cursor: &Cursor) -> VecDeque<Edit> {
        let affordable =
            (RANKING_BUDGET / (self.view.trace.len() + 1)).min(RANKED_PER_OFFER * quota);
        let (mut ranked, mut seen, mut perfect) = (Vec::new(), StableSet::default(), 0);
        for edit in edits.into_iter().take(affordable) {
            let Some(replay) = self
                .smaller(&edit, cursor)
                .filter(|replay| seen.insert(replay.id()))
            else {
                continue;
            };
            let distance = self.replayer.distance(&self.view.trace, &replay);
            ranked.push((distance, edit));
            perfect += usize::from(distance == 0);
            if perfect == quota {
                break;
            }
        }
        sort_by_number(&mut ranked, |&(distance, _)| distance.into());
        ranked
            .into_iter()
            .take(quota)
            .map(|(_, edit)| edit)
            .collect()
    }
}

impl<C: Model> Iterator for Candidates<C> {
    type Item = Commands<C>;

    fn next(&mut self) -> Option<Commands<C>> {
        if self.search.is_none()
            && self.cursor.pass < self.cursor.passes().len()
            && let Some(cut) = self.begin()
        {
            return Some(cut);
        }
        let (search, cursor) = (self.search.as_mut()?, &mut self.cursor);
        while let Some(pass) = cursor.passes().get(cursor.pass) {
            if search.edits.is_none() {
                search.edits = search.edits_at(cursor);
            }
            let Some(edits) = &mut search.edits else {
                cursor.next_pass(search.view.shape);
                continue;
            };
            let Some(edit) = edits.pop_front() else {
                search.edits = None;
                cursor.next_spot();
                continue;
            };
            let candidate = search.smaller(&edit, cursor).map(|replay| {
                Arc::make_mut(&mut cursor.offered).insert(replay.id());
                cursor.polished += usize::from(pass.tier == Tier::Polish);
                search.replayer.offer(replay, cursor.after_success())
            });
            cursor.index += 1;
            if candidate.is_some() {
                self.pass = pass.name;
                return candidate;
            }
        }
        None
    }
}

impl<C: Model> FusedIterator for Candidates<C> {}

impl<C: Model> Debug for Candidates<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Candidates").field("pass", &self.pass)).finish_non_exhaustive()
    }
}
