//! Passes that treat the commands of a `ROUTED` model as waypoints.
//!
//! They only delete or reorder; replay bridges the gaps. A span is *slack* if
//! `route` has a shorter way to the command after it. Nothing can be gained inside
//! a span that is not, which spares most searches and executions.

use std::ops::Range;

use super::atlas::Atlas;
use super::edit::Edit;
use super::explore::Explore;
use super::passes::Spot;
use super::replay::{Replayer, SHORT};
use super::view::View;
use crate::Model;
use crate::record::Record;
use crate::unwind::guard;

/// How many chunks of a size are looked at, to see if that size has any slack.
const SAMPLES: usize = 16;
/// Detours that overlap by all but this fraction count as one.
const OVERLAP: usize = 16;
/// The longest walk whose pairs of commands are all tried.
const PAIRED: usize = 48;
/// How many commands back to look for another way to the last place, and by how
/// many of the kinds on offer there.
const LOOK_BACK: (usize, usize) = (32, 4);
/// The most walks that a pass over the atlas offers.
const WALKS: usize = 200;

/// What passes may ask of a `ROUTED` model, whatever its type.
pub(super) trait Routes {
    /// Whether any of these spans, which are in order, is slack.
    fn any_slack(&self, view: &View, spans: &[Range<usize>]) -> bool;
    /// The first slack span from `from` on that holds no smaller one.
    fn detour(&self, view: &View, from: usize) -> Option<Range<usize>>;
    /// Shorter ways to where the walk ends: how many commands stay, and what follows.
    fn ways_to_the_end(&self, view: &View) -> Vec<(usize, Vec<usize>)>;
    /// A map of what shorter walks can reach, unless the model panics.
    fn atlas(&self, view: &View) -> Option<Atlas>;
}

/// Most bugs need only the command that fails.
pub(super) fn only_last(view: &View, _: &dyn Explore, spot: Spot) -> Option<Vec<Edit>> {
    spot.only().filter(|()| view.len() > 1)?;
    Some(vec![Edit::nearest().without_all(1..view.len())])
}

/// Chunks of halving size, from the back.
pub(super) fn chunks(view: &View, model: &dyn Explore, spot: Spot) -> Option<Vec<Edit>> {
    let (size, body) = (spot.chunk_size().filter(|&size| size > 1)?, view.body());
    if 3 * size / 2 > body.len() {
        return Some(Vec::new());
    }
    let ends = (body.start + 1..body.end + 1).rev().step_by(size);
    let chunks = Vec::from_iter(ends.map(|end| end.saturating_sub(size).max(1)..end));
    let samples = chunks.iter().rev().step_by(chunks.len().div_ceil(SAMPLES));
    if !model
        .routes()?
        .any_slack(view, &Vec::from_iter(samples.cloned()))
    {
        return (chunks.len() < SAMPLES).then(Vec::new);
    }
    let drop = |chunk| Edit::nearest().without_all(chunk);
    Some(chunks.into_iter().map(drop).collect())
}

/// Each smallest slack span. If one holds a command that the failure needs, so do
/// all the spans around it, and they need not be tried.
pub(super) fn detour(view: &View, model: &dyn Explore, spot: Spot) -> Option<Vec<Edit>> {
    let from = view.body().nth(spot.position)?;
    let (first, last) = view.searched.get();
    if first < from && from <= last {
        return Some(Vec::new());
    }
    let span = model.routes()?.detour(view, from)?;
    view.searched.set((from, span.start + span.len() / OVERLAP));
    Some(vec![Edit::nearest().without_all(span)])
}

/// What fails may be the place that the last command reaches, by whatever edge.
pub(super) fn same_place(view: &View, model: &dyn Explore, spot: Spot) -> Option<Vec<Edit>> {
    spot.only()?;
    let take = |(count, way): (usize, Vec<usize>)| {
        Edit::ending(
            view,
            count,
            way.into_iter().map(|kind| Record::new(kind, [].into())),
        )
    };
    Some(
        model
            .routes()?
            .ways_to_the_end(view)
            .into_iter()
            .map(take)
            .collect(),
    )
}

/// One or two commands, in either order, and then the last.
pub(super) fn few(view: &View, model: &dyn Explore, spot: Spot) -> Option<Vec<Edit>> {
    let last = view.len();
    spot.only().filter(|()| (2..=PAIRED).contains(&last))?;
    if let Some(atlas) = model.routes()?.atlas(view).filter(|atlas| atlas.complete) {
        let walks = atlas.through_few(&Vec::from_iter(view.trace.kinds().skip(1)));
        return Some(Vec::from_iter(
            walks
                .into_iter()
                .take(WALKS)
                .map(|walk| Edit::ending(view, 0, walk)),
        ));
    }
    let via = |indexes: &[usize]| {
        let records = indexes.iter().chain([&last]);
        Edit::ending(view, 0, records.map(|&index| view.record(index).clone()))
    };
    let mut edits = Vec::from_iter((1..last).map(|only| via(&[only])));
    for (first, second) in super::delete::pairs(1..last) {
        edits.extend([via(&[first, second]), via(&[second, first])]);
    }
    Some(edits)
}

/// On a small graph this proves that the walk is the shortest.
pub(super) fn every_shorter(view: &View, model: &dyn Explore, spot: Spot) -> Option<Vec<Edit>> {
    spot.only().filter(|()| (2..=SHORT).contains(&view.len()))?;
    let walks = model
        .routes()?
        .atlas(view)?
        .walks(view.len() - 1, WALKS)
        .into_iter();
    Some(walks.map(|walk| Edit::ending(view, 0, walk)).collect())
}

impl<C: Model> Routes for Replayer<C> {
    fn any_slack(&self, view: &View, spans: &[Range<usize>]) -> bool {
        let any = || {
            let (mut state, mut at) = (C::State::clone(&self.initial), 1);
            spans.iter().any(|span| {
                self.advance(&mut state, at..span.start);
                at = span.start;
                self.is_slack(view, &state, span.clone())
            })
        };
        guard(any).unwrap_or(true)
    }

    fn detour(&self, view: &View, from: usize) -> Option<Range<usize>> {
        let search = || {
            let mut state = C::State::clone(&self.initial);
            self.advance(&mut state, 1..from);
            let most = view.body().end - from;
            let reach = least(most, |length| {
                self.is_slack(view, &state, from..from + length)
            })?;
            let end = from + reach;
            let length = least(reach, |length| {
                let mut later = state.clone();
                self.advance(&mut later, from..end - length);
                self.is_slack(view, &later, end - length..end)
            })?;
            Some(end - length..end)
        };
        guard(search).unwrap_or(Some(from..from + 1))
    }

    fn ways_to_the_end(&self, view: &View) -> Vec<(usize, Vec<usize>)> {
        let search = || {
            let near = view.len().saturating_sub(LOOK_BACK.0);
            let mut state = C::State::clone(&self.initial);
            self.advance(&mut state, 1..near + 1);
            let mut starts = Vec::new();
            for count in near..view.len() {
                starts.push((count, state.clone()));
                self.advance(&mut state, count + 1..count + 2);
            }
            let shorter = |count: usize, start: &C::State| {
                let kinds = C::offered(&state).take(LOOK_BACK.1);
                let ways = kinds.filter_map(|kind| self.way(start, kind));
                let way = ways.min_by_key(|way| way.len())?;
                // The failure needs an arrival, and staying put is none.
                (!way.is_empty() && count + way.len() < view.len()).then(|| (count, way.to_vec()))
            };
            let mut latest = starts.iter().rev();
            let latest = latest.find_map(|(count, start)| shorter(*count, start));
            Vec::from_iter(shorter(0, &self.initial).into_iter().chain(latest))
        };
        guard(search).unwrap_or_default()
    }

    fn atlas(&self, view: &View) -> Option<Atlas> {
        guard(|| Atlas::new(self, view)).ok()
    }
}

impl<C: Model> Replayer<C> {
    /// Applies the commands that have these indexes in the trace.
    pub(super) fn advance(&self, state: &mut C::State, span: Range<usize>) {
        for command in &self.commands()[span.start - 1..span.end - 1] {
            command.next_state(state);
        }
    }

    /// `state` is that before the span. With no known way, only a replay can tell.
    fn is_slack(&self, view: &View, state: &C::State, span: Range<usize>) -> bool {
        let next = view.trace.records.get(span.end);
        next.and_then(|next| self.way(state, next.kind))
            .is_none_or(|way| way.len() < span.len())
    }
}

/// The least of `1..=most` that `holds`, if all above it do too. It is mostly small.
fn least(most: usize, holds: impl Fn(usize) -> bool) -> Option<usize> {
    let (mut low, mut high) = (0, 1);
    while !holds(high) {
        (high < most).then_some(())?;
        (low, high) = (high, most.min(2 * high));
    }
    while high - low > 1 {
        let middle = low.midpoint(high);
        *(if holds(middle) { &mut high } else { &mut low }) = middle;
    }
    Some(high)
}
