//! Invariants as rules on unknown scalars, and how each narrows their spaces.

use super::space::Space;
use crate::data::formula::Op;
use crate::data::number::Number;
use crate::state::Value;

/// An index into the spaces. A known value is an unknown with one option.
pub(super) type Unknown = usize;

pub(super) enum Rule {
    Within(Unknown, Space),
    Same(Unknown, Unknown),
    Differ(Unknown, Unknown),
    /// The sum of the addends and the constant, compared with zero.
    Sum(Vec<(Number, Unknown)>, Number, Op),
    Among(Unknown, Vec<Unknown>),
    /// The rules for when a boolean is false, and true.
    Depending(Unknown, Box<[Rule; 2]>),
}

impl Rule {
    pub fn unknowns(&self) -> Vec<Unknown> {
        match self {
            Self::Within(x, _) => vec![*x],
            Self::Same(x, y) | Self::Differ(x, y) => vec![*x, *y],
            Self::Sum(addends, ..) => addends.iter().map(|&(_, x)| x).collect(),
            Self::Among(x, others) => [&[*x], &others[..]].concat(),
            Self::Depending(flag, cases) => [vec![*flag], cases[0].unknowns()].concat(),
        }
    }

    /// Spaces that hold all the values that can still meet the rule.
    pub fn narrow(&self, spaces: &[Space]) -> Vec<(Unknown, Space)> {
        match *self {
            Self::Within(x, ref space) => vec![(x, spaces[x].meet(space))],
            Self::Same(x, y) => vec![
                (x, spaces[x].meet(&spaces[y])),
                (y, spaces[y].meet(&spaces[x])),
            ],
            Self::Differ(x, y) => {
                let exclude =
                    |(x, y): (Unknown, Unknown)| Some((x, spaces[x].without(spaces[y].fixed()?)));
                [(x, y), (y, x)].into_iter().filter_map(exclude).collect()
            }
            Self::Sum(ref addends, constant, op) => {
                let space = |index| solve_for(index, addends, constant, op, spaces);
                let unknowns = addends.iter().enumerate();
                unknowns.map(|(index, &(_, x))| (x, space(index))).collect()
            }
            Self::Among(x, ref others) => {
                let fits = |other: &Unknown| !spaces[x].meet(&spaces[*other]).is_empty();
                let others = Vec::from_iter(others.iter().copied().filter(fits));
                let values = others.iter().map(|&other| spaces[other].fixed().cloned());
                match (&others[..], values.collect::<Option<Vec<_>>>()) {
                    (_, Some(values)) => vec![(x, Space::of(values))],
                    (&[other], None) => Self::Same(x, other).narrow(spaces),
                    _ => Vec::new(),
                }
            }
            Self::Depending(flag, ref cases) => {
                let is_open = |&truth: &bool| {
                    let narrowed = || cases[usize::from(truth)].narrow(spaces);
                    spaces[flag].contains(&Value::Bool(truth))
                        && narrowed().iter().all(|(_, space)| !space.is_empty())
                };
                let open = Vec::from_iter([false, true].into_iter().filter(is_open));
                let mut narrowed = match open[..] {
                    [truth] => cases[usize::from(truth)].narrow(spaces),
                    _ => Vec::new(),
                };
                narrowed.push((flag, Space::of(open.into_iter().map(Value::Bool))));
                narrowed
            }
        }
    }
}

/// The space of one addend, given the ends of the others.
fn solve_for(
    index: usize,
    addends: &[(Number, Unknown)],
    constant: Number,
    op: Op,
    spaces: &[Space],
) -> Space {
    let (factor, x) = addends[index];
    let space = &spaces[x];
    let (mut least, mut most, mut magnitude) = (constant, constant, constant.float().abs());
    for &(factor, other) in addends[..index].iter().chain(&addends[index + 1..]) {
        let Some((low, high)) = spaces[other].ends() else {
            return Space::NONE;
        };
        let (a, b) = (factor * low, factor * high);
        (least, most) = (least + a.min(b), most + a.max(b));
        magnitude = magnitude.max(a.abs().min(b.abs()).float());
    }
    if factor == Number::ZERO {
        return space.clone();
    }
    // The unknown at which the sum is zero, if the others are at their least, and most.
    let [at_least, at_most] = [least, most].map(|rest| (-rest).over(factor));
    let (rises, magnitude) = (factor > Number::ZERO, magnitude / factor.float().abs());
    let limit = match op {
        Op::Equal if rises => return space.clipped(at_most, at_least, magnitude),
        Op::Equal => return space.clipped(at_least, at_most, magnitude),
        Op::Unequal if least == most => return space.without(&at_least.value()),
        Op::Unequal => return space.clone(),
        Op::AtMost | Op::Less => at_least,
        Op::AtLeast | Op::Greater => at_most,
    };
    let clipped = match rises == matches!(op, Op::AtMost | Op::Less) {
        true => space.clipped(Number::Float(f64::MIN), limit, magnitude),
        false => space.clipped(limit, Number::Float(f64::MAX), magnitude),
    };
    match op {
        Op::Less | Op::Greater => clipped.without(&limit.value()),
        _ => clipped,
    }
}
