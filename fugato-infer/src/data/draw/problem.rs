//! Turns a constraint and an old state into unknowns and rules.

use super::rule::{Rule, Unknown};
use super::space::Space;
use crate::Value;
use crate::data::constraint::Step;
use crate::data::domains::Domain;
use crate::data::form::{Form, Op, Side};
use crate::data::number::Number;
use crate::data::term::{Kind, Term, View};

/// The most elements in a drawn array.
const MAX_SIZE: Number = Number::Int(1 << 16);

/// What a term stands for.
#[derive(Clone)]
pub(super) enum Shape {
    Scalar(Unknown),
    /// A size, and the elements once it is settled.
    Array(Unknown, Option<Vec<Unknown>>),
}

/// Where an unknown is drawn from, as far as the rules allow.
#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    Given,
    Values(&'a Domain, Kind),
    Sizes(&'a Domain),
}

#[derive(Default)]
pub(super) struct Problem<'a> {
    pub spaces: Vec<Space>,
    pub sources: Vec<Source<'a>>,
    pub rules: Vec<Rule>,
    /// For each variable that is open.
    pub shapes: Vec<Option<Shape>>,
}

/// What is settled about a variable before any rule is solved.
pub(super) struct Plan<'a> {
    pub variable: usize,
    pub domain: &'a Domain,
    pub kind: Kind,
    /// For an array, the type of each element.
    pub elements: Option<Vec<Kind>>,
}

impl<'a> Problem<'a> {
    pub fn new(step: &Step<'_>, forms: &[&Form], plans: &[Plan<'a>]) -> Self {
        let mut problem = Self {
            shapes: vec![None; step.new.len()],
            ..Self::default()
        };
        for plan in plans {
            problem.shapes[plan.variable] = Some(problem.declare(plan));
        }
        for form in forms {
            let problem = &mut problem;
            let rules = Lowering { problem, step }.rules(form);
            problem.rules.append(&mut rules.unwrap_or_default());
        }
        problem
    }

    fn declare(&mut self, plan: &Plan<'a>) -> Shape {
        if plan.kind != Kind::Array {
            return Shape::Scalar(self.scalar(plan.domain, plan.kind));
        }
        let Some(kinds) = &plan.elements else {
            let sizes = Space::between(Number::ZERO, MAX_SIZE, true);
            return Shape::Array(self.unknown(sizes, Source::Sizes(plan.domain)), None);
        };
        let domain = plan.domain.inner();
        let elements = kinds
            .iter()
            .map(|&kind| self.scalar(domain, kind))
            .collect();
        self.array(elements)
    }

    fn scalar(&mut self, domain: &'a Domain, kind: Kind) -> Unknown {
        let space = match kind {
            // The rules may call for another type than the one that was planned.
            _ if domain.types.len() != 1 && kind != Kind::Number => Space::Any,
            Kind::Number => Space::numbers(domain.is_whole()),
            Kind::Boolean => Space::of([false, true].map(Value::Bool)),
            _ => Space::Any,
        };
        self.unknown(space, Source::Values(domain, kind))
    }

    fn array(&mut self, elements: Vec<Unknown>) -> Shape {
        Shape::Array(
            self.given(Value::Int(elements.len() as i64)),
            Some(elements),
        )
    }

    fn given(&mut self, value: Value) -> Unknown {
        self.unknown(Space::only(value), Source::Given)
    }

    fn unknown(&mut self, space: Space, source: Source<'a>) -> Unknown {
        self.spaces.push(space);
        self.sources.push(source);
        self.spaces.len() - 1
    }

    fn known(&mut self, value: &Value) -> Shape {
        match value.as_array() {
            Some(elements) => {
                let elements = elements.iter().map(|it| self.given(it.clone())).collect();
                self.array(elements)
            }
            None => Shape::Scalar(self.given(value.clone())),
        }
    }
}

/// Makes the rules of one invariant. `None` stands for nothing to say, or not yet.
struct Lowering<'a, 'b> {
    problem: &'b mut Problem<'a>,
    step: &'b Step<'b>,
}

impl Lowering<'_, '_> {
    fn rules(&mut self, form: &Form) -> Option<Vec<Rule>> {
        let subject = self.shape(form.subject())?;
        match (form, subject) {
            (_, Shape::Array(_, elements)) if form.subject().view == View::Each => elements?
                .into_iter()
                .map(|it| self.of_scalar(it, form))
                .collect(),
            (_, Shape::Scalar(x)) => Some(vec![self.of_scalar(x, form)?]),
            (Form::Sorted(_, op), Shape::Array(_, elements)) => {
                let elements = elements?;
                let is_numeric = |x: &Unknown| {
                    matches!(self.problem.spaces[*x], Space::Range { .. })
                        || self.problem.spaces[*x]
                            .fixed()
                            .and_then(Number::of)
                            .is_some()
                };
                let in_order = |two: &[Unknown]| {
                    Rule::Sum(
                        vec![(Number::ONE, two[0]), (-Number::ONE, two[1])],
                        Number::ZERO,
                        *op,
                    )
                };
                (elements.iter().all(is_numeric))
                    .then(|| elements.windows(2).map(in_order).collect())
            }
            (Form::Compare(_, Op::Equal, side), Shape::Array(size, elements)) => {
                let Shape::Array(other_size, others) = self.side(side)? else {
                    return None;
                };
                let pairs = elements
                    .into_iter()
                    .flatten()
                    .zip(others.into_iter().flatten());
                Some(
                    pairs
                        .chain([(size, other_size)])
                        .map(|(x, y)| Rule::Same(x, y))
                        .collect(),
                )
            }
            _ => None,
        }
    }

    fn of_scalar(&mut self, x: Unknown, form: &Form) -> Option<Rule> {
        Some(match form {
            Form::Compare(
                _,
                op @ (Op::Equal | Op::Unequal),
                side @ (Side::Value(_) | Side::Term(_)),
            ) => {
                let y = match side {
                    Side::Value(value) => self.problem.given(value.clone()),
                    _ => self.side(side)?.scalar()?,
                };
                if *op == Op::Equal {
                    Rule::Same(x, y)
                } else {
                    Rule::Differ(x, y)
                }
            }
            Form::Compare(_, op, _) => {
                let (addends, constant) = form.difference()?;
                let mut unknowns = vec![(Number::ONE, x)];
                for &(factor, term) in &addends[1..] {
                    unknowns.push((factor, self.shape(term)?.scalar()?));
                }
                Rule::Sum(unknowns, constant, *op)
            }
            Form::OneOf(_, values) => Rule::Within(x, Space::of(values.iter().cloned())),
            Form::Member(_, array) => match self.shape(*array)? {
                Shape::Array(_, Some(elements)) => Rule::Among(x, elements),
                Shape::Array(size, None) => {
                    Rule::Within(size, Space::between(Number::ONE, MAX_SIZE, true))
                }
                Shape::Scalar(_) => return None,
            },
            Form::Exactly(_, condition) => {
                let y = self.shape(condition.subject())?.scalar()?;
                let cases = [
                    self.of_scalar(y, &condition.negated()?)?,
                    self.of_scalar(y, condition)?,
                ];
                Rule::Depending(x, cases.into())
            }
            Form::Is(..) | Form::Sorted(..) => return None,
        })
    }

    fn side(&mut self, side: &Side) -> Option<Shape> {
        match side {
            Side::Value(value) => Some(self.problem.known(value)),
            Side::Term(term) => self.shape(*term),
            Side::Sum(..) => None,
        }
    }

    fn shape(&mut self, term: Term) -> Option<Shape> {
        let open = self.problem.shapes[term.variable].as_ref();
        let Some(shape) = open.filter(|_| !term.old) else {
            return Some(self.problem.known(&self.step.value(term)?));
        };
        match (shape, term.view) {
            (shape, View::Whole) | (shape @ Shape::Array(..), View::Each) => Some(shape.clone()),
            (Shape::Scalar(_), _) => None,
            (Shape::Array(size, _), View::Size) => Some(Shape::Scalar(*size)),
            (&Shape::Array(size, None), View::Tail | View::Front) => {
                let shorter = self.problem.unknown(Space::numbers(true), Source::Given);
                let addends = vec![(Number::ONE, shorter), (-Number::ONE, size)];
                (self.problem.rules).push(Rule::Sum(addends, Number::ONE, Op::Equal));
                Some(Shape::Array(shorter, None))
            }
            (Shape::Array(_, elements), view) => match (elements.as_deref()?, view) {
                ([end, ..], View::First) | ([.., end], View::Last) => Some(Shape::Scalar(*end)),
                ([_, part @ ..], View::Tail) | ([part @ .., _], View::Front) => {
                    let part = part.to_vec();
                    Some(self.problem.array(part))
                }
                _ => None,
            },
        }
    }
}

impl Shape {
    fn scalar(self) -> Option<Unknown> {
        match self {
            Self::Scalar(x) => Some(x),
            Self::Array(..) => None,
        }
    }
}
