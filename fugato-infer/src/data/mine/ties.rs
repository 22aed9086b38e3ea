//! Guesses that some terms fix another: equalities, lines and sums.

use super::evidence::FEW;
use super::guesses::Guesses;
use super::summary::Summary;
use crate::data::form::{Form, Op, Side};
use crate::data::number::Number;
use crate::data::term::{Cell, Kind, Term, View};

/// The significant digits of a fitted float. A real factor is short, or else not found.
const DIGITS: usize = 9;
/// The most sums that are tried in one group.
const MAX_SUMS: usize = 1024;

/// The terms that vary, sorted into those that are tied to each other.
pub(super) struct Classes<'a, 'b> {
    /// One of each class. Only they appear in other relations.
    pub leaders: Vec<&'b Summary<'a>>,
    /// Those whose bounds would repeat their leader's.
    pub followers: Vec<Term>,
}

impl<'a, 'b> Guesses<'a, 'b> {
    pub fn ties(&self) -> Classes<'a, 'b> {
        let (mut leaders, mut followers) = (Vec::<&Summary<'_>>::new(), Vec::new());
        let is_plain =
            |it: &&Summary<'_>| !matches!(it.term.view, View::Each | View::Tail | View::Front);
        let plain = Vec::from_iter(self.summaries.iter().filter(is_plain));
        for &summary in &plain {
            let term = summary.term;
            // What an event does to a variable is said of that variable, whatever leads it.
            let successor = plain
                .iter()
                .find(|it| term.old && it.term == Term { old: false, ..term });
            if let Some(step) = successor.and_then(|successor| self.tie(successor, summary)) {
                let is_same = matches!(step, Form::Compare(_, _, Side::Term(_)));
                followers.extend(is_same.then_some(term));
                continue;
            }
            if summary.is_constant() {
                continue;
            }
            let mut ties = leaders.iter().enumerate().filter_map(|(index, leader)| {
                let (left, right) = if term.old && !leader.term.old {
                    (*leader, summary)
                } else {
                    (summary, *leader)
                };
                Some((index, self.tie(left, right)?))
            });
            match ties.next() {
                // A tie to something that is often missing leaves the rest unsaid.
                Some((index, _)) if !term.old && leaders[index].present < summary.present => {
                    leaders.push(summary)
                }
                Some((index, form)) if !term.old && form.subject() != term => {
                    followers.push(std::mem::replace(&mut leaders[index], summary).term);
                }
                Some(_) if term.old => {}
                Some(_) => followers.push(term),
                None => leaders.push(summary),
            }
        }
        Classes { leaders, followers }
    }

    /// The tie between two terms, if one is believed.
    fn tie(&self, left: &Summary<'_>, right: &Summary<'_>) -> Option<Form> {
        let columns = [left, right].map(|it| &self.columns[&it.term]);
        let pairs =
            (columns[0].iter().zip(columns[1])).filter(|it| !it.0.is_absent() && !it.1.is_absent());
        pairs.clone().next()?;
        let (y, x) = (left.term, right.term);
        let form = match (left.kind(), right.kind()) {
            _ if pairs.clone().all(|(a, b)| a == b) => Form::Compare(y, Op::Equal, Side::Term(x)),
            (Some(Kind::Number), Some(Kind::Number)) => {
                let points = pairs.filter_map(|(y, x)| x.number().zip(y.number()));
                line(y, x, points, left.has_floats || right.has_floats)?
            }
            (Some(Kind::Boolean), Some(Kind::Boolean))
                if !left.is_constant() && pairs.clone().all(|(a, b)| a != b) =>
            {
                Form::Compare(y, Op::Unequal, Side::Term(x))
            }
            _ => return None,
        };
        self.offer(form.clone()).then_some(form)
    }

    /// Finds `x == y + z + c` and `x + y + z == c` with no search over triples: a random
    /// weighting of a column is linear, so the weight of `x` is looked up.
    pub fn sums(&self, leaders: &[&Summary<'_>]) {
        let numeric = leaders.iter().filter(|it| it.kind() == Some(Kind::Number));
        let terms = Vec::from_iter(numeric.map(|it| it.term));
        let has_old =
            |&row: &usize| (terms.iter()).any(|it| it.old && !self.columns[it][row].is_absent());
        let all = 0..self.evidence.sample.rows.len();
        let rows = Vec::from_iter(all.clone().filter(has_old));
        let rows = if rows.is_empty() { all.collect() } else { rows };
        let weigh =
            |&term: &Term| Weight::of(term, rows.iter().map(|&row| self.columns[&term][row]));
        let mut weights = Vec::from_iter(terms.iter().filter_map(weigh));
        weights.sort_by(|a, b| a.weight.total_cmp(&b.weight));
        let mut found = Vec::new();
        for (index, y) in weights.iter().enumerate() {
            for z in &weights[..index] {
                for sign in [Number::ONE, -Number::ONE] {
                    let (wanted, slack) = (sign.float() * (y.weight + z.weight), y.slack + z.slack);
                    let from = weights.partition_point(|x| x.weight < wanted - slack);
                    let near = weights[from..]
                        .iter()
                        .take_while(|x| x.weight <= wanted + slack);
                    let others = near.filter(|x| x.term != y.term && x.term != z.term);
                    found.extend(
                        others
                            .take(MAX_SUMS - found.len())
                            .map(|x| [(-sign, x), (Number::ONE, y), (Number::ONE, z)]),
                    );
                }
            }
        }
        found
            .into_iter()
            .for_each(|addends| _ = self.offer(sum(addends)));
    }
}

/// The line through some points `(x, y)`, with an integer slope if either way round has one.
fn line(
    y: Term,
    x: Term,
    points: impl Iterator<Item = (Number, Number)> + Clone,
    has_floats: bool,
) -> Option<Form> {
    let mut distinct: Vec<(Number, Number)> = Vec::new();
    for point in points.clone() {
        match distinct
            .iter()
            .find(|it| it.0 == point.0 || it.1 == point.1)
        {
            Some(known) if *known != point && !has_floats => return None,
            Some(_) => {}
            None => distinct.push(point),
        }
        if distinct.len() == FEW {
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
    let is_telling = slope == Number::ONE || distinct.len() == FEW;
    let is_finite = slope.float().is_normal() && constant.float().is_finite();
    (is_telling && is_finite)
        .then(|| Form::Compare(y, Op::Equal, Side::sum(vec![(slope, x)], constant)))
}

/// A constant without the rounding errors of the subtraction that gave it.
fn tidy(constant: Number, operand: Number) -> Number {
    match constant {
        Number::Float(float) if float.abs() <= operand.float().abs() * 1e-13 => Number::ZERO,
        _ => constant.rounded(DIGITS),
    }
}

/// A weighted sum of how far a column is from its first value.
struct Weight {
    term: Term,
    first: Number,
    weight: f64,
    /// How much of the weight may be rounding.
    slack: f64,
}

impl Weight {
    fn of<'a>(term: Term, mut cells: impl Iterator<Item = Cell<'a>>) -> Option<Self> {
        let (first, mut random) = (cells.next()?.number()?, fastrand::Rng::with_seed(0));
        let (mut weight, mut slack) = (0.0, 0.0);
        for cell in cells {
            let (number, share) = (cell.number()?, random.f64());
            let distance = (number - first).float();
            weight += share * distance;
            slack += 1e-13
                * if number.is_int() {
                    distance
                } else {
                    number.float()
                }
                .abs();
        }
        (weight.is_normal()).then_some(Self {
            term,
            first,
            weight,
            slack,
        })
    }
}

/// Says that some addends are constant, solved for a variable that the event changes.
fn sum(mut addends: [(Number, &Weight); 3]) -> Form {
    let terms = addends.map(|it| it.1.term);
    let has_past = |term: Term| !term.old && terms.contains(&term.aged());
    addends.sort_by_key(|&(factor, it)| {
        (
            !has_past(it.term),
            it.term.old,
            factor > Number::ZERO,
            it.term,
        )
    });
    let [(sign, subject), others @ ..] = addends;
    let mut others = others.map(|(factor, it)| (-sign * factor, it));
    others.sort_by_key(|&(factor, it)| (factor < Number::ZERO, !it.term.old, it.term));
    let constant = (others.iter()).fold(subject.first, |rest, &(factor, it)| {
        rest - factor * it.first
    });
    let largest = (addends.iter()).fold(Number::ZERO, |most, it| most.max(it.1.first.abs()));
    let others = others.map(|(factor, it)| (factor, it.term));
    Form::Compare(
        subject.term,
        Op::Equal,
        Side::sum(others.into(), tidy(constant, largest)),
    )
}
