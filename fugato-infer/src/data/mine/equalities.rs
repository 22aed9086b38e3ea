//! Candidates in which some terms determine another: equalities, lines and sums.

use rand::{RngExt, SeedableRng};

use super::candidates::Candidates;
use super::evidence::MIN_SAMPLES;
use super::summary::Summary;
use crate::data::formula::{Formula, Op, Side};
use crate::data::number::{Number, ROUNDING};
use crate::data::term::{Cell, Term, View};
use crate::random::RandomSource;
use crate::state::Type;

/// The significant digits of a fitted float. A factor that has more is not found.
const DIGITS: usize = 9;
/// The most sums that are tried in one group.
const MAX_SUMS: usize = 1024;

/// The terms that vary, in classes whose members are equal or on a line.
pub(super) struct Classes<'a, 'b> {
    /// One of each class. Only they appear in other relations.
    pub leaders: Vec<&'b Summary<'a>>,
    /// Those whose bounds would repeat their leader's.
    pub followers: Vec<Term>,
}

impl<'a, 'b> Candidates<'a, 'b> {
    pub fn equalities(&self) -> Classes<'a, 'b> {
        let (mut leaders, mut followers) = (Vec::<&Summary<'_>>::new(), Vec::new());
        let is_plain =
            |it: &&Summary<'_>| !matches!(it.term.view, View::Each | View::Tail | View::Front);
        let plain = Vec::from_iter(self.summaries.iter().filter(is_plain));
        for &summary in &plain {
            let term = summary.term;
            // What an event does to a variable is said of that variable, whatever leads it.
            let successor = (plain.iter()).find(|it| !it.term.old && it.term.to_old() == term);
            if let Some(step) = successor.and_then(|successor| self.equality(successor, summary)) {
                if matches!(step, Formula::Compare(_, _, Side::Term(_))) {
                    followers.push(term);
                }
                continue;
            }
            if summary.is_constant() {
                continue;
            }
            let mut equalities = leaders.iter().enumerate().filter_map(|(index, leader)| {
                let (left, right) = match term.old && !leader.term.old {
                    true => (*leader, summary),
                    false => (summary, *leader),
                };
                Some((index, self.equality(left, right)?))
            });
            match equalities.next() {
                // A leader that is often absent cannot stand for this term.
                Some((index, _)) if !term.old && leaders[index].present < summary.present => {
                    leaders.push(summary)
                }
                Some((index, formula)) if !term.old && formula.subject() != term => {
                    followers.push(std::mem::replace(&mut leaders[index], summary).term);
                }
                Some(_) if term.old => {}
                Some(_) => followers.push(term),
                None => leaders.push(summary),
            }
        }
        Classes { leaders, followers }
    }

    /// The relation by which one term determines another, if one is accepted.
    fn equality(&self, left: &Summary<'_>, right: &Summary<'_>) -> Option<Formula> {
        let columns = [left, right].map(|it| &self.columns[&it.term]);
        let pairs =
            (columns[0].iter().zip(columns[1])).filter(|(a, b)| !a.is_absent() && !b.is_absent());
        pairs.clone().next()?;
        let (y, x) = (left.term, right.term);
        let formula = match (left.ty(), right.ty()) {
            _ if pairs.clone().all(|(a, b)| a == b) => {
                Formula::Compare(y, Op::Equal, Side::Term(x))
            }
            (Some(Type::Number), Some(Type::Number)) => {
                let points = pairs.filter_map(|(y, x)| x.number().zip(y.number()));
                line(y, x, points, left.has_floats || right.has_floats)?
            }
            (Some(Type::Boolean), Some(Type::Boolean))
                if !left.is_constant() && pairs.clone().all(|(a, b)| a != b) =>
            {
                Formula::Compare(y, Op::Unequal, Side::Term(x))
            }
            _ => return None,
        };
        self.propose(formula.clone()).then_some(formula)
    }

    /// Finds `x == y + z + c` and `x + y + z == c` with no search over triples. A column's
    /// signature is linear in its values, so that of `x` is looked up from those of `y` and `z`.
    pub fn sums(&self, leaders: &[&Summary<'_>]) {
        let numeric = leaders.iter().filter(|it| it.ty() == Some(Type::Number));
        let terms = Vec::from_iter(numeric.map(|it| it.term));
        let has_old =
            |&row: &usize| (terms.iter()).any(|it| it.old && !self.columns[it][row].is_absent());
        let all = 0..self.evidence.sample.rows.len();
        let rows = Vec::from_iter(all.clone().filter(has_old));
        let rows = if rows.is_empty() { all.collect() } else { rows };
        let signature =
            |&term: &Term| Signature::of(term, rows.iter().map(|&row| self.columns[&term][row]));
        let mut signatures = Vec::from_iter(terms.iter().filter_map(signature));
        signatures.sort_by(|a, b| a.sum.total_cmp(&b.sum));
        let mut found = Vec::new();
        for (index, y) in signatures.iter().enumerate() {
            for z in &signatures[..index] {
                for sign in [Number::ONE, -Number::ONE] {
                    let (wanted, error) = (sign.float() * (y.sum + z.sum), y.error + z.error);
                    let from = signatures.partition_point(|x| x.sum < wanted - error);
                    let near = (signatures[from..].iter()).take_while(|x| x.sum <= wanted + error);
                    let others = near.filter(|x| x.term != y.term && x.term != z.term);
                    for x in others.take(MAX_SUMS - found.len()) {
                        found.push([(-sign, x), (Number::ONE, y), (Number::ONE, z)]);
                    }
                }
            }
        }
        for addends in found {
            self.propose(constant_sum(addends));
        }
    }
}

/// The line through some points `(x, y)`, with an integer slope if either way round has one.
fn line(
    y: Term,
    x: Term,
    points: impl Iterator<Item = (Number, Number)>,
    has_floats: bool,
) -> Option<Formula> {
    let mut distinct: Vec<(Number, Number)> = Vec::new();
    for point @ (px, py) in points {
        match distinct.iter().find(|&&(x, y)| x == px || y == py) {
            Some(known) if *known != point && !has_floats => return None,
            Some(_) => {}
            None => distinct.push(point),
        }
        if distinct.len() == MIN_SAMPLES {
            break;
        }
    }
    let [(x0, y0), .., (x1, y1)] = distinct[..] else {
        return None;
    };
    let slope = (y1 - y0).over(x1 - x0);
    let misses = |&(x, y): &(Number, Number)| {
        (y - y0 - slope * (x - x0)).abs().float()
            > 1e-4 * (y1 - y0).abs().float().max((y - y0).abs().float())
    };
    if distinct.iter().any(misses) {
        return None;
    }
    let (y, x, slope, (x0, y0)) = match (x1 - x0).over(y1 - y0) {
        inverse if !slope.is_int() && inverse.is_int() => (x, y, inverse, (y0, x0)),
        _ if slope.is_int() || has_floats => (y, x, slope.rounded(DIGITS), (x0, y0)),
        _ => return None,
    };
    let constant = tidy(y0 - slope * x0, y0);
    // Any two points lie on a line, but few on one of slope 1.
    let has_evidence = slope == Number::ONE || distinct.len() == MIN_SAMPLES;
    let is_finite = slope.float().is_normal() && constant.float().is_finite();
    (has_evidence && is_finite)
        .then(|| Formula::Compare(y, Op::Equal, Side::sum(vec![(slope, x)], constant)))
}

/// A constant without the rounding errors of the subtraction that gave it.
fn tidy(constant: Number, operand: Number) -> Number {
    match constant {
        Number::Float(float) if float.abs() <= operand.float().abs() * ROUNDING => Number::ZERO,
        _ => constant.rounded(DIGITS),
    }
}

/// A randomly weighted sum of how far a column is from its first value.
struct Signature {
    term: Term,
    first: Number,
    sum: f64,
    /// How much of the sum may be rounding error.
    error: f64,
}

impl Signature {
    fn of<'a>(term: Term, mut cells: impl Iterator<Item = Cell<'a>>) -> Option<Self> {
        let (first, mut random) = (cells.next()?.number()?, RandomSource::seed_from_u64(0));
        let (mut sum, mut error) = (0.0, 0.0);
        for cell in cells {
            let (number, share) = (cell.number()?, random.random::<f64>());
            let distance = (number - first).float();
            sum += share * distance;
            let magnitude = if number.is_int() {
                distance
            } else {
                number.float()
            };
            error += ROUNDING * magnitude.abs();
        }
        (sum.is_normal()).then_some(Self {
            term,
            first,
            sum,
            error,
        })
    }
}

/// Says that some addends are constant, solved for a variable that the event changes.
fn constant_sum(mut addends: [(Number, &Signature); 3]) -> Formula {
    let terms = addends.map(|(_, it)| it.term);
    let has_past = |term: Term| !term.old && terms.contains(&term.to_old());
    addends.sort_by_key(|&(factor, it)| {
        let term = it.term;
        (!has_past(term), term.old, factor > Number::ZERO, term)
    });
    let [(sign, subject), others @ ..] = addends;
    let mut others = others.map(|(factor, it)| (-sign * factor, it));
    others.sort_by_key(|&(factor, it)| (factor < Number::ZERO, !it.term.old, it.term));
    let constant = (others.iter()).fold(subject.first, |rest, &(factor, it)| {
        rest - factor * it.first
    });
    let largest = (addends.iter()).fold(Number::ZERO, |most, (_, it)| most.max(it.first.abs()));
    let others = others.map(|(factor, it)| (factor, it.term));
    let side = Side::sum(others.into(), tidy(constant, largest));
    Formula::Compare(subject.term, Op::Equal, side)
}
