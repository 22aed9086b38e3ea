//! What all the steps of a group show of one term.

use super::timeline::{Moment, Timeline};
use crate::data::number::Number;
use crate::data::term::{Cell, Term, View};
use crate::state::Type;

/// The most values in a set.
const MAX_VALUES: usize = 8;
/// Counting stops here, since no rule asks for more arrivals.
const MAX_ARRIVALS: usize = 64;

pub(super) struct Summary<'a> {
    pub term: Term,
    /// How many steps have it.
    pub present: usize,
    /// The type of the first value, and whether another has a different one.
    ty: Option<Type>,
    is_mixed: bool,
    pub has_floats: bool,
    /// Every value, until there are too many.
    pub values: Option<Vec<(Cell<'a>, Arrivals)>>,
    /// The least and greatest number.
    pub ends: Option<[(Number, Arrivals); 2]>,
    /// At -1, 0 and 1.
    pub around_zero: [Arrivals; 3],
}

/// How often a term came to a value by a change, or at the start of a trace.
#[derive(Clone, Copy, Default)]
pub(super) struct Arrivals {
    pub count: usize,
    latest: Moment,
}

impl<'a> Summary<'a> {
    pub fn new(term: Term) -> Self {
        Self {
            term,
            present: 0,
            ty: None,
            is_mixed: false,
            has_floats: false,
            values: Some(Vec::new()),
            ends: None,
            around_zero: Default::default(),
        }
    }

    /// The type of all its values.
    pub fn ty(&self) -> Option<Type> {
        self.ty.filter(|_| !self.is_mixed)
    }

    pub fn is_constant(&self) -> bool {
        self.values.as_ref().is_some_and(|it| it.len() == 1)
    }

    #[inline]
    pub fn add(&mut self, cell: Cell<'a>, moment: Moment, timeline: &Timeline<'_>) {
        match cell {
            Cell::Absent => return,
            Cell::Array(elements) if self.term.view == View::Each => {
                (elements.iter()).for_each(|it| self.add_one(Cell::of(it), moment, timeline));
            }
            _ => self.add_one(cell, moment, timeline),
        }
        self.present += 1;
    }

    #[inline(always)]
    fn add_one(&mut self, cell: Cell<'a>, moment: Moment, timeline: &Timeline<'_>) {
        let term = self.term;
        let arrive = |arrivals: &mut Arrivals| {
            let Arrivals { count, latest } = *arrivals;
            if count == 0 || (count < MAX_ARRIVALS && timeline.could_differ(term, latest, moment)) {
                arrivals.count += 1;
            }
            arrivals.latest = moment;
        };
        let Some(ty) = cell.ty() else {
            (self.is_mixed, self.values) = (true, None);
            return;
        };
        self.is_mixed |= *self.ty.get_or_insert(ty) != ty;
        if let Some(values) = &mut self.values {
            let known = values.iter().position(|(known, _)| *known == cell);
            let index = known.unwrap_or_else(|| {
                values.push((cell, Arrivals::default()));
                values.len() - 1
            });
            arrive(&mut values[index].1);
            if values.len() > MAX_VALUES {
                self.values = None;
            }
        }
        let Cell::Number(number) = cell else { return };
        let fresh = (number, Arrivals::default());
        let [low, high] = self.ends.get_or_insert([fresh; 2]);
        for (is_beyond, (end, arrivals)) in [(number < low.0, low), (number > high.0, high)] {
            if is_beyond {
                (*end, *arrivals) = fresh;
            }
            if number == *end {
                arrive(arrivals);
            }
        }
        match number {
            Number::Int(int @ -1..=1) => arrive(&mut self.around_zero[(int + 1) as usize]),
            Number::Int(_) => {}
            Number::Float(_) => self.has_floats = true,
        }
    }
}
