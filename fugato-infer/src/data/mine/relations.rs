//! Guesses that leave a term some freedom: orders, conditions and facts about arrays.

use std::cmp::Ordering;

use super::evidence::{FEW, PILE_UP};
use super::guesses::Guesses;
use super::sample::Column;
use super::summary::Summary;
use crate::data::form::{Form, Op, Side};
use crate::data::number::Number;
use crate::data::term::{Cell, Kind, Term, View};

/// The most terms that are compared pair by pair. Each is still compared with its old self.
const MAX_PAIRED: usize = 48;
/// The largest offset in an order, such as the 1 of `sent <= acked + 1`.
const MAX_OFFSET: Number = Number::Int(3);

impl Guesses<'_, '_> {
    pub fn orders(&self, leaders: &[&Summary<'_>]) {
        for (left, right) in pairs(leaders, Kind::Number) {
            self.order(left, right);
        }
        for (left, right) in pairs(leaders, Kind::Text) {
            let differ = Form::Compare(left.term, Op::Unequal, Side::Term(right.term));
            self.offer(differ);
        }
    }

    fn order(&self, left: &Summary<'_>, right: &Summary<'_>) {
        let (x, y) = (left.term, right.term);
        let cells = self.columns[&x].iter().zip(&self.columns[&y]);
        let mut gaps = Vec::new();
        let (mut least, mut most) = (Number::Int(i128::MAX), Number::Int(i128::MIN));
        for (&moment, (a, b)) in self.evidence.sample.moments.iter().zip(cells) {
            let Some((a, b)) = a.number().zip(b.number()) else {
                continue;
            };
            (least, most) = (least.min(a - b), most.max(a - b));
            if least < -MAX_OFFSET && most > MAX_OFFSET {
                return;
            }
            gaps.push((moment, a - b));
        }
        let is_whole = !left.has_floats && !right.has_floats;
        for (op, extreme, inward) in [(Op::AtLeast, least, 1.0), (Op::AtMost, most, -1.0)] {
            let is_piled = |_: &Form| {
                let there = Vec::from_iter(gaps.iter().filter(|it| it.1 == extreme).map(|it| it.0));
                self.evidence.independent(&[x, y], &there) >= PILE_UP
            };
            let is_small = is_whole && least < most && extreme.abs() <= MAX_OFFSET;
            if is_small
                && self.offer_if(ordered(x, op, y, extreme), |it| {
                    is_piled(it) && self.evidence.supports(it)
                })
            {
                continue;
            }
            if extreme.float() * inward >= 0.0 && least < most {
                self.offer_if(ordered(x, op, y, Number::ZERO), |form| {
                    let gaps = Vec::from_iter(gaps.iter().map(|it| (it.0, it.1.float().abs())));
                    let is_held_back = || {
                        self.evidence.crowds_zero(&[x, y], &gaps)
                            && self.evidence.returns_to_zero(&gaps)
                    };
                    (x.aged() == y || is_held_back()) && self.evidence.supports(form)
                });
            }
        }
    }

    /// Finds, for each boolean, something that is true exactly when it is.
    pub fn conditions(&self, leaders: &[&Summary<'_>]) {
        let pairs = [Kind::Number, Kind::Text]
            .into_iter()
            .flat_map(|kind| pairs(leaders, kind));
        let column = |it: &Summary<'_>| &self.columns[&it.term];
        let pairs = Vec::from_iter(pairs.map(|(a, b)| ([a, b], [column(a), column(b)])));
        for flag in leaders
            .iter()
            .filter(|it| it.kind() == Some(Kind::Boolean) && !it.term.old)
        {
            let arrivals = flag.values.iter().flatten().map(|it| it.1.count);
            if arrivals.min() < Some(FEW) {
                continue;
            }
            let flags = column(flag);
            let others = leaders.iter().filter(|it| it.kind() != Some(Kind::Boolean));
            let of_one = others.flat_map(|other| self.splits(flag.term, other));
            let of_two =
                (pairs.iter()).filter_map(|&(pair, columns)| comparison(flags, pair, columns));
            (of_one.chain(of_two)).any(|it| self.offer(Form::Exactly(flag.term, it.into())));
        }
    }

    /// The comparisons of a term with a constant that may be what a flag says.
    fn splits(&self, flag: Term, other: &Summary<'_>) -> Vec<Form> {
        let (term, mut splits) = (other.term, Vec::new());
        let cells = self.columns[&flag].iter().zip(&self.columns[&term]);
        let when = |truth| {
            (cells.clone())
                .filter(move |it| *it.0 == Cell::Bool(truth) && !it.1.is_absent())
                .map(|it| *it.1)
        };
        let (Some(if_true), Some(if_false)) = (when(true).next(), when(false).next()) else {
            return splits;
        };
        for (truth, cell, op) in [(true, if_true, Op::Equal), (false, if_false, Op::Unequal)] {
            if when(truth).all(|it| it == cell) && other.kind() != Some(Kind::Array) {
                splits.extend(
                    cell.value()
                        .map(|it| Form::Compare(term, op, Side::Value(it))),
                );
            }
        }
        if other.kind() == Some(Kind::Number) && !other.has_floats {
            let rises = if_true.number() > if_false.number();
            let numbers = |truth| when(truth).filter_map(Cell::number);
            // A threshold is known only if both of its sides were seen.
            if numbers(rises)
                .zip(numbers(!rises))
                .all(|(above, below)| above > below)
                && let Some(above) = numbers(rises).reduce(Number::min)
                && numbers(!rises).reduce(Number::max) == Some(above - Number::ONE)
            {
                let op = if rises { Op::AtLeast } else { Op::Less };
                splits.push(Form::Compare(term, op, Side::Value(above.value())));
            }
        }
        splits
    }

    pub fn arrays(&self, leaders: &[&Summary<'_>]) {
        let is_array =
            |it: &&Summary<'_>| it.term.view == View::Whole && it.kind() == Some(Kind::Array);
        for array in self.summaries.iter().filter(is_array).map(|it| it.term) {
            let mut directions = [Op::AtMost, Op::AtLeast].into_iter();
            if !array.old {
                directions.any(|op| self.offer(Form::Sorted(array, op)));
                for part in [View::Front, View::Tail] {
                    let (grown, shrunk) = (array.with(part), array.aged().with(part));
                    self.offer(Form::Compare(grown, Op::Equal, Side::Term(array.aged())));
                    self.offer(Form::Compare(array, Op::Equal, Side::Term(shrunk)));
                }
            }
            let is_element = |it: &&&Summary<'_>| {
                it.term.view == View::Whole && matches!(it.kind(), Some(Kind::Number | Kind::Text))
            };
            for element in leaders.iter().filter(is_element).take(MAX_PAIRED) {
                self.offer(Form::Member(element.term, array));
            }
        }
    }
}

/// The comparison of two terms that may be what a flag says.
fn comparison(
    flags: &Column<'_>,
    [left, right]: [&Summary<'_>; 2],
    columns: [&Column<'_>; 2],
) -> Option<Form> {
    // What the flag is when the left is less, equal and greater.
    let mut seen = [None; 3];
    for (flag, pair) in flags.iter().zip(columns[0].iter().zip(columns[1])) {
        let ordering = match pair {
            (Cell::Number(a), Cell::Number(b)) => a.partial_cmp(b)?,
            (Cell::Text(a), Cell::Text(b)) if a == b => Ordering::Equal,
            (Cell::Text(_), Cell::Text(_)) => Ordering::Less,
            _ => continue,
        };
        if let Cell::Bool(truth) = *flag
            && *seen[(ordering as i8 + 1) as usize].get_or_insert(truth) != truth
        {
            return None;
        }
    }
    let op = match seen {
        [Some(true), Some(true) | None, Some(false)] => Op::AtMost,
        [Some(false), Some(true) | None, Some(true)] => Op::AtLeast,
        [Some(true), Some(false), Some(false)] => Op::Less,
        [Some(false), Some(false), Some(true)] => Op::Greater,
        [Some(false) | None, Some(true), Some(false) | None] => Op::Equal,
        [Some(true) | None, Some(false), Some(true) | None] => Op::Unequal,
        _ => return None,
    };
    // Integers that were never equal will be one day, and the flag may go either way.
    let is_settled = seen[1].is_some() || left.has_floats || right.has_floats;
    is_settled.then_some(Form::Compare(left.term, op, Side::Term(right.term)))
}

/// `x op y + offset`, as it is most plainly written.
fn ordered(x: Term, op: Op, y: Term, offset: Number) -> Form {
    match (op, offset) {
        (Op::AtLeast, Number::Int(1)) => Form::Compare(x, Op::Greater, Side::Term(y)),
        (Op::AtMost, Number::Int(-1)) => Form::Compare(x, Op::Less, Side::Term(y)),
        (Op::AtLeast, Number::Int(..=0)) if x.old == y.old => ordered(y, Op::AtMost, x, -offset),
        _ => Form::Compare(x, op, Side::sum(vec![(Number::ONE, y)], offset)),
    }
}

/// The pairs of one type that are worth comparing: first each term with its old self.
fn pairs<'a, 'b>(
    leaders: &[&'b Summary<'a>],
    kind: Kind,
) -> Vec<(&'b Summary<'a>, &'b Summary<'a>)> {
    let mut terms = Vec::from_iter(leaders.iter().copied().filter(|it| it.kind() == Some(kind)));
    let past = |new: &Summary<'_>| {
        terms
            .iter()
            .find(|old| !new.term.old && old.term == new.term.aged())
    };
    let mut pairs = Vec::from_iter(terms.iter().filter_map(|&new| Some((new, *past(new)?))));
    // Those that the event moves freely are the likeliest to be its arguments.
    terms.sort_by_cached_key(|it| {
        !pairs
            .iter()
            .any(|pair| pair.0.term.aged() == it.term.aged())
    });
    terms.truncate(MAX_PAIRED);
    terms.sort_by_key(|it| it.term);
    for (index, &right) in terms.iter().enumerate() {
        // The ends of one array say little about each other or about its size.
        let is_apart = |left: &&&Summary<'_>| {
            let views = [left.term.view, right.term.view];
            left.term.variable != right.term.variable
                && !(views.contains(&View::Size) && views.iter().any(|it| it.needs_element()))
        };
        pairs.extend(
            terms[..index]
                .iter()
                .filter(is_apart)
                .map(|&left| (left, right)),
        );
    }
    pairs
}
