//! Whether something that held of a group is more than chance.

use super::Level;
use super::sample::{Sample, Tally};
use super::timeline::{Moment, Timeline};
use crate::data::form::{Form, Op, Side};
use crate::data::term::Term;

/// The arrivals at an extreme that make it a bound.
pub(super) const PILE_UP: usize = 8;
/// The fewest independent samples that show anything.
pub(super) const FEW: usize = 4;
/// The steps that show a variable to be left alone, however seldom it changes elsewhere.
const STEADY: usize = 16;
/// A relation that this share of shuffled rows meets says little about the pair.
const UNREMARKABLE: f64 = 0.9;
/// The share of its range within which a quantity is near zero.
const NEAR: f64 = 1.0 / 8.0;

/// What is asked of the invariants of one level.
pub(super) struct Standard {
    /// The greatest probability that it held by chance.
    pub chance: f64,
    /// The least base rate that is believed, so that a rare value needs several samples too.
    least_rate: f64,
}

const OF_TYPES: Standard = Standard {
    chance: 2e-3,
    least_rate: 0.25,
};
/// Edges are many and differ from their type by degrees, so they are asked for more.
pub(super) const OF_EDGES: Standard = Standard {
    chance: 1e-5,
    least_rate: 0.6,
};

pub(super) struct Evidence<'a, 'b> {
    pub timeline: &'b Timeline<'a>,
    pub level: Level<'b>,
    /// The group, and a sample of it.
    pub moments: &'b [Moment],
    pub sample: &'b Sample<'a>,
    /// Samples of the groups that it is part of.
    pub wider: &'b [&'b Sample<'a>],
}

impl Evidence<'_, '_> {
    /// Whether something that holds of the sample is to be believed.
    pub fn supports(&self, form: &Form) -> bool {
        let (terms, witnesses) = (form.terms(), self.sample.witnesses(form));
        let is_frame =
            matches!(form, Form::Compare(new, Op::Equal, Side::Term(old)) if new.aged() == *old);
        let is_of_edge = matches!(self.level, Level::Edge(..));
        // Every event is a chance for a variable to change.
        let count = match is_frame && !is_of_edge {
            true if witnesses.len() >= STEADY => return true,
            true => witnesses.len(),
            false => self.independent(&terms, &witnesses),
        };
        let standard = if is_of_edge { OF_EDGES } else { OF_TYPES };
        let convinces =
            |rate: f64| rate.max(standard.least_rate).powi(count as i32) <= standard.chance;
        if !convinces(0.0) {
            return false;
        }
        let is_order = matches!(form, Form::Compare(_, op, _) if op.is_order());
        if is_order && terms.len() > 1 && self.sample.shuffled(form).rate() > UNREMARKABLE {
            return false;
        }
        convinces(match (self.base_rate(form), form) {
            (Some(rate), _) => rate,
            (None, Form::Sorted(..)) => 0.5,
            // With nothing to compare it with, its shape is the evidence.
            (None, _) if terms.len() == 1 => 0.0,
            (None, _) => self.sample.shuffled(form).rate(),
        })
    }

    /// Whether there are steps outside the group that it speaks of.
    pub fn has_rivals(&self, form: &Form) -> bool {
        self.base_rate(form).is_some()
    }

    /// The greatest share of a wider group that meets it.
    fn base_rate(&self, form: &Form) -> Option<f64> {
        let rate = |wider: &&Sample<'_>| {
            let mut verdicts = wider.moments.iter().zip(wider.verdicts(form));
            let is_rival = |(moment, verdict)| {
                Tally::from_iter([verdict]).tried > 0 && self.moments.binary_search(moment).is_err()
            };
            (verdicts.any(is_rival)).then(|| Tally::from_iter(wider.verdicts(form)).rate())
        };
        self.wider.iter().filter_map(rate).reduce(f64::max)
    }

    /// Whether a quantity that is never negative is common near zero, so that something
    /// seems to stop it there. The thin tail of a bell is not.
    pub fn crowds_zero(&self, terms: &[Term], quantity: &[(Moment, f64)]) -> bool {
        let reach = reach(quantity);
        let near = Vec::from_iter(quantity.iter().filter(|it| it.1 <= reach).map(|it| it.0));
        near.len() as f64 >= quantity.len() as f64 * NEAR / 2.0
            && self.independent(terms, &near) >= PILE_UP
    }

    /// Whether a gap keeps coming back to near zero, or starts there in many traces. That of
    /// two counters that drift apart is small only once.
    pub fn returns_to_zero(&self, gaps: &[(Moment, f64)]) -> bool {
        let (reach, mut returns, mut latest) = (reach(gaps), 0, None);
        for &(moment, gap) in gaps {
            if gap <= reach {
                let stayed = latest.is_some_and(|it| self.timeline.share_trace(it, moment));
                (returns, latest) = (returns + usize::from(!stayed), Some(moment));
            } else if gap > 2.0 * reach {
                latest = None;
            }
        }
        returns >= PILE_UP
    }

    /// Counts the moments at which some term had a chance to differ from the one before.
    pub fn independent(&self, terms: &[Term], moments: &[Moment]) -> usize {
        let is_fresh = |two: &&[Moment]| {
            (terms.iter()).any(|&term| self.timeline.could_differ(term, two[0], two[1]))
        };
        moments.len().min(1) + moments.windows(2).filter(is_fresh).count()
    }
}

/// How far from zero a quantity is still near it.
fn reach(quantity: &[(Moment, f64)]) -> f64 {
    NEAR * quantity.iter().fold(0.0, |most, it| it.1.max(most))
}
