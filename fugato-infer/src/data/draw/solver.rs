//! Draws the unknowns of a problem one by one, each from what the rules still allow.

use std::collections::VecDeque;

use fugato_core::Draw;

use super::problem::{Problem, Source};
use super::rule::Unknown;
use super::space::{Space, next_up};
use crate::Value;
use crate::data::domains::Domain;
use crate::data::number::Number;
use crate::data::term::Kind;

/// How often one propagation may visit a rule, on average. Rules in conflict, such as
/// `x < y` and `y < x`, would otherwise creep through a whole range.
const VISITS: usize = 32;
/// How far the numbers reach of a variable that the log does not have.
const UNKNOWN_REACH: Number = Number::Int(100);
/// The longest text that is made up.
const MAX_LENGTH: usize = 1024;
/// A longer text than this repeats itself, since each letter that is drawn must be shrunk.
const MAX_LETTERS: usize = 32;

pub(super) struct Solver<'a, 'b> {
    problem: &'b Problem<'a>,
    spaces: Vec<Space>,
    /// For each unknown, the rules that have it.
    watchers: Vec<Vec<usize>>,
    is_queued: Vec<bool>,
}

impl<'a, 'b> Solver<'a, 'b> {
    /// `None` if the rules are in plain conflict.
    pub fn new(problem: &'b Problem<'a>) -> Option<Self> {
        let mut watchers = vec![Vec::new(); problem.spaces.len()];
        for (index, rule) in problem.rules.iter().enumerate() {
            rule.unknowns()
                .into_iter()
                .for_each(|x| watchers[x].push(index));
        }
        let (spaces, is_queued) = (problem.spaces.clone(), vec![false; problem.rules.len()]);
        let mut solver = Self {
            problem,
            spaces,
            watchers,
            is_queued,
        };
        (solver.propagate(Vec::new(), (0..problem.rules.len()).collect())).then_some(solver)
    }

    pub fn value(&self, x: Unknown) -> Option<&Value> {
        self.spaces[x].fixed()
    }

    /// Fixes the wanted unknowns, and tells whether it could.
    pub fn solve(&mut self, wanted: impl Fn(Source<'_>) -> bool, draw: &mut Draw) -> bool {
        let sources = &self.problem.sources;
        let mut open = Vec::from_iter((0..sources.len()).map(|x| (x, usual(sources[x]))));
        open.retain(|it| self.value(it.0).is_none());
        // The narrowest go first, so that an argument is drawn and a total follows from it.
        open.sort_by(|a, b| a.1.breadth().total_cmp(&b.1.breadth()));
        for (x, usual) in &open {
            self.restrict(*x, usual);
        }
        let mut open = open.iter().filter(|it| wanted(sources[it.0]));
        open.all(|(x, usual)| self.value(*x).is_some() || self.fix(*x, usual, draw))
    }

    fn fix(&mut self, x: Unknown, usual: &Space, draw: &mut Draw) -> bool {
        // If the value that is drawn fails, those after it are tried in turn.
        let tries = match self.spaces[x].clone() {
            Space::Options(mut values) => {
                let first = draw.range(0..values.len());
                values.rotate_left(first);
                values
            }
            Space::Range {
                low,
                high,
                is_whole,
            } => {
                let (from, to) = nearest(low, high, usual);
                let drawn = match (from, to) {
                    (Number::Int(from), Number::Int(to)) if is_whole => {
                        Number::Int(draw.range(from..=to))
                    }
                    _ => Number::Float(draw.range(from.float()..=to.float())),
                };
                let near = [drawn, next_up(drawn), -next_up(-drawn), from, to];
                near.map(Number::value).into()
            }
            Space::Any => match self.problem.sources[x] {
                Source::Values(domain, kind) => {
                    let value = invent(domain, kind, draw);
                    let other = Value::from(format!("{}a", value.as_str().unwrap_or("")));
                    vec![value, other]
                }
                _ => Vec::new(),
            },
        };
        (tries.into_iter()).any(|value| self.restrict(x, &Space::only(value)))
    }

    /// Narrows an unknown, unless that leads to a conflict.
    fn restrict(&mut self, x: Unknown, space: &Space) -> bool {
        let narrowed = self.spaces[x].meet(space);
        self.propagate(vec![(x, narrowed)], VecDeque::new())
    }

    /// Makes some changes and all that follow, or none if they end in a conflict.
    fn propagate(
        &mut self,
        mut changes: Vec<(Unknown, Space)>,
        mut queue: VecDeque<usize>,
    ) -> bool {
        let (mut undo, mut is_sound) = (Vec::new(), true);
        let mut visits = VISITS * (self.problem.rules.len() + 1);
        loop {
            for (x, space) in changes.drain(..) {
                is_sound &= !space.is_empty();
                if is_sound && space != self.spaces[x] {
                    undo.push((x, std::mem::replace(&mut self.spaces[x], space)));
                    let idle = self.watchers[x]
                        .iter()
                        .filter(|&&it| !std::mem::replace(&mut self.is_queued[it], true));
                    queue.extend(idle);
                }
            }
            let Some(rule) = queue.pop_front() else { break };
            self.is_queued[rule] = false;
            if is_sound && visits > 0 {
                visits -= 1;
                changes = self.problem.rules[rule].narrow(&self.spaces);
            }
        }
        if !is_sound {
            (undo.into_iter().rev()).for_each(|(x, space)| self.spaces[x] = space);
        }
        is_sound
    }
}

/// The values that are like those in the log.
fn usual(source: Source<'_>) -> Space {
    match source {
        Source::Given => Space::Any,
        Source::Sizes(domain) => {
            let [low, high] = domain
                .sizes
                .unwrap_or([0, 4])
                .map(|it| Number::Int(it as i128));
            Space::between(low, high, true)
        }
        Source::Values(domain, kind) => match kind {
            Kind::Null => Space::only(Value::Null),
            Kind::Boolean => Space::of([false, true].map(Value::Bool)),
            Kind::Number => {
                let (low, high) = domain.numbers().unwrap_or((Number::ZERO, UNKNOWN_REACH));
                Space::between(low, high, domain.is_whole())
            }
            Kind::Text if !domain.texts.is_empty() => {
                Space::of(domain.texts.iter().map(|it| it.as_str().into()))
            }
            Kind::Text | Kind::Array => Space::Any,
        },
    }
}

/// The part of a range that is nearest to the usual values, and narrow if it has none of them.
fn nearest(low: Number, high: Number, usual: &Space) -> (Number, Number) {
    let (from, to) = usual.ends().unwrap_or((Number::ZERO, UNKNOWN_REACH));
    let reach = (to - from).min(UNKNOWN_REACH);
    match () {
        () if low > to => (low, high.min(low + reach)),
        () if high < from => (low.max(high - reach), high),
        () => (low.max(from), high.min(to)),
    }
}

/// A value that no rule has narrowed.
fn invent(domain: &Domain, kind: Kind, draw: &mut Draw) -> Value {
    match usual(Source::Values(domain, kind)) {
        Space::Options(values) => draw.element(&values).clone(),
        Space::Range {
            low: Number::Int(low),
            high: Number::Int(high),
            ..
        } => Number::Int(draw.range(low..=high)).value(),
        Space::Range { low, high, .. } => Value::Float(draw.range(low.float()..=high.float())),
        Space::Any if kind == Kind::Text => {
            let [shortest, longest] = domain
                .lengths
                .unwrap_or([0, 8])
                .map(|it| it.min(MAX_LENGTH));
            if longest <= MAX_LETTERS {
                return draw.string(shortest..=longest, 'a'..='z').into();
            }
            let length = draw.range(shortest..=longest);
            let letters = draw.string(MAX_LETTERS / 4..=MAX_LETTERS, 'a'..='z');
            String::from_iter(letters.chars().cycle().take(length)).into()
        }
        Space::Any => {
            let [least, most] = domain.sizes.unwrap_or([0, 0]).map(|it| it.min(MAX_LENGTH));
            let elements = match domain.elements.as_deref() {
                Some(inner) if !inner.types.is_empty() => draw.vec(least..=most, |draw| {
                    let kind = *draw.element(&inner.types);
                    invent(inner, kind, draw)
                }),
                _ => Vec::new(),
            };
            Value::Array(elements.into())
        }
    }
}
