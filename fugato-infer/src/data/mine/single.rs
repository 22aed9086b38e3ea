//! Candidates about one term: its type, its values and its bounds.

use super::candidates::Candidates;
use super::evidence::{Level, MIN_ARRIVALS, MIN_SAMPLES};
use super::summary::{Arrivals, Summary};
use crate::data::formula::{Formula, Op, Side};
use crate::data::number::Number;
use crate::data::term::{Cell, View};
use crate::state::{Type, Value};

/// The states that show a constant, if no other step has the variable.
const MIN_CONSTANT_STATES: usize = 20;
/// The arrivals that each text of a set needs. A rarer value suggests unseen ones.
const MIN_TEXT_ARRIVALS: usize = 3;
/// The most numbers in a set.
const MAX_NUMBERS: usize = 5;

impl Candidates<'_, '_> {
    pub fn constant(&self, summary: &Summary<'_>) {
        let (term, evidence) = (summary.term, &self.evidence);
        if let Some([(cell, _)]) = summary.values.as_deref()
            && !matches!(term.view, View::Tail | View::Front)
            && !matches!(cell, Cell::Array([]))
            && let Some(value) = cell.value()
        {
            let constant = Formula::Compare(term, Op::Equal, Side::Value(value));
            let is_supported = |formula: &Formula| {
                evidence.supports(formula)
                    || (summary.present >= MIN_CONSTANT_STATES
                        && !evidence.applies_outside(formula))
            };
            if evidence.timeline.is_public(&constant) {
                self.propose_if(constant, is_supported);
            } else if matches!(evidence.level, Level::Log) && term.view == View::Whole && !term.old
            {
                // The model can say that it never changes without saying what it is.
                let unchanging = Formula::Compare(term, Op::Equal, Side::Term(term.to_old()));
                self.propose_if(unchanging, |_| is_supported(&constant));
            }
        }
    }

    pub fn single(&self, summary: &Summary<'_>) {
        let term = summary.term;
        if matches!(term.view, View::Tail | View::Front) {
            return;
        }
        let domain = &self.evidence.timeline.variables[term.variable].domain;
        match summary.ty() {
            Some(ty) if term.view == View::Whole && domain.types.len() > 1 => {
                self.propose(Formula::Is(term, ty));
            }
            _ => {}
        }
        self.set(summary);
        if let (Some(Type::Number), Some(ends)) = (summary.ty(), summary.ends) {
            self.bounds(summary, ends);
        }
    }

    fn set(&self, summary: &Summary<'_>) {
        let Some(seen @ [_, _, ..]) = summary.values.as_deref() else {
            return;
        };
        let rarest = seen.iter().map(|(_, it)| it.count).min().unwrap_or(0);
        let is_worth_saying = match (summary.ty(), summary.ends) {
            (Some(Type::Boolean | Type::Array), _) => false,
            (_, Some([(low, _), (high, _)])) => {
                let is_interval = !summary.has_floats
                    && summary.ty().is_some()
                    && high - low < Number::Int(seen.len() as i128);
                !is_interval && seen.len() <= MAX_NUMBERS && rarest >= MIN_ARRIVALS
            }
            _ => rarest >= MIN_TEXT_ARRIVALS,
        };
        if is_worth_saying {
            let mut values = Vec::from_iter(seen.iter().filter_map(|(cell, _)| cell.value()));
            values.sort();
            self.propose(Formula::OneOf(summary.term, values));
        }
    }

    fn bounds(&self, summary: &Summary<'_>, ends: [(Number, Arrivals); 2]) {
        let [(low, at_low), (high, at_high)] = ends;
        let term = summary.term;
        let propose = |op, bound: Number| {
            self.propose(Formula::Compare(term, op, Side::Value(bound.value())))
        };
        // Zero is where numbers often stop, so it needs less evidence.
        let needed = if low == Number::ZERO {
            MIN_SAMPLES
        } else {
            MIN_ARRIVALS
        };
        let has_floor = at_low.count >= needed
            && match low == Number::ONE && !summary.has_floats {
                true => propose(Op::Greater, Number::ZERO),
                false => propose(Op::AtLeast, low),
            };
        if !has_floor && low >= Number::ZERO && self.is_common_near_zero(summary) {
            propose(Op::AtLeast, Number::ZERO);
        }
        if at_high.count >= MIN_ARRIVALS {
            propose(Op::AtMost, high);
        }
        let [below, at_zero, above] = summary.around_zero.map(|it| it.count);
        if !summary.has_floats && at_zero == 0 && below.min(above) >= MIN_ARRIVALS {
            propose(Op::Unequal, Number::ZERO);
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
