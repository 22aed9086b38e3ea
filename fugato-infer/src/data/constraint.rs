//! The invariants of one edge, or of the start, taken together.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use super::formula::{Formula, Op, Side, Truth};
use super::invariant::Invariant;
use super::number::Number;
use super::term::{Cell, Term, View};
use crate::state::{Names, State, Value};

/// What is known of the states after one edge, or at the start. It stands alone, since it has
/// or implies the model's own invariants too.
#[derive(Clone, Default)]
pub(crate) struct Constraint {
    /// Its own, and then those of the model that were left out as implied. A proof assumes
    /// that states have the same variables and elements as in the log, which drawn and observed
    /// ones may not, so all of them are checked and drawn from.
    invariants: Vec<Invariant>,
    /// How many of them are its own.
    listed: usize,
    /// The variables that these states have.
    variables: Names,
    table: OnceLock<Table>,
}

/// The invariants with one numbering of their variables, so that each is looked up once.
#[derive(Clone)]
pub(super) struct Table {
    /// The constraint's own variables, and any others that an invariant names. Sorted.
    pub names: Vec<Arc<str>>,
    /// The indices of its own variables.
    pub own: Vec<usize>,
    pub formulas: Vec<Formula>,
    /// For each variable, the formulas that mention its new value.
    pub mentions: Vec<Vec<usize>>,
    /// The formulas that give the new value of one of its own variables.
    equations: Vec<usize>,
}

/// An old state, and as much of the new one as follows from it.
pub(super) struct PartialStep<'a> {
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
            listed: invariants.len(),
            invariants,
            variables: variables.into_iter().collect(),
            table: OnceLock::new(),
        }
    }

    pub fn invariants(&self) -> &[Invariant] {
        &self.invariants[..self.listed]
    }

    pub fn variables(&self) -> &Names {
        &self.variables
    }

    /// The same variables, with no invariants.
    pub fn unconstrained(&self) -> Self {
        Self {
            variables: Arc::clone(&self.variables),
            ..Self::default()
        }
    }

    /// With more invariants, of which the `implied` are checked but not listed.
    pub(super) fn extended(&self, listed: Vec<Invariant>, implied: Vec<Invariant>) -> Self {
        Self {
            listed: self.listed + listed.len(),
            invariants: [self.invariants(), &listed, &implied].concat(),
            variables: Arc::clone(&self.variables),
            table: OnceLock::new(),
        }
    }

    /// The first invariant that some states break.
    pub fn broken(&self, before: Option<&State>, after: &State) -> Option<&Invariant> {
        let table = self.table();
        let rows = [table.row(Some(after)), table.row(before)];
        let cell =
            |term: Term| Cell::viewing(rows[usize::from(term.old)][term.variable], term.view);
        let index = (table.formulas.iter()).position(|it| !it.eval(&cell).holds())?;
        Some(&self.invariants[index])
    }

    /// The new values that follow from some old ones, or an invariant that cannot then hold.
    pub fn consequences(&self, before: &State) -> Result<State, &Invariant> {
        let step = self.step(Some(before));
        if let Some(broken) = step.truths().position(|it| !it.holds()) {
            return Err(&self.invariants[broken]);
        }
        let known = step.table.names.iter().zip(step.new);
        let known = known.filter_map(|(name, value)| Some((Arc::clone(name), value?)));
        Ok(known.collect())
    }

    /// How far an old state is from allowing a new one: 1 for each invariant that cannot hold,
    /// plus the amount by which it misses. Unless it is 0, nothing can be drawn.
    pub fn shortfall(&self, before: &State) -> f64 {
        let step = self.step(Some(before));
        let miss = |formula: &Formula| {
            let (addends, constant) = formula.difference()?;
            Some(step.sum(&addends, constant)?.float().abs())
        };
        let truths = step.table.formulas[..self.listed].iter().zip(step.truths());
        let broken = truths.filter(|(_, truth)| !truth.holds());
        broken.map(|(it, _)| 1.0 + miss(it).unwrap_or(0.0)).sum()
    }

    /// Applies the equations until no more new values follow.
    pub(super) fn step<'a>(&'a self, before: Option<&'a State>) -> PartialStep<'a> {
        let table = self.table();
        let mut step = PartialStep {
            table,
            old: table.row(before),
            new: vec![None; table.names.len()],
        };
        let (mut pending, mut count) = (table.equations.clone(), usize::MAX);
        while pending.len() < count {
            count = pending.len();
            pending.retain(|&equation| !step.apply(&table.formulas[equation]));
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
        let formulas = Vec::from_iter(constraint.invariants.iter().map(|it| {
            it.formula.map(&mut |term| Term {
                variable: index(&it.names[term.variable]),
                ..term
            })
        }));
        let mut mentions = vec![Vec::new(); names.len()];
        for (index, formula) in formulas.iter().enumerate() {
            let new = formula.terms().into_iter().filter(|term| !term.old);
            new.for_each(|term| mentions[term.variable].push(index));
        }
        let is_equation = |&index: &usize| {
            matches!(formulas[index], Formula::Compare(x, Op::Equal, _)
                if !x.old && x.view == View::Whole && own.binary_search(&x.variable).is_ok())
        };
        let mut equations = Vec::from_iter((0..formulas.len()).filter(is_equation));
        // Equations over old values come first, since most of the others need their results.
        equations.sort_by_cached_key(|&it| formulas[it].terms()[1..].iter().any(|term| !term.old));
        Self {
            names,
            own,
            formulas,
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

impl PartialStep<'_> {
    /// A new value that is still open is absent.
    #[inline(always)]
    pub fn cell(&self, term: Term) -> Cell<'_> {
        let value = match term.old {
            true => self.old[term.variable],
            false => self.new[term.variable].as_ref(),
        };
        Cell::viewing(value, term.view)
    }

    pub fn eval(&self, formula: &Formula) -> Truth {
        formula.eval(&|term| self.cell(term))
    }

    fn truths(&self) -> impl Iterator<Item = Truth> {
        self.table.formulas.iter().map(|formula| self.eval(formula))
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
    fn apply(&mut self, equation: &Formula) -> bool {
        let Formula::Compare(Term { variable, .. }, _, side) = equation else {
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
