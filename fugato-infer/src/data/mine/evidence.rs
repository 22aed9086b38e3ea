//! Whether something that held of a group is more than chance.

use super::sample::{Sample, Support};
use super::timeline::{Moment, Timeline};
use super::upstream::{EDGE_SIGNIFICANCE, Upstream};
use crate::data::formula::{Formula, Op, Side, Truth};
use crate::data::term::Term;

/// How often a term must arrive at an extreme for that to be a bound.
pub(super) const MIN_ARRIVALS: usize = 8;
/// The fewest independent samples that show anything.
pub(super) const MIN_SAMPLES: usize = 4;
/// This many steps show that an event leaves a variable unchanged, even if it seldom changes.
const MIN_UNCHANGED: usize = 16;
/// An order that holds of more than this share of shuffled rows says little about the pair.
const MAX_SHUFFLED_RATE: f64 = 0.9;
/// The share of its range within which a quantity is near zero.
const NEAR: f64 = 1.0 / 8.0;

/// Which steps a group has: those of the whole log, of an event type or of an edge.
#[derive(Clone, Copy)]
pub(super) enum Level<'a> {
    Log,
    Type,
    Edge(usize, &'a Upstream<'a>),
}

/// The evidence that the invariants of one level need.
struct Threshold {
    /// The greatest probability that one held by chance.
    chance: f64,
    /// A floor on the base rate, so that a rare value needs several samples too.
    least_rate: f64,
}

const OF_TYPES: Threshold = Threshold {
    chance: 2e-3,
    least_rate: 0.25,
};
/// Edges are many and differ little from their type, so they need more evidence.
const OF_EDGES: Threshold = Threshold {
    chance: EDGE_SIGNIFICANCE,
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
    /// Whether a formula that holds of the sample is unlikely to hold by chance.
    pub fn supports(&self, formula: &Formula) -> bool {
        let (terms, witnesses) = (formula.terms(), self.sample.witnesses(formula));
        let is_unchanged = match formula {
            Formula::Compare(new, Op::Equal, Side::Term(old)) => new.to_old() == *old,
            _ => false,
        };
        let is_of_edge = matches!(self.level, Level::Edge(..));
        // Every event is a chance for a variable to change.
        let count = match is_unchanged && !is_of_edge {
            true if witnesses.len() >= MIN_UNCHANGED => return true,
            true => witnesses.len(),
            false => self.independent(&terms, &witnesses),
        };
        let threshold = if is_of_edge { OF_EDGES } else { OF_TYPES };
        let is_significant =
            |rate: f64| rate.max(threshold.least_rate).powi(count as i32) <= threshold.chance;
        if !is_significant(0.0) {
            return false;
        }
        let is_order = matches!(formula, Formula::Compare(_, op, _) if op.is_order());
        if is_order && terms.len() > 1 && self.sample.shuffled(formula).rate() > MAX_SHUFFLED_RATE {
            return false;
        }
        is_significant(match (self.base_rate(formula), formula) {
            (Some(rate), _) => rate,
            (None, Formula::Sorted(..)) => 0.5,
            // One term has no base rate outside the group, so the number of samples decides.
            (None, _) if terms.len() == 1 => 0.0,
            (None, _) => self.sample.shuffled(formula).rate(),
        })
    }

    /// Whether its terms are present in any step outside the group.
    pub fn applies_outside(&self, formula: &Formula) -> bool {
        self.base_rate(formula).is_some()
    }

    /// The greatest share of a wider group that meets it.
    fn base_rate(&self, formula: &Formula) -> Option<f64> {
        let rate = |wider: &&Sample<'_>| {
            let mut truths = wider.moments.iter().zip(wider.truths(formula));
            let is_outside = |(moment, truth)| {
                truth != Truth::Vacuous && self.moments.binary_search(moment).is_err()
            };
            (truths.any(is_outside)).then(|| Support::from_iter(wider.truths(formula)).rate())
        };
        self.wider.iter().filter_map(rate).reduce(f64::max)
    }

    /// Whether a quantity that is never negative is common near zero, as if it were clamped
    /// there. The thin tail of a bell curve does not count.
    pub fn crowds_zero(&self, terms: &[Term], quantity: &[(Moment, f64)]) -> bool {
        let radius = radius(quantity);
        let near = quantity.iter().filter(|&&(_, amount)| amount <= radius);
        let near = Vec::from_iter(near.map(|&(moment, _)| moment));
        near.len() as f64 >= quantity.len() as f64 * NEAR / 2.0
            && self.independent(terms, &near) >= MIN_ARRIVALS
    }

    /// Whether a difference keeps coming back to near zero, or starts there in many traces.
    /// That of two counters that drift apart is small only once.
    pub fn returns_to_zero(&self, differences: &[(Moment, f64)]) -> bool {
        let (radius, mut returns, mut latest) = (radius(differences), 0, None);
        for &(moment, difference) in differences {
            if difference <= radius {
                let stayed = latest.is_some_and(|it| self.timeline.share_trace(it, moment));
                (returns, latest) = (returns + usize::from(!stayed), Some(moment));
            } else if difference > 2.0 * radius {
                latest = None;
            }
        }
        returns >= MIN_ARRIVALS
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
fn radius(quantity: &[(Moment, f64)]) -> f64 {
    NEAR * quantity.iter().fold(0.0, |most, &(_, it)| it.max(most))
}
