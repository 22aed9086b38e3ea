//! Turns a constraint and an old state into unknowns and rules.

use std::iter::zip;

use super::rule::{Rule, Unknown};
use super::space::Space;
use crate::data::constraint::PartialStep;
use crate::data::domains::Domain;
use crate::data::formula::{Formula, Op, Side};
use crate::data::number::Number;
use crate::data::term::{Term, View};
use crate::state::{Type, Value};

/// The most elements in a drawn array.
const MAX_SIZE: Number = Number::Int(1 << 16);

/// What a term stands for.
#[derive(Clone)]
pub(super) enum Operand {
    Scalar(Unknown),
    /// A size, and the elements once it is settled.
    Array(Unknown, Option<Vec<Unknown>>),
}

/// Where an unknown is drawn from, as far as the rules allow.
#[derive(Clone, Copy)]
pub(super) enum Prior<'a> {
    Given,
    Values(&'a Domain, Type),
    Sizes(&'a Domain),
}

#[derive(Default)]
pub(super) struct Problem<'a> {
    pub spaces: Vec<Space>,
    pub priors: Vec<Prior<'a>>,
    pub rules: Vec<Rule>,
    /// For each variable that is open.
    pub operands: Vec<Option<Operand>>,
}

/// What is settled about a variable before any rule is solved.
pub(super) struct Plan<'a> {
    pub variable: usize,
    pub domain: &'a Domain,
    pub ty: Type,
    /// For an array, the type of each element.
    pub elements: Option<Vec<Type>>,
}

impl<'a> Problem<'a> {
    pub fn new(step: &PartialStep<'_>, formulas: &[&Formula], plans: &[Plan<'a>]) -> Self {
        let mut problem = Self {
            operands: vec![None; step.new.len()],
            ..Self::default()
        };
        for plan in plans {
            problem.operands[plan.variable] = Some(problem.declare(plan));
        }
        for formula in formulas {
            let problem = &mut problem;
            let rules = Lowering { problem, step }.rules(formula);
            problem.rules.append(&mut rules.unwrap_or_default());
        }
        problem
    }

    fn declare(&mut self, plan: &Plan<'a>) -> Operand {
        if plan.ty != Type::Array {
            return Operand::Scalar(self.scalar(plan.domain, plan.ty));
        }
        let Some(types) = &plan.elements else {
            let sizes = Space::between(Number::ZERO, MAX_SIZE, true);
            return Operand::Array(self.unknown(sizes, Prior::Sizes(plan.domain)), None);
        };
        let domain = plan.domain.inner();
        let elements = Vec::from_iter(types.iter().map(|&ty| self.scalar(domain, ty)));
        self.array(elements)
    }

    fn scalar(&mut self, domain: &'a Domain, ty: Type) -> Unknown {
        let space = match ty {
            // The rules may call for another type than the one that was planned.
            _ if domain.types.len() != 1 && ty != Type::Number => Space::Any,
            Type::Number => Space::numbers(domain.is_whole()),
            Type::Boolean => Space::of([false, true].map(Value::Bool)),
            _ => Space::Any,
        };
        self.unknown(space, Prior::Values(domain, ty))
    }

    fn array(&mut self, elements: Vec<Unknown>) -> Operand {
        let size = self.given(Value::Int(elements.len() as i64));
        Operand::Array(size, Some(elements))
    }

    fn given(&mut self, value: Value) -> Unknown {
        self.unknown(Space::only(value), Prior::Given)
    }

    fn unknown(&mut self, space: Space, prior: Prior<'a>) -> Unknown {
        self.spaces.push(space);
        self.priors.push(prior);
        self.spaces.len() - 1
    }

    fn known(&mut self, value: &Value) -> Operand {
        match value.as_array() {
            Some(elements) => {
                let elements = elements.iter().map(|it| self.given(it.clone())).collect();
                self.array(elements)
            }
            None => Operand::Scalar(self.given(value.clone())),
        }
    }
}

/// Turns one invariant into rules. Its methods give `None` if no rule can express the
/// invariant, or if it is about the elements of an array whose size is still open.
struct Lowering<'a, 'b> {
    problem: &'b mut Problem<'a>,
    step: &'b PartialStep<'b>,
}

impl Lowering<'_, '_> {
    fn rules(&mut self, formula: &Formula) -> Option<Vec<Rule>> {
        let subject = self.operand(formula.subject())?;
        match (formula, subject) {
            (_, Operand::Array(_, elements)) if formula.subject().view == View::Each => {
                (elements?.iter().map(|&it| self.of_scalar(it, formula))).collect()
            }
            (_, Operand::Scalar(x)) => Some(vec![self.of_scalar(x, formula)?]),
            (Formula::Sorted(_, op), Operand::Array(_, elements)) => {
                let elements = elements?;
                let is_numeric = |&x: &Unknown| match &self.problem.spaces[x] {
                    Space::Range(_) => true,
                    space => space.fixed().and_then(Number::of).is_some(),
                };
                let in_order = |two: &[Unknown]| {
                    let difference = vec![(Number::ONE, two[0]), (-Number::ONE, two[1])];
                    Rule::Sum(difference, Number::ZERO, *op)
                };
                (elements.iter().all(is_numeric))
                    .then(|| elements.windows(2).map(in_order).collect())
            }
            (Formula::Compare(_, Op::Equal, side), Operand::Array(size, elements)) => {
                let Operand::Array(other_size, others) = self.side(side)? else {
                    return None;
                };
                let pairs = zip(elements.unwrap_or_default(), others.unwrap_or_default());
                let pairs = pairs.chain([(size, other_size)]);
                Some(pairs.map(|(x, y)| Rule::Same(x, y)).collect())
            }
            _ => None,
        }
    }

    fn of_scalar(&mut self, x: Unknown, formula: &Formula) -> Option<Rule> {
        Some(match formula {
            Formula::Compare(_, op, side @ (Side::Value(_) | Side::Term(_))) if !op.is_order() => {
                let y = match side {
                    Side::Value(value) => self.problem.given(value.clone()),
                    _ => self.side(side)?.scalar()?,
                };
                match op {
                    Op::Equal => Rule::Same(x, y),
                    _ => Rule::Differ(x, y),
                }
            }
            Formula::Compare(_, op, _) => {
                let (addends, constant) = formula.difference()?;
                let mut unknowns = vec![(Number::ONE, x)];
                for &(factor, term) in &addends[1..] {
                    unknowns.push((factor, self.operand(term)?.scalar()?));
                }
                Rule::Sum(unknowns, constant, *op)
            }
            Formula::OneOf(_, values) => Rule::Within(x, Space::of(values.iter().cloned())),
            Formula::Member(_, array) => match self.operand(*array)? {
                Operand::Array(_, Some(elements)) => Rule::Among(x, elements),
                Operand::Array(size, None) => {
                    Rule::Within(size, Space::between(Number::ONE, MAX_SIZE, true))
                }
                Operand::Scalar(_) => return None,
            },
            Formula::Exactly(_, condition) => {
                let y = self.operand(condition.subject())?.scalar()?;
                let cases = [
                    self.of_scalar(y, &condition.negated()?)?,
                    self.of_scalar(y, condition)?,
                ];
                Rule::Depending(x, cases.into())
            }
            Formula::Is(..) | Formula::Sorted(..) => return None,
        })
    }

    fn side(&mut self, side: &Side) -> Option<Operand> {
        match side {
            Side::Value(value) => Some(self.problem.known(value)),
            Side::Term(term) => self.operand(*term),
            Side::Sum(..) => None,
        }
    }

    fn operand(&mut self, term: Term) -> Option<Operand> {
        let open = self.problem.operands[term.variable].as_ref();
        let Some(operand) = open.filter(|_| !term.old) else {
            return Some(self.problem.known(&self.step.value(term)?));
        };
        match (operand, term.view) {
            (operand, View::Whole) | (operand @ Operand::Array(..), View::Each) => {
                Some(operand.clone())
            }
            (Operand::Scalar(_), _) => None,
            (Operand::Array(size, _), View::Size) => Some(Operand::Scalar(*size)),
            (&Operand::Array(size, None), View::Tail | View::Front) => {
                let shorter = self.problem.unknown(Space::numbers(true), Prior::Given);
                let addends = vec![(Number::ONE, shorter), (-Number::ONE, size)];
                (self.problem.rules).push(Rule::Sum(addends, Number::ONE, Op::Equal));
                Some(Operand::Array(shorter, None))
            }
            (Operand::Array(_, elements), view) => match (elements.as_deref()?, view) {
                ([end, ..], View::First) | ([.., end], View::Last) => Some(Operand::Scalar(*end)),
                ([_, part @ ..], View::Tail) | ([part @ .., _], View::Front) => {
                    let part = part.to_vec();
                    Some(self.problem.array(part))
                }
                _ => None,
            },
        }
    }
}

impl Operand {
    fn scalar(self) -> Option<Unknown> {
        match self {
            Self::Scalar(x) => Some(x),
            Self::Array(..) => None,
        }
    }
}
