//! Draws the unknowns of a problem one by one, each from what the rules still allow.

use std::collections::VecDeque;

use fugato_core::Draw;

use super::problem::{Prior, Problem};
use super::rule::Unknown;
use super::space::{Space, next_up};
use crate::data::domains::Domain;
use crate::data::number::Number;
use crate::state::{Type, Value};

/// How often one propagation may visit a rule, on average. Rules in conflict, such as
/// `x < y` and `y < x`, would otherwise creep through a whole range.
const VISITS: usize = 32;
/// A variable that the log does not have is drawn from zero to this.
const DEFAULT_SPAN: Number = Number::Int(100);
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
    /// `None` if propagation finds a conflict.
    pub fn new(problem: &'b Problem<'a>) -> Option<Self> {
        let mut watchers = vec![Vec::new(); problem.spaces.len()];
        for (index, rule) in problem.rules.iter().enumerate() {
            (rule.unknowns().into_iter()).for_each(|x| watchers[x].push(index));
        }
        let (spaces, is_queued) = (problem.spaces.clone(), vec![false; problem.rules.len()]);
        let mut solver = Self {
            problem,
            spaces,
            watchers,
            is_queued,
        };
        let is_consistent = solver.propagate(Vec::new(), (0..problem.rules.len()).collect());
        is_consistent.then_some(solver)
    }

    pub fn value(&self, x: Unknown) -> Option<&Value> {
        self.spaces[x].fixed()
    }

    /// Fixes the wanted unknowns, and tells whether it could.
    pub fn solve(&mut self, wanted: impl Fn(Prior<'_>) -> bool, draw: &mut Draw) -> bool {
        let priors = &self.problem.priors;
        let mut open = Vec::from_iter((0..priors.len()).map(|x| (x, usual(priors[x]))));
        open.retain(|&(x, _)| self.value(x).is_none());
        // The narrowest go first, so that an argument is drawn and a total follows from it.
        open.sort_by(|(_, a), (_, b)| a.size().total_cmp(&b.size()));
        for (x, usual) in &open {
            self.restrict(*x, usual);
        }
        let mut open = open.iter().filter(|&&(x, _)| wanted(priors[x]));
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
            Space::Range(range) => {
                let (from, to) = nearest_part(range.low, range.high, usual);
                let drawn = draw_number(from, to, range.is_whole, draw);
                let near = [drawn, next_up(drawn), -next_up(-drawn), from, to];
                near.map(Number::value).into()
            }
            Space::Any => match self.problem.priors[x] {
                Prior::Values(domain, ty) => {
                    let value = invent(domain, ty, draw);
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
        let (mut undo, mut is_consistent) = (Vec::new(), true);
        let mut visits = VISITS * (self.problem.rules.len() + 1);
        loop {
            for (x, space) in changes.drain(..) {
                is_consistent &= !space.is_empty();
                if is_consistent && space != self.spaces[x] {
                    undo.push((x, std::mem::replace(&mut self.spaces[x], space)));
                    for &rule in &self.watchers[x] {
                        if !self.is_queued[rule] {
                            self.is_queued[rule] = true;
                            queue.push_back(rule);
                        }
                    }
                }
            }
            let Some(rule) = queue.pop_front() else { break };
            self.is_queued[rule] = false;
            if is_consistent && visits > 0 {
                visits -= 1;
                changes = self.problem.rules[rule].narrow(&self.spaces);
            }
        }
        if !is_consistent {
            (undo.into_iter().rev()).for_each(|(x, space)| self.spaces[x] = space);
        }
        is_consistent
    }
}

/// The values that are like those in the log.
fn usual(prior: Prior<'_>) -> Space {
    match prior {
        Prior::Given => Space::Any,
        Prior::Sizes(domain) => {
            let [low, high] = domain.sizes.unwrap_or([0, 4]);
            Space::between(Number::Int(low as i128), Number::Int(high as i128), true)
        }
        Prior::Values(domain, ty) => match ty {
            Type::Null => Space::only(Value::Null),
            Type::Boolean => Space::of([false, true].map(Value::Bool)),
            Type::Number => {
                let (low, high) = domain.numbers().unwrap_or((Number::ZERO, DEFAULT_SPAN));
                Space::between(low, high, domain.is_whole())
            }
            Type::Text if !domain.texts.is_empty() => {
                Space::of(domain.texts.iter().map(|it| it.as_str().into()))
            }
            Type::Text | Type::Array => Space::Any,
        },
    }
}

/// The part of a range that is nearest to the usual values, and narrow if it has none of them.
fn nearest_part(low: Number, high: Number, usual: &Space) -> (Number, Number) {
    let (from, to) = usual.ends().unwrap_or((Number::ZERO, DEFAULT_SPAN));
    let span = (to - from).min(DEFAULT_SPAN);
    if low > to {
        (low, high.min(low + span))
    } else if high < from {
        (low.max(high - span), high)
    } else {
        (low.max(from), high.min(to))
    }
}

fn draw_number(low: Number, high: Number, is_whole: bool, draw: &mut Draw) -> Number {
    match (low, high) {
        (Number::Int(low), Number::Int(high)) if is_whole => Number::Int(draw.range(low..=high)),
        _ => Number::Float(draw.range(low.float()..=high.float())),
    }
}

/// A value that no rule has narrowed.
fn invent(domain: &Domain, ty: Type, draw: &mut Draw) -> Value {
    match usual(Prior::Values(domain, ty)) {
        Space::Options(values) => draw.element(&values).clone(),
        Space::Range(it) => draw_number(it.low, it.high, it.is_whole, draw).value(),
        Space::Any if ty == Type::Text => {
            let lengths = domain.lengths.unwrap_or([0, 8]);
            let [shortest, longest] = lengths.map(|it| it.min(MAX_LENGTH));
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
                    let ty = *draw.element(&inner.types);
                    invent(inner, ty, draw)
                }),
                _ => Vec::new(),
            };
            Value::Array(elements.into())
        }
    }
}
