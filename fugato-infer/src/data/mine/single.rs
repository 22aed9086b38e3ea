//! Guesses about one term: its type, its values and its bounds.

use super::Level;
use super::evidence::{FEW, PILE_UP};
use super::guesses::Guesses;
use super::summary::{Arrivals, Summary};
use crate::Value;
use crate::data::form::{Form, Op, Side};
use crate::data::number::Number;
use crate::data::term::{Cell, Kind, View};

/// The states that show a constant, if no other step has the variable.
const UNCHANGING: usize = 20;
/// The arrivals at each value of a set of words. A rarer value suggests unseen ones.
const RETURNS: usize = 3;
/// The most numbers in a set.
const MAX_NUMBERS: usize = 5;

impl Guesses<'_, '_> {
    pub fn constant(&self, summary: &Summary<'_>) {
        let (term, evidence) = (summary.term, &self.evidence);
        if let Some([(cell, _)]) = summary.values.as_deref()
            && !matches!(term.view, View::Tail | View::Front)
            && !matches!(cell, Cell::Array([]))
            && let Some(value) = cell.value()
        {
            let constant = Form::Compare(term, Op::Equal, Side::Value(value));
            let is_supported = |form: &Form| {
                evidence.supports(form)
                    || (summary.present >= UNCHANGING && !evidence.has_rivals(form))
            };
            if evidence.timeline.is_public(&constant) {
                self.offer_if(constant, is_supported);
            } else if matches!(evidence.level, Level::Log) && term.view == View::Whole && !term.old
            {
                // The model can say that it never changes without saying what it is.
                let unchanging = Form::Compare(term, Op::Equal, Side::Term(term.aged()));
                self.offer_if(unchanging, |_| is_supported(&constant));
            }
        }
    }

    pub fn single(&self, summary: &Summary<'_>) {
        let term = summary.term;
        if matches!(term.view, View::Tail | View::Front) {
            return;
        }
        let domain = &self.evidence.timeline.variables[term.variable].domain;
        match summary.kind() {
            Some(kind) if term.view == View::Whole && domain.types.len() > 1 => {
                self.offer(Form::Is(term, kind));
            }
            _ => {}
        }
        self.set(summary);
        if let (Some(Kind::Number), Some(ends)) = (summary.kind(), summary.ends) {
            self.bounds(summary, ends);
        }
    }

    fn set(&self, summary: &Summary<'_>) {
        let Some(seen @ [_, _, ..]) = summary.values.as_deref() else {
            return;
        };
        let rarest = seen.iter().map(|it| it.1.count).min().unwrap_or(0);
        let is_worth_saying = match (summary.kind(), summary.ends) {
            (Some(Kind::Boolean | Kind::Array), _) => false,
            (_, Some([(low, _), (high, _)])) => {
                let is_run = !summary.has_floats
                    && summary.kind().is_some()
                    && high - low < Number::Int(seen.len() as i128);
                !is_run && seen.len() <= MAX_NUMBERS && rarest >= PILE_UP
            }
            _ => rarest >= RETURNS,
        };
        if is_worth_saying {
            let mut values = Vec::from_iter(seen.iter().filter_map(|it| it.0.value()));
            values.sort();
            self.offer(Form::OneOf(summary.term, values));
        }
    }

    fn bounds(&self, summary: &Summary<'_>, ends: [(Number, Arrivals); 2]) {
        let [(low, at_low), (high, at_high)] = ends;
        let term = summary.term;
        let offer =
            |op, bound: Number| self.offer(Form::Compare(term, op, Side::Value(bound.value())));
        // Zero is where numbers often stop, so it is believed sooner.
        let needed = if low == Number::ZERO { FEW } else { PILE_UP };
        let has_floor = at_low.count >= needed
            && match low == Number::ONE && !summary.has_floats {
                true => offer(Op::Greater, Number::ZERO),
                false => offer(Op::AtLeast, low),
            };
        if !has_floor && low >= Number::ZERO && self.is_common_near_zero(summary) {
            offer(Op::AtLeast, Number::ZERO);
        }
        if at_high.count >= PILE_UP {
            offer(Op::AtMost, high);
        }
        let [below, at_zero, above] = summary.around_zero.map(|it| it.count);
        if !summary.has_floats && at_zero == 0 && below.min(above) >= PILE_UP {
            offer(Op::Unequal, Number::ZERO);
        }
    }

    fn is_common_near_zero(&self, summary: &Summary<'_>) -> bool {
        let mut numbers = Vec::new();
        for (&moment, cell) in
            (self.evidence.sample.moments.iter()).zip(&self.columns[&summary.term])
        {
            let least = match cell {
                Cell::Array(elements) => elements.iter().min().and_then(Value::as_float),
                _ => cell.number().map(Number::float),
            };
            numbers.extend(least.map(|number| (moment, number)));
        }
        self.evidence.crowds_zero(&[summary.term], &numbers)
    }
}
