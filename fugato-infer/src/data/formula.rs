//! The shapes of invariants, and what each one means.

use std::cmp::Ordering;

use super::number::{Number, ROUNDING};
use super::term::{Cell, Term, View};
use crate::state::{Type, Value};

/// An invariant whose variables are numbered.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Formula {
    Compare(Term, Op, Side),
    OneOf(Term, Vec<Value>),
    Is(Term, Type),
    /// The first is an element of the second.
    Member(Term, Term),
    Sorted(Term, Op),
    /// The boolean is true exactly when the comparison holds.
    Exactly(Term, Box<Formula>),
}

/// The right side of a comparison.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Side {
    Value(Value),
    Term(Term),
    /// Multiples of terms, and a constant.
    Sum(Vec<(Number, Term)>, Number),
}

impl Side {
    /// A sum in normal form, so that it equals what its text is parsed as.
    pub fn sum(addends: Vec<(Number, Term)>, constant: Number) -> Self {
        match addends[..] {
            [(factor, term)] if factor == Number::ONE && constant == Number::ZERO => {
                Self::Term(term)
            }
            _ => Self::Sum(addends, constant),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Op {
    Equal,
    Unequal,
    AtMost,
    AtLeast,
    Less,
    Greater,
}

impl Op {
    /// A parser tries them in order, so `<=` must come before `<`.
    pub const SIGNS: [(Self, &str); 6] = [
        (Self::Equal, "=="),
        (Self::Unequal, "!="),
        (Self::AtMost, "<="),
        (Self::AtLeast, ">="),
        (Self::Less, "<"),
        (Self::Greater, ">"),
    ];

    #[inline]
    pub fn allows(self, ordering: Ordering) -> bool {
        match self {
            Self::Equal => ordering.is_eq(),
            Self::Unequal => ordering.is_ne(),
            Self::AtMost => ordering.is_le(),
            Self::AtLeast => ordering.is_ge(),
            Self::Less => ordering.is_lt(),
            Self::Greater => ordering.is_gt(),
        }
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Equal => Self::Unequal,
            Self::Unequal => Self::Equal,
            Self::AtMost => Self::Greater,
            Self::AtLeast => Self::Less,
            Self::Less => Self::AtLeast,
            Self::Greater => Self::AtMost,
        }
    }

    pub fn is_order(self) -> bool {
        !matches!(self, Self::Equal | Self::Unequal)
    }
}

/// The value of a formula in a pair of states.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Truth {
    /// A term is absent, so the formula holds but gains no evidence.
    Vacuous,
    True,
    False,
    WrongType,
}

impl Truth {
    #[inline]
    pub fn holds(self) -> bool {
        matches!(self, Self::Vacuous | Self::True)
    }
}

impl From<bool> for Truth {
    #[inline]
    fn from(truth: bool) -> Self {
        if truth { Self::True } else { Self::False }
    }
}

impl Formula {
    /// The term that it begins with.
    pub fn subject(&self) -> Term {
        match *self {
            Self::Compare(term, ..)
            | Self::OneOf(term, _)
            | Self::Is(term, _)
            | Self::Member(term, _)
            | Self::Sorted(term, _)
            | Self::Exactly(term, _) => term,
        }
    }

    /// Its terms as they are written.
    pub fn terms(&self) -> Vec<Term> {
        let mut terms = vec![self.subject()];
        match self {
            Self::Compare(_, _, Side::Term(term)) | Self::Member(_, term) => terms.push(*term),
            Self::Compare(_, _, Side::Sum(addends, _)) => {
                terms.extend(addends.iter().map(|&(_, term)| term));
            }
            Self::Exactly(_, condition) => terms.extend(condition.terms()),
            _ => {}
        }
        terms
    }

    /// The values that are written in it, apart from those in a sum.
    pub fn values(&self) -> &[Value] {
        match self {
            Self::Compare(_, _, Side::Value(value)) => std::slice::from_ref(value),
            Self::OneOf(_, values) => values,
            Self::Exactly(_, condition) => condition.values(),
            _ => &[],
        }
    }

    /// The same with other terms, replaced in the order that they are written.
    pub fn map(&self, replace: &mut impl FnMut(Term) -> Term) -> Self {
        let subject = replace(self.subject());
        match self {
            Self::Compare(_, op, side) => {
                let side = match side {
                    Side::Value(_) => side.clone(),
                    Side::Term(term) => Side::Term(replace(*term)),
                    Side::Sum(addends, constant) => {
                        let addends = addends.iter().map(|&(factor, it)| (factor, replace(it)));
                        Side::Sum(addends.collect(), *constant)
                    }
                };
                Self::Compare(subject, *op, side)
            }
            Self::OneOf(_, values) => Self::OneOf(subject, values.clone()),
            Self::Is(_, ty) => Self::Is(subject, *ty),
            Self::Member(_, array) => Self::Member(subject, replace(*array)),
            Self::Sorted(_, op) => Self::Sorted(subject, *op),
            Self::Exactly(_, condition) => Self::Exactly(subject, condition.map(replace).into()),
        }
    }

    /// The opposite of a comparison.
    pub fn negated(&self) -> Option<Self> {
        match self {
            Self::Compare(term, op, side) => Some(Self::Compare(*term, op.negated(), side.clone())),
            _ => None,
        }
    }

    /// A numeric comparison as addends and a constant, whose sum is compared with zero.
    pub fn difference(&self) -> Option<(Vec<(Number, Term)>, Number)> {
        let Self::Compare(left, _, side) = self else {
            return None;
        };
        let mut addends = vec![(Number::ONE, *left)];
        let constant = match side {
            Side::Value(value) => Number::of(value)?,
            Side::Term(right) => {
                addends.push((-Number::ONE, *right));
                Number::ZERO
            }
            Side::Sum(right, constant) => {
                addends.extend(right.iter().map(|&(factor, term)| (-factor, term)));
                *constant
            }
        };
        Some((addends, -constant))
    }

    /// Evaluates it, given the value of each term.
    #[inline]
    pub fn eval<'a>(&self, cell: &impl Fn(Term) -> Cell<'a>) -> Truth {
        self.eval_with(cell(self.subject()), cell)
    }

    /// Evaluates it with a given value for its subject.
    pub fn eval_with<'a>(&self, subject: Cell<'a>, cell: &impl Fn(Term) -> Cell<'a>) -> Truth {
        match subject {
            Cell::Absent => Truth::Vacuous,
            Cell::Array(elements) if self.subject().view == View::Each => {
                let mut truths = elements.iter().map(|it| self.eval_one(Cell::of(it), cell));
                (truths.find(|&it| it != Truth::True)).unwrap_or(Truth::True)
            }
            _ => self.eval_one(subject, cell),
        }
    }

    #[inline]
    fn eval_one<'a>(&self, subject: Cell<'a>, cell: &impl Fn(Term) -> Cell<'a>) -> Truth {
        match self {
            Self::Compare(_, op, Side::Value(value)) => compare(subject, *op, Cell::of(value)),
            Self::Compare(_, op, Side::Term(term)) => compare(subject, *op, cell(*term)),
            Self::Compare(_, op, Side::Sum(addends, constant)) => {
                compare_with_sum(subject, *op, addends, *constant, cell)
            }
            Self::OneOf(_, values) => values.iter().any(|it| Cell::of(it) == subject).into(),
            Self::Is(_, ty) => (subject.ty() == Some(*ty)).into(),
            Self::Member(_, array) => match cell(*array) {
                Cell::Absent => Truth::Vacuous,
                Cell::Array(elements) => elements.iter().any(|it| Cell::of(it) == subject).into(),
                _ => Truth::WrongType,
            },
            Self::Sorted(_, op) => match subject {
                Cell::Array([] | [_]) => Truth::Vacuous,
                Cell::Array(elements) => {
                    let in_order = |two: &[Value]| {
                        Type::of(&two[0]) == Type::of(&two[1]) && op.allows(two[0].cmp(&two[1]))
                    };
                    elements.windows(2).all(in_order).into()
                }
                _ => Truth::WrongType,
            },
            Self::Exactly(_, condition) => match (subject, condition.eval(cell)) {
                (_, Truth::Vacuous) => Truth::Vacuous,
                (Cell::Bool(truth), found @ (Truth::True | Truth::False)) => {
                    (found == truth.into()).into()
                }
                _ => Truth::WrongType,
            },
        }
    }
}

#[inline(always)]
fn compare(left: Cell<'_>, op: Op, right: Cell<'_>) -> Truth {
    match (left, right) {
        (Cell::Number(a), Cell::Number(b)) => {
            (a.partial_cmp(&b).is_some_and(|it| op.allows(it))).into()
        }
        (_, Cell::Absent) => Truth::Vacuous,
        (Cell::Wrong, _) | (_, Cell::Wrong) => Truth::WrongType,
        _ if op.is_order() => Truth::WrongType,
        // Null stands in for a value of any type.
        _ if left.ty() == right.ty() || left == Cell::Null || right == Cell::Null => {
            ((left == right) == (op == Op::Equal)).into()
        }
        _ => Truth::WrongType,
    }
}

fn compare_with_sum<'a>(
    left: Cell<'_>,
    op: Op,
    addends: &[(Number, Term)],
    constant: Number,
    cell: &impl Fn(Term) -> Cell<'a>,
) -> Truth {
    let (mut sum, mut magnitude) = (Some(constant), constant.float().abs());
    for &(factor, term) in addends {
        match cell(term) {
            Cell::Absent => return Truth::Vacuous,
            Cell::Number(number) => {
                let addend = factor * number;
                magnitude = magnitude.max(addend.float().abs());
                sum = sum.map(|sum| sum + addend);
            }
            _ => sum = None,
        }
    }
    let Some((left, sum)) = left.number().zip(sum) else {
        return Truth::WrongType;
    };
    match left - sum {
        Number::Int(difference) => op.allows(difference.cmp(&0)).into(),
        Number::Float(difference)
            if difference.is_finite() && difference.abs() <= magnitude * ROUNDING =>
        {
            op.allows(Ordering::Equal).into()
        }
        Number::Float(difference) => {
            (difference.partial_cmp(&0.0).is_some_and(|it| op.allows(it))).into()
        }
    }
}
