//! The invariants of one place in a model, taken together.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use super::Invariant;
use super::form::{Form, Op, Side, Verdict};
use super::number::Number;
use super::term::{Cell, Term, View};
use crate::state::Names;
use crate::{State, Value};

/// What is known of the states at one place in a model. It needs no other to be whole.
#[derive(Clone, Default)]
pub(crate) struct Constraint {
    invariants: Vec<Invariant>,
    /// Those that states here have.
    variables: Names,
    /// What follows from the invariants, but only in a state that shows all the variables.
    implied: Option<Arc<Self>>,
    table: OnceLock<Table>,
}

/// The invariants with one numbering of their variables, so that each is looked up once.
#[derive(Clone)]
pub(super) struct Table {
    /// Those that states here have, and any others that an invariant names. Sorted.
    pub names: Vec<Arc<str>>,
    /// The indices of the former.
    pub own: Vec<usize>,
    pub forms: Vec<Form>,
    /// For each variable, the forms that speak of its new value.
    pub mentions: Vec<Vec<usize>>,
    /// The forms that give the new value of one of its own variables.
    equations: Vec<usize>,
}

/// An old state, and as much of the new one as follows from it.
pub(super) struct Step<'a> {
    pub table: &'a Table,
    old: Vec<Option<&'a Value>>,
    pub new: Vec<Option<Value>>,
}

impl Constraint {
    pub fn new(
        invariants: Vec<Invariant>,
        variables: impl IntoIterator<Item: Into<Arc<str>>>,
    ) -> Self {
        let variables = BTreeSet::from_iter(variables.into_iter().map(Into::into));
        Self {
            invariants,
            variables: variables.into_iter().collect(),
            implied: None,
            table: OnceLock::new(),
        }
    }

    pub fn invariants(&self) -> &[Invariant] {
        &self.invariants
    }

    pub fn variables(&self) -> &Names {
        &self.variables
    }

    /// The same variables, with only some of the invariants.
    pub fn filtered(&self, keep: impl Fn(&Invariant) -> bool) -> Self {
        Self {
            invariants: self
                .invariants
                .iter()
                .filter(|it| keep(it))
                .cloned()
                .collect(),
            variables: Arc::clone(&self.variables),
            ..Self::default()
        }
    }

    /// With more invariants, of which the `implied` are checked but not listed.
    pub(super) fn extended(&self, listed: Vec<Invariant>, implied: Vec<Invariant>) -> Self {
        let implied = Self {
            invariants: implied,
            ..Self::default()
        };
        Self {
            invariants: [self.invariants.clone(), listed].concat(),
            variables: Arc::clone(&self.variables),
            implied: Some(implied.into()),
            table: OnceLock::new(),
        }
    }

    /// The first invariant that some states break.
    pub fn broken(&self, before: Option<&State>, after: &State) -> Option<&Invariant> {
        let table = self.table();
        let rows = [table.row(Some(after)), table.row(before)];
        let cell =
            |term: Term| Cell::viewing(rows[usize::from(term.old)][term.variable], term.view);
        match (table.forms.iter()).position(|form| !form.judge(&cell).holds()) {
            Some(index) => Some(&self.invariants[index]),
            None => self.implied.as_ref()?.broken(before, after),
        }
    }

    /// The new values that follow from some old ones, or an invariant that cannot then hold.
    pub fn consequences(&self, before: &State) -> Result<State, &Invariant> {
        let step = self.step(Some(before));
        if let Some(broken) = step.verdicts().position(|it| !it.holds()) {
            return Err(&self.invariants[broken]);
        }
        let known = step.table.names.iter().zip(step.new);
        let known = known.filter_map(|(name, value)| Some((Arc::clone(name), value?)));
        Ok(known.collect())
    }

    /// How far an old state is from allowing a new one: the sum of what each invariant is
    /// sure to miss by. If it is not 0, nothing can be drawn.
    pub fn gap(&self, before: &State) -> f64 {
        let step = self.step(Some(before));
        let miss = |form: &Form| {
            let (addends, constant) = form.difference()?;
            Some(step.sum(&addends, constant)?.float().abs())
        };
        let verdicts = step.table.forms.iter().zip(step.verdicts());
        let broken = verdicts.filter(|it| !it.1.holds());
        broken.map(|it| 1.0 + miss(it.0).unwrap_or(0.0)).sum()
    }

    pub(super) fn step<'a>(&'a self, before: Option<&'a State>) -> Step<'a> {
        let table = self.table();
        let mut step = Step {
            table,
            old: table.row(before),
            new: vec![None; table.names.len()],
        };
        let (mut pending, mut count) = (table.equations.clone(), usize::MAX);
        while pending.len() < count {
            count = pending.len();
            pending.retain(|&equation| !step.apply(&table.forms[equation]));
        }
        step
    }

    fn table(&self) -> &Table {
        self.table.get_or_init(|| Table::new(self))
    }
}

impl Table {
    fn new(constraint: &Constraint) -> Self {
        let named = constraint.invariants.iter().flat_map(|it| &it.names);
        let names = BTreeSet::from_iter(named.chain(&*constraint.variables).cloned());
        let names = Vec::from_iter(names);
        let index = |name: &Arc<str>| names.partition_point(|other| other < name);
        let own = Vec::from_iter(constraint.variables.iter().map(index));
        let forms = Vec::from_iter(constraint.invariants.iter().map(|it| {
            it.form.map(&mut |term| Term {
                variable: index(&it.names[term.variable]),
                ..term
            })
        }));
        let mut mentions = vec![Vec::new(); names.len()];
        for (index, form) in forms.iter().enumerate() {
            let new = form.terms().into_iter().filter(|term| !term.old);
            new.for_each(|term| mentions[term.variable].push(index));
        }
        let is_equation = |&index: &usize| {
            matches!(forms[index], Form::Compare(x, Op::Equal, _)
                if !x.old && x.view == View::Whole && own.binary_search(&x.variable).is_ok())
        };
        let mut equations = Vec::from_iter((0..forms.len()).filter(is_equation));
        // Most of the others need the results of these.
        equations.sort_by_cached_key(|&it| forms[it].terms()[1..].iter().any(|term| !term.old));
        Self {
            names,
            own,
            forms,
            mentions,
            equations,
        }
    }

    /// A state's value of each variable.
    fn row<'a>(&self, state: Option<&'a State>) -> Vec<Option<&'a Value>> {
        let mut row = vec![None; self.names.len()];
        let Some(State { names, values }) = state else {
            return row;
        };
        let (mut wanted, mut given) = (0, 0);
        while wanted < row.len() && given < names.len() {
            let ordering = self.names[wanted].cmp(&names[given]);
            if ordering.is_eq() {
                row[wanted] = Some(&values[given]);
            }
            wanted += usize::from(ordering.is_le());
            given += usize::from(ordering.is_ge());
        }
        row
    }
}

impl Step<'_> {
    /// A new value that is still open is absent.
    #[inline(always)]
    pub fn cell(&self, term: Term) -> Cell<'_> {
        let value = match term.old {
            true => self.old[term.variable],
            false => self.new[term.variable].as_ref(),
        };
        Cell::viewing(value, term.view)
    }

    pub fn judge(&self, form: &Form) -> Verdict {
        form.judge(&|term| self.cell(term))
    }

    fn verdicts(&self) -> impl Iterator<Item = Verdict> {
        self.table.forms.iter().map(|form| self.judge(form))
    }

    /// The value of a term that is not open. Texts and whole arrays are shared, not copied.
    pub fn value(&self, term: Term) -> Option<Value> {
        match (term.view, term.old) {
            (View::Whole, true) => self.old[term.variable].cloned(),
            (View::Whole, false) => self.new[term.variable].clone(),
            _ => self.cell(term).value(),
        }
    }

    /// Sets the subject of an equation if the other side is known, and tells whether it is set.
    fn apply(&mut self, equation: &Form) -> bool {
        let Form::Compare(Term { variable, .. }, _, side) = equation else {
            return false;
        };
        if self.new[*variable].is_none() {
            self.new[*variable] = self.side(side);
        }
        self.new[*variable].is_some()
    }

    fn side(&self, side: &Side) -> Option<Value> {
        match side {
            Side::Value(value) => Some(value.clone()),
            Side::Term(term) => self.value(*term),
            // A sum of floats may be a little off, so it leaves a choice.
            Side::Sum(addends, constant) => {
                Some(self.sum(addends, *constant)?.value()).filter(|it| matches!(it, Value::Int(_)))
            }
        }
    }

    fn sum(&self, addends: &[(Number, Term)], constant: Number) -> Option<Number> {
        let add = |sum, &(factor, term)| Some(sum + factor * self.cell(term).number()?);
        addends.iter().try_fold(constant, add)
    }
}
