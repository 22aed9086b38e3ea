//! What the shrinker may ask of a model about a failing sequence.

use std::cell::OnceCell;
use std::ops::Range;

use super::router::{RouteCache, Router};
use super::shortcuts::{Shortcut, likely_moves, shortcuts};
use super::state_graph::fingerprint;
use super::walks::Walks;
use crate::choice::Record;
use crate::model::Model;
use crate::replay::{Edit, Replay, Replayer, SHORT, View};
use crate::text::Fingerprint;
use crate::unwind::guard;

/// What ending in another kind of command adds to a distance.
const OTHER_KIND: u32 = 100;

/// The questions of the passes. As a trait object it lets all models share the passes' code.
/// A model that panics gives the answer that loses nothing.
pub(crate) trait Explore {
    /// Whether commands may be made up or moved, as opposed to only deleted.
    fn may_invent(&self) -> bool;
    /// Some commands that could follow the first `count`.
    fn moves_after(&self, view: &View, count: usize) -> Vec<Record>;
    /// Ways between states of the sequence that are shorter than its own.
    fn shortcuts(&self, view: &View) -> Vec<Shortcut>;

    /// Whether `route` beats any of these spans of records, which are in order.
    fn has_detour(&self, spans: &[Range<usize>]) -> bool;
    /// The first span among these records that `route` beats, and that holds no smaller one.
    fn first_detour(&self, within: Range<usize>) -> Option<Range<usize>>;
    /// Shorter routes to where the walk ends: how many commands stay, and the kinds that follow.
    fn routes_to_the_end(&self) -> Vec<(usize, Vec<usize>)>;
    /// The walks that are shorter than this one.
    fn walks(&self) -> Option<Walks>;
}

pub(crate) struct Explorer<C: Model> {
    pub replayer: Replayer<C>,
    /// Whether the sequence is a walk, whose gaps replay bridges.
    pub is_walk: bool,
    fingerprints: OnceCell<Vec<Fingerprint>>,
    routes: RouteCache,
}

impl<C: Model> Explorer<C> {
    pub fn new(replayer: Replayer<C>) -> Self {
        // A bridge has no place in a branch, so a race shrinks as any other sequence does.
        let is_sequential = replayer.recording.parallel().is_empty();
        Self {
            is_walk: C::ROUTED && replayer.may_invent() && is_sequential,
            replayer,
            fingerprints: OnceCell::new(),
            routes: RouteCache::default(),
        }
    }

    /// Its users test `ROUTED` first, which leaves the code for walks out of other models' builds.
    fn router(&self) -> Router<'_, C> {
        Router {
            replayer: &self.replayer,
            cache: &self.routes,
        }
    }

    /// Replays an edit. A walk's gaps are bridged, and if it `keeps_last`, it must still end in
    /// its last command.
    pub fn replay(&self, edit: &Edit, keeps_last: bool) -> Option<Replay<C>> {
        if C::ROUTED && self.is_walk {
            return self.router().replay(edit, keeps_last);
        }
        self.replayer.replay(edit)
    }

    /// That of the initial state and of the state after each command. Empty if the sequence is
    /// long or a state is large.
    fn fingerprints(&self) -> &[Fingerprint] {
        let all = || {
            let mut state = self.replayer.state_after(0);
            let mut all = vec![fingerprint::<C>(&state)?];
            for command in self.replayer.commands() {
                command.next_state(&mut state);
                all.push(fingerprint::<C>(&state)?);
            }
            Some(all)
        };
        self.fingerprints
            .get_or_init(|| match self.replayer.recording.len() {
                ..=SHORT => guard(all).ok().flatten().unwrap_or_default(),
                _ => Vec::new(),
            })
    }

    /// How unlike the end of the failing sequence the end of a candidate is.
    pub fn distance(&self, replay: &Replay<C>) -> u32 {
        let ends = self
            .fingerprints()
            .last()
            .zip(fingerprint::<C>(&replay.last));
        let is_other_kind =
            self.replayer.recording.kinds().last() != replay.recording.kinds().last();
        OTHER_KIND * u32::from(is_other_kind) + ends.map_or(0, |(own, other)| own.distance(&other))
    }
}

impl<C: Model> Explore for Explorer<C> {
    fn may_invent(&self) -> bool {
        self.replayer.may_invent()
    }

    fn moves_after(&self, view: &View, count: usize) -> Vec<Record> {
        let earlier = &view.recording.records[..=count];
        let moves = guard(|| {
            let state = self.replayer.state_after(count);
            likely_moves(&self.replayer, view, &state, earlier)
        });
        let moves = moves.unwrap_or_default().into_iter();
        moves.map(|(_, record)| record).collect()
    }

    fn shortcuts(&self, view: &View) -> Vec<Shortcut> {
        guard(|| shortcuts(&self.replayer, view, self.fingerprints())).unwrap_or_default()
    }

    fn has_detour(&self, spans: &[Range<usize>]) -> bool {
        C::ROUTED && guard(|| self.router().has_detour(spans)).unwrap_or(true)
    }

    fn first_detour(&self, within: Range<usize>) -> Option<Range<usize>> {
        if !C::ROUTED {
            return None;
        }
        let first = within.start..within.start + 1;
        guard(|| self.router().first_detour(within)).unwrap_or(Some(first))
    }

    fn routes_to_the_end(&self) -> Vec<(usize, Vec<usize>)> {
        if !C::ROUTED {
            return Vec::new();
        }
        guard(|| self.router().routes_to_the_end()).unwrap_or_default()
    }

    fn walks(&self) -> Option<Walks> {
        if !C::ROUTED {
            return None;
        }
        guard(|| Walks::new(&self.replayer)).ok()
    }
}
