//! Replay for a `ROUTED` model: a command that cannot run is reached by `route`.

use std::borrow::Cow;
use std::cell::{LazyCell, RefCell};
use std::sync::Arc;

use super::edit::Edit;
use super::replay::{Replayer, SHORT, print_state};
use super::trace::Trace;
use crate::draw::{Dice, Fit, Random, Source};
use crate::hash::StableMap;
use crate::record::{Answer, Choice, Record, Site};
use crate::unwind::attempt;
use crate::weights::Weights;
use crate::{Draw, Model};

/// The most gaps that one replay bridges, besides that before the last command.
/// A deletion can upset thousands of later guards, and each would cost a search.
const GAPS: usize = 16;
/// How often to draw arguments at random if the simplest are not valid.
const RANDOM_TRIES: u64 = 64;

type Way = Option<Arc<[usize]>>;

pub(super) struct Router {
    /// Whether the test stopped at the last command, which must then stay.
    keeps_last: bool,
    /// By the fingerprint of a state, and the kind to reach.
    ways: RefCell<StableMap<(u64, usize), Way>>,
}

impl Router {
    pub fn new(keeps_last: bool) -> Self {
        Self {
            keeps_last,
            ways: RefCell::default(),
        }
    }
}

impl<C: Model> Replayer<C> {
    /// `Model::route`, asked as seldom as can be.
    pub(super) fn way(&self, state: &C::State, kind: usize) -> Way {
        if self.allows(state, kind) {
            return Some(Arc::default());
        }
        let ways = &self.router.as_ref()?.ways;
        let key = print_state::<C>(state).map(|print| (print.hash, kind));
        if let Some(way) = key.and_then(|key| ways.borrow().get(&key).cloned()) {
            return way;
        }
        let way: Way = C::route(state, kind).map(Arc::from);
        if way.as_ref().is_none_or(|way| way.len() <= SHORT) {
            ways.borrow_mut().extend(key.map(|key| (key, way.clone())));
        }
        way
    }

    /// The commands of `plan` with those that lead to them, and whether an edited
    /// one was refused. `None` if they exceed `room`, or the failing one is lost.
    pub(super) fn bridged(
        &self,
        trace: &Trace,
        edit: &Edit,
        plan: Vec<Cow<'_, Record>>,
        room: usize,
        state: &mut C::State,
        draw: &mut Draw,
    ) -> Option<(Vec<(C, Record)>, bool)> {
        let keeps_last = self.router.as_ref()?.keeps_last;
        let dropped = LazyCell::new(|| {
            let records = edit.dropped().map(|index| &trace.records[index]);
            StableMap::from_iter(records.map(|record| (record.kind, record)))
        });
        let (mut steps, mut gaps, mut refused_edit) = (Vec::new(), 0, false);
        for (number, record) in (1..).zip(&plan) {
            let last = number == plan.len();
            if !self.allows(state, record.kind) && (last || gaps < GAPS) {
                gaps += 1;
                let way = self.way(state, record.kind).unwrap_or_default();
                if steps.len() + way.len() >= room {
                    return None;
                }
                // Half a bridge leads nowhere, so it is built on a copy.
                let mut ahead = state.clone();
                let cross = |kind: &usize| {
                    let step = self.invent(&ahead, *kind, dropped.get(kind).copied(), draw)?;
                    step.0.next_state(&mut ahead);
                    Some(step)
                };
                if let Some(bridge) = way.iter().map(cross).collect::<Option<Vec<_>>>() {
                    steps.extend(bridge);
                    *state = ahead;
                }
            }
            // A record with nothing in it asks for any command of its kind.
            let step = match record.choices.is_empty() {
                true => self.invent(state, record.kind, None, draw),
                false => self.command(state, record, draw),
            };
            match step {
                Some(step) => {
                    step.0.next_state(state);
                    steps.push(step);
                }
                None if last && keeps_last => return None,
                None => refused_edit |= matches!(record, Cow::Owned(_)),
            }
        }
        (steps.len() <= room).then_some((steps, refused_edit))
    }

    /// A command of `kind`: with the arguments of `like`, or else the simplest, or
    /// else any that are valid.
    pub(super) fn invent(
        &self,
        state: &C::State,
        kind: usize,
        like: Option<&Record>,
        draw: &mut Draw,
    ) -> Option<(C, Record)> {
        self.allows(state, kind).then_some(())?;
        let fit = std::mem::replace(&mut draw.script().fit, Fit::Nearest);
        let next_var = draw.script().next_var;
        let weights = draw.weights.clone();
        let mut make = |choices| self.command(state, &Record::new(kind, choices), draw);
        let step = (like.and_then(|like| make(Arc::clone(&like.choices))))
            .or_else(|| make(Arc::default()))
            .or_else(|| make(random_choices::<C>(state, kind, next_var, &weights)?));
        draw.script().fit = fit;
        step
    }
}

/// Draws that gave a valid command. The seeds are fixed, so that shrinking repeats.
fn random_choices<C: Model>(
    state: &C::State,
    kind: usize,
    next_var: u32,
    weights: &Weights,
) -> Option<Arc<[Choice]>> {
    for seed in 0..RANDOM_TRIES {
        let mut draw = Draw::new(
            Source::Dice(Dice::new(Random::new(seed), false, next_var)),
            weights,
        );
        let command = attempt(|| C::args(state, kind, &mut draw));
        let tape = &draw.dice().tape;
        if command.is_some_and(|command| command.valid(state)) {
            let choice = |&word| Choice {
                site: Site::ANY,
                answer: Answer::Word(word),
            };
            return Some(tape.iter().map(choice).collect());
        }
        if tape.is_empty() {
            break;
        }
    }
    None
}
