//! A bounded share of a group's steps, from which invariants are proposed.

use rand::{RngExt, SeedableRng};
use rustc_hash::FxHashMap;

use super::timeline::{Moment, Row, Timeline};
use crate::data::formula::{Formula, Truth};
use crate::data::term::{Cell, Term};
use crate::random::RandomSource;

const MAX_ROWS: usize = 1024;

#[derive(Default)]
pub(super) struct Sample<'a> {
    /// Sorted.
    pub moments: Vec<Moment>,
    pub rows: Vec<Row<'a>>,
}

/// How often a formula held, of the times that it was not vacuous.
#[derive(Clone, Copy, Default)]
pub(super) struct Support {
    pub held: usize,
    pub tried: usize,
}

impl Support {
    /// The share that held, smoothed toward a half when there were few.
    pub fn rate(self) -> f64 {
        (self.held as f64 + 0.5) / (self.tried as f64 + 1.0)
    }
}

impl FromIterator<Truth> for Support {
    fn from_iter<I: IntoIterator<Item = Truth>>(truths: I) -> Self {
        (truths.into_iter()).fold(Self::default(), |support, truth| Self {
            held: support.held + usize::from(truth == Truth::True),
            tried: support.tried + usize::from(truth != Truth::Vacuous),
        })
    }
}

/// The values of one term, row by row.
pub(super) type Column<'a> = Vec<Cell<'a>>;

/// A random moment from each of up to `MAX_ROWS` equal stretches. A fixed stride could
/// coincide with the period of a regular log.
pub(super) fn stratified(moments: &[Moment]) -> impl Iterator<Item = Moment> {
    let count = moments.len().min(MAX_ROWS);
    let mut random = RandomSource::seed_from_u64(0);
    let border = move |stretch: usize| stretch as u64 * moments.len() as u64 / count as u64;
    (0..count).map(move |it| moments[random.random_range(border(it)..border(it + 1)) as usize])
}

impl<'a> Sample<'a> {
    pub fn new(timeline: &Timeline<'a>, moments: &[Moment]) -> Self {
        let mut sample = Self::default();
        stratified(moments).for_each(|moment| sample.add(timeline, moment));
        sample
    }

    pub fn add(&mut self, timeline: &Timeline<'a>, moment: Moment) {
        if let Err(index) = self.moments.binary_search(&moment) {
            let mut row = timeline.row();
            timeline.load(moment, &mut row);
            self.moments.insert(index, moment);
            self.rows.insert(index, row);
        }
    }

    pub fn columns(&self, terms: &[Term]) -> FxHashMap<Term, Column<'a>> {
        let column = |&term: &Term| (term, self.rows.iter().map(|row| row.cell(term)).collect());
        terms.iter().map(column).collect()
    }

    pub fn truths(&self, formula: &Formula) -> impl Iterator<Item = Truth> {
        (self.rows.iter()).map(move |row| formula.eval(&|term| row.cell(term)))
    }

    /// The moments at which a formula is true, and not vacuous.
    pub fn witnesses(&self, formula: &Formula) -> Vec<Moment> {
        let truths = self.moments.iter().zip(self.truths(formula));
        (truths.filter_map(|(&moment, truth)| (truth == Truth::True).then_some(moment))).collect()
    }

    /// How often a relation holds when its subject is taken from a random row. This is the
    /// rate that the distributions of the two sides explain by themselves.
    pub fn shuffled(&self, formula: &Formula) -> Support {
        let applies = |row: &&Row<'a>| formula.eval(&|term| row.cell(term)) != Truth::Vacuous;
        let rows = Vec::from_iter(self.rows.iter().filter(applies));
        let mut random = RandomSource::seed_from_u64(0);
        let tries = (rows.iter().cycle()).take(rows.len().max(MAX_ROWS / 4));
        let truths = tries.map(|row| {
            let other = rows[random.random_range(..rows.len())];
            formula.eval_with(other.cell(formula.subject()), &|term| row.cell(term))
        });
        truths.collect()
    }
}
