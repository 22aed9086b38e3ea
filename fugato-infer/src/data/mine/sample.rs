//! A bounded share of a group's steps, from which invariants are guessed.

use rustc_hash::FxHashMap;

use super::timeline::{Moment, Row, Timeline};
use crate::data::form::{Form, Verdict};
use crate::data::term::{Cell, Term};

const MAX_ROWS: usize = 1024;

pub(super) struct Sample<'a> {
    /// Sorted.
    pub moments: Vec<Moment>,
    pub rows: Vec<Row<'a>>,
}

/// How often something held, of the times that it had anything to say.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub held: usize,
    pub tried: usize,
}

impl Tally {
    /// The share that held, drawn toward a half when there were few.
    pub fn rate(self) -> f64 {
        (self.held as f64 + 0.5) / (self.tried as f64 + 1.0)
    }
}

impl FromIterator<Verdict> for Tally {
    fn from_iter<I: IntoIterator<Item = Verdict>>(verdicts: I) -> Self {
        (verdicts.into_iter()).fold(Self::default(), |tally, verdict| Self {
            held: tally.held + usize::from(verdict == Verdict::True),
            tried: tally.tried + usize::from(verdict != Verdict::Silent),
        })
    }
}

/// The values of one term, row by row.
pub(super) type Column<'a> = Vec<Cell<'a>>;

/// One moment from each of so many equal stretches. Equal strides would fall in with the
/// period of a regular log.
pub(super) fn spread(moments: &[Moment]) -> impl Iterator<Item = Moment> {
    let (count, mut random) = (moments.len().min(MAX_ROWS), fastrand::Rng::with_seed(0));
    let border = move |stretch: usize| stretch as u64 * moments.len() as u64 / count as u64;
    (0..count).map(move |it| moments[random.u64(border(it)..border(it + 1)) as usize])
}

impl<'a> Sample<'a> {
    pub fn new(timeline: &Timeline<'a>, moments: &[Moment]) -> Self {
        let mut sample = Self {
            moments: Vec::new(),
            rows: Vec::new(),
        };
        spread(moments).for_each(|moment| sample.add(timeline, moment));
        sample
    }

    pub fn add(&mut self, timeline: &Timeline<'a>, moment: Moment) {
        if let Err(place) = self.moments.binary_search(&moment) {
            let mut row = timeline.row();
            timeline.load(moment, &mut row);
            self.moments.insert(place, moment);
            self.rows.insert(place, row);
        }
    }

    pub fn columns(&self, terms: &[Term]) -> FxHashMap<Term, Column<'a>> {
        let column = |&term: &Term| (term, self.rows.iter().map(|row| row.cell(term)).collect());
        terms.iter().map(column).collect()
    }

    pub fn verdicts(&self, form: &Form) -> impl Iterator<Item = Verdict> {
        (self.rows.iter()).map(move |row| form.judge(&|term| row.cell(term)))
    }

    /// The moments at which something is true, and not merely silent.
    pub fn witnesses(&self, form: &Form) -> Vec<Moment> {
        let verdicts = self.moments.iter().zip(self.verdicts(form));
        (verdicts.filter_map(|(&moment, verdict)| (verdict == Verdict::True).then_some(moment)))
            .collect()
    }

    /// How a relation fares when its subject is taken from a row at random: what the
    /// spread of each side explains alone.
    pub fn shuffled(&self, form: &Form) -> Tally {
        let speaks = |row: &&Row<'a>| form.judge(&|term| row.cell(term)) != Verdict::Silent;
        let rows = Vec::from_iter(self.rows.iter().filter(speaks));
        let mut random = fastrand::Rng::with_seed(0);
        let tries = (rows.iter().cycle()).take(rows.len().max(MAX_ROWS / 4));
        let verdicts = tries.map(|row| {
            let other = rows[random.u32(..rows.len() as u32) as usize];
            form.judge_with(other.cell(form.subject()), &|term| row.cell(term))
        });
        verdicts.collect()
    }
}
