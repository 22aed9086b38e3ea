//! Replay for a `ROUTED` model: a command that cannot run is reached by `Model::route`.
//!
//! A *bridge* is the commands that are put in to reach it. A span of the sequence is a *detour*
//! if `route` has a shorter way to the command after it.

use std::borrow::Cow;
use std::cell::{LazyCell, RefCell};
use std::ops::Range;
use std::sync::Arc;

use super::state_graph::fingerprint;
use crate::choice::{Choice, Random, Record};
use crate::draw::{Draw, RandomSource, Repair, Source};
use crate::hash::StableMap;
use crate::model::Model;
use crate::replay::{Edit, PartialReplay, Replay, Replayer, SHORT};
use crate::unwind::attempt;

/// The most gaps that one replay bridges, besides that before the last command.
/// A deletion can upset thousands of later guards, and each would cost a search.
const MAX_GAPS: usize = 16;
/// How often to draw arguments at random if the simplest are not valid.
const RANDOM_TRIES: u64 = 64;
/// How many commands back to look for another way to where a walk ends.
const LOOK_BACK: usize = 32;
/// How many of the kinds on offer there stand for that place.
const PLACE_KINDS: usize = 4;

/// The kinds that lead to a command, if any are known.
type Route = Option<Arc<[usize]>>;

/// The routes found so far, by the hash of a state and the kind to reach.
pub(super) type RouteCache = RefCell<StableMap<(u64, usize), Route>>;

pub(super) struct Router<'a, C: Model> {
    pub replayer: &'a Replayer<C>,
    pub cache: &'a RouteCache,
}

impl<C: Model> Router<'_, C> {
    /// `Model::route`, asked as seldom as can be.
    fn route(&self, state: &C::State, kind: usize) -> Route {
        if self.replayer.rules().allows::<C>(state, kind) {
            return Some(Arc::default());
        }
        let key = fingerprint::<C>(state).map(|it| (it.hash, kind));
        if let Some(route) = key.and_then(|key| self.cache.borrow().get(&key).cloned()) {
            return route;
        }
        let route: Route = C::route(state, kind).map(Arc::from);
        if let Some(key) = key
            && route.as_ref().is_none_or(|route| route.len() <= SHORT)
        {
            self.cache.borrow_mut().insert(key, route.clone());
        }
        route
    }

    /// Replays an edit with bridges. `None` if that is longer than the recording, or if it
    /// `keeps_last` and the last command is lost.
    pub fn replay(&self, edit: &Edit, keeps_last: bool) -> Option<Replay<C>> {
        let (replayer, recording) = (self.replayer, &self.replayer.recording);
        // A bridge takes the arguments of a deleted command of its kind.
        let dropped = LazyCell::new(|| {
            let records = edit.dropped().map(|index| &recording.records[index]);
            StableMap::from_iter(records.map(|record| (record.kind, record)))
        });
        replayer.replay_with(edit, |partial, planned: &[Cow<'_, Record>]| {
            let mut gaps = 0;
            for (number, record) in (1..).zip(planned) {
                let is_last = number == planned.len();
                let is_allowed = replayer.rules().allows::<C>(&partial.state, record.kind);
                if !is_allowed && (is_last || gaps < MAX_GAPS) {
                    gaps += 1;
                    let route = self.route(&partial.state, record.kind).unwrap_or_default();
                    if partial.commands.len() + route.len() >= recording.len() {
                        return false;
                    }
                    self.bridge(partial, &route, &dropped);
                }
                // A record with nothing in it asks for any command of its kind.
                let made = match record.choices.is_empty() {
                    true => invent(
                        replayer,
                        &partial.state,
                        record.kind,
                        None,
                        &mut partial.draw,
                    ),
                    false => replayer.command(&partial.state, record, &mut partial.draw),
                };
                if made.is_none() && is_last && keeps_last {
                    return false;
                }
                partial.push(record, made);
            }
            partial.commands.len() <= recording.len()
        })
    }

    /// Adds a command of each kind, or none: half a bridge leads nowhere.
    fn bridge(
        &self,
        partial: &mut PartialReplay<C>,
        kinds: &[usize],
        like: &StableMap<usize, &Record>,
    ) {
        let (mut state, mut steps) = (partial.state.clone(), Vec::new());
        for &kind in kinds {
            let like = like.get(&kind).copied();
            let Some((command, record)) =
                invent(self.replayer, &state, kind, like, &mut partial.draw)
            else {
                return;
            };
            command.next_state(&mut state);
            steps.push((command, record));
        }
        partial.state = state;
        for (command, record) in steps {
            partial.commands.push(command);
            partial.records.push(record);
        }
    }

    /// Whether any of these spans of records, which are in order, is a detour.
    pub fn has_detour(&self, spans: &[Range<usize>]) -> bool {
        let (mut state, mut at) = (self.replayer.state_after(0), 1);
        for span in spans {
            self.replayer.advance(&mut state, at..span.start);
            at = span.start;
            if self.is_detour(&state, span.clone()) {
                return true;
            }
        }
        false
    }

    /// The first detour among these records that holds no smaller one.
    pub fn first_detour(&self, within: Range<usize>) -> Option<Range<usize>> {
        let (from, state) = (within.start, self.replayer.state_after(within.start - 1));
        let reach = least(within.len(), |length| {
            self.is_detour(&state, from..from + length)
        })?;
        let end = from + reach;
        let length = least(reach, |length| {
            let mut later = state.clone();
            self.replayer.advance(&mut later, from..end - length);
            self.is_detour(&later, end - length..end)
        })?;
        Some(end - length..end)
    }

    /// `state` is that before the span. With no known route, only a replay can tell.
    fn is_detour(&self, state: &C::State, span: Range<usize>) -> bool {
        let next = self.replayer.recording.records.get(span.end);
        let route = next.and_then(|next| self.route(state, next.kind));
        route.is_none_or(|route| route.len() < span.len())
    }

    /// Shorter ways to where the walk ends, from its start and from the latest state that has
    /// one: how many commands stay, and the kinds that follow.
    pub fn routes_to_the_end(&self) -> Vec<(usize, Vec<usize>)> {
        let length = self.replayer.recording.len();
        let near = length.saturating_sub(LOOK_BACK);
        let (mut state, mut starts) = (self.replayer.state_after(near), Vec::new());
        for count in near..length {
            starts.push((count, state.clone()));
            self.replayer.advance(&mut state, count + 1..count + 2);
        }
        let shorter = |count: usize, start: &C::State| {
            let kinds = C::offered(&state).take(PLACE_KINDS);
            let routes = kinds.filter_map(|kind| self.route(start, kind));
            let route = routes.min_by_key(|route| route.len())?;
            // The failure needs an arrival, and an empty route makes none.
            (!route.is_empty() && count + route.len() < length).then(|| (count, route.to_vec()))
        };
        let latest = starts
            .iter()
            .rev()
            .find_map(|(count, start)| shorter(*count, start));
        Vec::from_iter(
            shorter(0, self.replayer.initial())
                .into_iter()
                .chain(latest),
        )
    }
}

/// A command of `kind`: with the arguments of `like`, or else the simplest, or else any that
/// are valid.
pub(super) fn invent<C: Model>(
    replayer: &Replayer<C>,
    state: &C::State,
    kind: usize,
    like: Option<&Record>,
    draw: &mut Draw,
) -> Option<(C, Record)> {
    if !replayer.rules().allows::<C>(state, kind) {
        return None;
    }
    let repair = std::mem::replace(&mut draw.replay_source().repair, Repair::Nearest);
    let next_var = draw.replay_source().next_var;
    let mut make = |choices| replayer.command(state, &Record::new(kind, choices), draw);
    let made = (like.and_then(|like| make(Arc::clone(&like.choices))))
        .or_else(|| make(Arc::default()))
        .or_else(|| make(random_choices(replayer, state, kind, next_var)?));
    draw.replay_source().repair = repair;
    made
}

/// Draws that gave a valid command. The seeds are fixed, so that shrinking repeats.
fn random_choices<C: Model>(
    replayer: &Replayer<C>,
    state: &C::State,
    kind: usize,
    next_var: u32,
) -> Option<Arc<[Choice]>> {
    for seed in 0..RANDOM_TRIES {
        let source = RandomSource::new(Random::new(seed), false, next_var);
        let mut draw = Draw::new(Source::Random(source), &replayer.rules().weights);
        let command = attempt(|| C::args(state, kind, &mut draw));
        let tape = &draw.random_source().tape;
        if command.is_some_and(|command| command.valid(state)) {
            return Some(tape.iter().copied().map(Choice::word).collect());
        }
        // With nothing drawn, another try would end the same way.
        if tape.is_empty() {
            break;
        }
    }
    None
}

/// The least of `1..=most` that `holds`, given that all above it do too. It is mostly small.
fn least(most: usize, holds: impl Fn(usize) -> bool) -> Option<usize> {
    let (mut low, mut high) = (0, 1);
    while !holds(high) {
        if high >= most {
            return None;
        }
        (low, high) = (high, most.min(2 * high));
    }
    while high - low > 1 {
        let middle = low.midpoint(high);
        if holds(middle) {
            high = middle;
        } else {
            low = middle;
        }
    }
    Some(high)
}
