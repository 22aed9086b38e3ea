//! Linear inequalities, for finding which invariants imply which.

use crate::data::formula::{Formula, Op};
use crate::data::term::Term;

/// The most terms in a step of a proof.
const WIDTH: usize = 4;

/// Says that a sum is at most zero.
#[derive(Clone)]
pub(super) struct Inequality {
    addends: [Option<(Term, f64)>; WIDTH],
    constant: f64,
}

impl Inequality {
    /// What a comparison says. `a < b` becomes `a + 1 <= b`, since strict orders are mined
    /// only for integers.
    pub fn of(formula: &Formula) -> Vec<Self> {
        let (Formula::Compare(_, op, _), Some((addends, constant))) =
            (formula, formula.difference())
        else {
            return Vec::new();
        };
        let signs_and_margins: &[(f64, f64)] = match op {
            Op::Equal => &[(1.0, 0.0), (-1.0, 0.0)],
            Op::Unequal => &[],
            Op::AtMost => &[(1.0, 0.0)],
            Op::AtLeast => &[(-1.0, 0.0)],
            Op::Less => &[(1.0, 1.0)],
            Op::Greater => &[(-1.0, 1.0)],
        };
        let inequality = |&(sign, margin): &(f64, f64)| {
            let start = Self {
                addends: [None; WIDTH],
                constant: sign * constant.float() + margin,
            };
            start.plus(addends.iter().map(|&(by, term)| (term, sign * by.float())))
        };
        signs_and_margins.iter().filter_map(inequality).collect()
    }

    /// Its terms, each with whether its factor is positive.
    pub fn keys(&self) -> impl Iterator<Item = (Term, bool)> {
        (self.addends.iter().flatten()).map(|&(term, factor)| (term, factor > 0.0))
    }

    /// Whether it is true, given that it has no terms.
    pub fn is_trivial(&self) -> bool {
        self.constant <= 0.0
    }

    /// What is left to prove once a premise has accounted for a term.
    pub fn without(&self, term: Term, premise: &Self) -> Option<Self> {
        let times = self.factor(term)? / premise.factor(term)?;
        let mut rest = self.clone();
        rest.constant -= times * premise.constant;
        rest.plus((premise.addends.iter().flatten()).map(|&(it, factor)| (it, -times * factor)))
    }

    fn factor(&self, term: Term) -> Option<f64> {
        (self.addends.iter().flatten()).find_map(|&(it, factor)| (it == term).then_some(factor))
    }

    /// `None` if the sum has more than `WIDTH` terms.
    fn plus(mut self, addends: impl Iterator<Item = (Term, f64)>) -> Option<Self> {
        for (term, factor) in addends {
            let sum = factor + self.factor(term).unwrap_or(0.0);
            let known = (self.addends.iter()).position(|it| it.is_some_and(|(it, _)| it == term));
            let index = known.or_else(|| self.addends.iter().position(Option::is_none))?;
            self.addends[index] = (sum.abs() > 1e-12 * factor.abs()).then_some((term, sum));
        }
        Some(self)
    }
}
