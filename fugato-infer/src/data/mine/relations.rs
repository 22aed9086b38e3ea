//! Candidates that leave a term some freedom: orders, conditions and facts about arrays.

use std::cmp::Ordering;

use super::candidates::Candidates;
use super::evidence::{MIN_ARRIVALS, MIN_SAMPLES};
use super::sample::Column;
use super::summary::Summary;
use crate::data::formula::{Formula, Op, Side};
use crate::data::number::Number;
use crate::data::term::{Cell, Term, View};
use crate::state::Type;

/// The most terms that are compared pair by pair. Each is still compared with its old self.
const MAX_PAIRED: usize = 48;
/// The largest offset in an order, such as the 1 of `sent <= acked + 1`.
const MAX_OFFSET: Number = Number::Int(3);

impl Candidates<'_, '_> {
    pub fn orders(&self, leaders: &[&Summary<'_>]) {
        for (left, right) in pairs(leaders, Type::Number) {
            self.order(left, right);
        }
        for (left, right) in pairs(leaders, Type::Text) {
            let differ = Formula::Compare(left.term, Op::Unequal, Side::Term(right.term));
            self.propose(differ);
        }
    }

    fn order(&self, left: &Summary<'_>, right: &Summary<'_>) {
        let (x, y) = (left.term, right.term);
        let cells = self.columns[&x].iter().zip(&self.columns[&y]);
        let mut offsets = Vec::new();
        let (mut least, mut most) = (Number::Int(i128::MAX), Number::Int(i128::MIN));
        for (&moment, (a, b)) in self.evidence.sample.moments.iter().zip(cells) {
            let Some((a, b)) = a.number().zip(b.number()) else {
                continue;
            };
            (least, most) = (least.min(a - b), most.max(a - b));
            if least < -MAX_OFFSET && most > MAX_OFFSET {
                return;
            }
            offsets.push((moment, a - b));
        }
        let is_whole = !left.has_floats && !right.has_floats;
        for (op, extreme, inward) in [(Op::AtLeast, least, 1.0), (Op::AtMost, most, -1.0)] {
            let is_bound = |formula: &Formula| {
                let there = offsets.iter().filter(|&&(_, offset)| offset == extreme);
                let there = Vec::from_iter(there.map(|&(moment, _)| moment));
                self.evidence.independent(&[x, y], &there) >= MIN_ARRIVALS
                    && self.evidence.supports(formula)
            };
            let is_small = is_whole && least < most && extreme.abs() <= MAX_OFFSET;
            if is_small && self.propose_if(ordered(x, op, y, extreme), is_bound) {
                continue;
            }
            if extreme.float() * inward >= 0.0 && least < most {
                self.propose_if(ordered(x, op, y, Number::ZERO), |formula| {
                    let offsets =
                        Vec::from_iter(offsets.iter().map(|&(at, it)| (at, it.float().abs())));
                    let is_clamped = || {
                        self.evidence.crowds_zero(&[x, y], &offsets)
                            && self.evidence.returns_to_zero(&offsets)
                    };
                    (x.to_old() == y || is_clamped()) && self.evidence.supports(formula)
                });
            }
        }
    }

    /// Finds, for each boolean, something that is true exactly when it is.
    pub fn conditions(&self, leaders: &[&Summary<'_>]) {
        let pairs = [Type::Number, Type::Text].map(|ty| pairs(leaders, ty));
        let pairs = pairs.into_iter().flatten();
        let column = |it: &Summary<'_>| &self.columns[&it.term];
        let pairs = Vec::from_iter(pairs.map(|(a, b)| ([a, b], [column(a), column(b)])));
        let is_flag = |it: &Summary<'_>| it.ty() == Some(Type::Boolean) && !it.term.old;
        for flag in leaders.iter().filter(|it| is_flag(it)) {
            let arrivals = flag.values.iter().flatten().map(|(_, it)| it.count);
            if arrivals.min() < Some(MIN_SAMPLES) {
                continue;
            }
            let flags = column(flag);
            let others = leaders.iter().filter(|it| it.ty() != Some(Type::Boolean));
            let of_one = others.flat_map(|other| self.splits(flag.term, other));
            let of_two =
                (pairs.iter()).filter_map(|&(pair, columns)| comparison(flags, pair, columns));
            for condition in of_one.chain(of_two) {
                if self.propose(Formula::Exactly(flag.term, condition.into())) {
                    break;
                }
            }
        }
    }

    /// The comparisons of a term with a constant that may be what a flag says.
    fn splits(&self, flag: Term, other: &Summary<'_>) -> Vec<Formula> {
        let (term, mut splits) = (other.term, Vec::new());
        let cells = self.columns[&flag].iter().zip(&self.columns[&term]);
        let when = |truth| {
            (cells.clone())
                .filter(move |&(flag, cell)| *flag == Cell::Bool(truth) && !cell.is_absent())
                .map(|(_, cell)| *cell)
        };
        let (Some(if_true), Some(if_false)) = (when(true).next(), when(false).next()) else {
            return splits;
        };
        for (truth, cell, op) in [(true, if_true, Op::Equal), (false, if_false, Op::Unequal)] {
            if when(truth).all(|it| it == cell) && other.ty() != Some(Type::Array) {
                let value = cell.value().map(Side::Value);
                splits.extend(value.map(|it| Formula::Compare(term, op, it)));
            }
        }
        if other.ty() == Some(Type::Number) && !other.has_floats {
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
                splits.push(Formula::Compare(term, op, Side::Value(above.value())));
            }
        }
        splits
    }

    pub fn arrays(&self, leaders: &[&Summary<'_>]) {
        let is_array =
            |it: &&Summary<'_>| it.term.view == View::Whole && it.ty() == Some(Type::Array);
        for array in self.summaries.iter().filter(is_array).map(|it| it.term) {
            if !array.old {
                if !self.propose(Formula::Sorted(array, Op::AtMost)) {
                    self.propose(Formula::Sorted(array, Op::AtLeast));
                }
                for part in [View::Front, View::Tail] {
                    let equal = |new, old| Formula::Compare(new, Op::Equal, Side::Term(old));
                    self.propose(equal(array.with(part), array.to_old()));
                    self.propose(equal(array, array.to_old().with(part)));
                }
            }
            let is_element = |it: &&&Summary<'_>| {
                it.term.view == View::Whole && matches!(it.ty(), Some(Type::Number | Type::Text))
            };
            for element in leaders.iter().filter(is_element).take(MAX_PAIRED) {
                self.propose(Formula::Member(element.term, array));
            }
        }
    }
}

/// The comparison of two terms that may be what a flag says.
fn comparison(
    flags: &Column<'_>,
    [left, right]: [&Summary<'_>; 2],
    columns: [&Column<'_>; 2],
) -> Option<Formula> {
    // What the flag is when the left is less, equal and greater.
    let mut seen = [None; 3];
    for (flag, pair) in flags.iter().zip(columns[0].iter().zip(columns[1])) {
        let ordering = match pair {
            (Cell::Number(a), Cell::Number(b)) => a.partial_cmp(b)?,
            (Cell::Text(a), Cell::Text(b)) if a == b => Ordering::Equal,
            (Cell::Text(_), Cell::Text(_)) => Ordering::Less,
            _ => continue,
        };
        if let Cell::Bool(truth) = *flag {
            let earlier = seen[(ordering as i8 + 1) as usize].replace(truth);
            if earlier == Some(!truth) {
                return None;
            }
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
    is_settled.then_some(Formula::Compare(left.term, op, Side::Term(right.term)))
}

/// `x op y + offset`, as it is most plainly written.
fn ordered(x: Term, op: Op, y: Term, offset: Number) -> Formula {
    match (op, offset) {
        (Op::AtLeast, Number::Int(1)) => Formula::Compare(x, Op::Greater, Side::Term(y)),
        (Op::AtMost, Number::Int(-1)) => Formula::Compare(x, Op::Less, Side::Term(y)),
        (Op::AtLeast, Number::Int(..=0)) if x.old == y.old => ordered(y, Op::AtMost, x, -offset),
        _ => Formula::Compare(x, op, Side::sum(vec![(Number::ONE, y)], offset)),
    }
}

/// The pairs of one type that are worth comparing: first each term with its old self.
fn pairs<'a, 'b>(leaders: &[&'b Summary<'a>], ty: Type) -> Vec<(&'b Summary<'a>, &'b Summary<'a>)> {
    let mut terms = Vec::from_iter(leaders.iter().copied().filter(|it| it.ty() == Some(ty)));
    let past = |new: &Summary<'_>| {
        (terms.iter()).find(|old| !new.term.old && old.term == new.term.to_old())
    };
    let mut pairs = Vec::from_iter(terms.iter().filter_map(|&new| Some((new, *past(new)?))));
    // Terms that vary both before and after the event are the last to be cut.
    terms.sort_by_cached_key(|it| !pairs.iter().any(|(_, old)| old.term == it.term.to_old()));
    terms.truncate(MAX_PAIRED);
    terms.sort_by_key(|it| it.term);
    for (index, &right) in terms.iter().enumerate() {
        // The ends of one array say little about each other or about its size.
        let is_apart = |left: &&&Summary<'_>| {
            let views = [left.term.view, right.term.view];
            left.term.variable != right.term.variable
                && !(views.contains(&View::Size) && views.iter().any(|it| it.needs_element()))
        };
        let lefts = terms[..index].iter().filter(is_apart);
        pairs.extend(lefts.map(|&left| (left, right)));
    }
    pairs
}
