//! Draws a state that meets a constraint. Of the variables that the old state leaves open,
//! it draws first the types, then the sizes of the arrays, then the scalars and elements.

use fugato_core::Draw;

use super::problem::{Operand, Plan, Prior, Problem};
use super::solver::Solver;
use crate::data::constraint::{Constraint, PartialStep};
use crate::data::domains::Domains;
use crate::data::formula::{Formula, Op, Side, Truth};
use crate::data::term::{Term, View};
use crate::state::{State, Type, Value};

/// How often it starts again after a choice that led nowhere.
const ATTEMPTS: usize = 8;

impl Constraint {
    /// A state that meets every invariant. If none is found, the draw is rejected.
    pub(crate) fn draw(&self, domains: &Domains, before: Option<&State>, draw: &mut Draw) -> State {
        let mut step = self.step(before);
        let (table, mut formulas) = (step.table, Vec::new());
        for formula in &table.formulas {
            match step.eval(formula) {
                Truth::True => {}
                Truth::Vacuous => formulas.push(formula),
                Truth::False | Truth::WrongType => draw.reject(),
            }
        }
        let mut open = table.own.clone();
        open.retain(|&variable| step.new[variable].is_none());
        for _ in 0..ATTEMPTS {
            let Some(values) = step.attempt(&open, &formulas, domains, draw) else {
                continue;
            };
            (open.iter().zip(values)).for_each(|(&it, value)| step.new[it] = Some(value));
            if formulas.iter().all(|formula| step.eval(formula).holds()) {
                let take = |&it: &usize| step.new[it].take().expect("all were set or drawn");
                return State {
                    names: self.variables().clone(),
                    values: table.own.iter().map(take).collect(),
                };
            }
            open.iter().for_each(|&it| step.new[it] = None);
        }
        draw.reject()
    }
}

impl PartialStep<'_> {
    /// A value for each of the `open` variables, given the `formulas` that are not yet settled.
    fn attempt(
        &self,
        open: &[usize],
        formulas: &[&Formula],
        domains: &Domains,
        draw: &mut Draw,
    ) -> Option<Vec<Value>> {
        let mut plans = Vec::from_iter(open.iter().map(|&variable| {
            let domain = domains.of(&self.table.names[variable]);
            Plan {
                variable,
                domain,
                ty: self.ty(variable, false, &domain.types, draw),
                elements: None,
            }
        }));
        if plans.iter().any(|plan| plan.ty == Type::Array) {
            self.plan_arrays(&mut plans, formulas, draw)?;
        }
        let problem = Problem::new(self, formulas, &plans);
        let mut solver = solver(&problem, &plans, draw)?;
        if !solver.solve(|_| true, draw) {
            return None;
        }
        let value = |&variable: &usize| match problem.operands[variable].as_ref()? {
            Operand::Scalar(x) => solver.value(*x).cloned(),
            Operand::Array(_, elements) => {
                let elements = elements.iter().flatten().map(|&x| solver.value(x).cloned());
                Some(self.sorted(variable, elements.collect::<Option<_>>()?))
            }
        };
        open.iter().map(value).collect()
    }

    /// Draws the size of each array, and the type of each element.
    fn plan_arrays(
        &self,
        plans: &mut [Plan<'_>],
        formulas: &[&Formula],
        draw: &mut Draw,
    ) -> Option<()> {
        let problem = Problem::new(self, formulas, plans);
        let mut solver = solver(&problem, plans, draw)?;
        if !solver.solve(|prior| matches!(prior, Prior::Sizes(_)), draw) {
            return None;
        }
        for plan in plans {
            if let Some(Operand::Array(size, _)) = problem.operands[plan.variable] {
                let (size, seen) = (solver.value(size)?.as_int()?, &plan.domain.inner().types);
                let types = (0..size).map(|_| self.ty(plan.variable, true, seen, draw));
                plan.elements = Some(types.collect());
            }
        }
        Some(())
    }

    /// The formulas that mention the new value of a variable.
    fn mentioning(&self, variable: usize) -> impl Iterator<Item = &Formula> {
        (self.table.mentions[variable].iter()).map(|&it| &self.table.formulas[it])
    }

    /// The type of a variable or of an element of it: one that the invariants call for, or
    /// else one that was seen.
    fn ty(&self, variable: usize, of_element: bool, seen: &[Type], draw: &mut Draw) -> Type {
        if let [ty] = seen {
            return *ty;
        }
        match (self.mentioning(variable))
            .find_map(|formula| self.allowed_types(formula, variable, of_element))
        {
            Some(types) => *draw.element(&types),
            None if seen.is_empty() => Type::Number,
            None => *draw.element(seen),
        }
    }

    /// The types that an invariant allows a new variable, or its elements, to have.
    fn allowed_types(
        &self,
        whole: &Formula,
        variable: usize,
        of_element: bool,
    ) -> Option<Vec<Type>> {
        let is_named = |term: &Term| !term.old && term.variable == variable;
        let term = whole.terms().into_iter().find(is_named)?;
        let is_element = matches!(term.view, View::First | View::Last | View::Each);
        if of_element && !is_element {
            return None;
        }
        let formula = match whole {
            _ if !of_element && term.view != View::Whole => return Some(vec![Type::Array]),
            Formula::Exactly(flag, condition) if *flag != term => condition,
            formula => formula,
        };
        let types = match formula {
            Formula::Is(_, ty) => vec![*ty],
            Formula::OneOf(_, values) => values.iter().map(Type::of).collect(),
            Formula::Exactly(..) => vec![Type::Boolean],
            Formula::Sorted(..) => vec![Type::Array],
            Formula::Member(_, array) if *array == term => vec![Type::Array],
            Formula::Compare(_, op, side) if op.is_order() || matches!(side, Side::Sum(..)) => {
                vec![Type::Number]
            }
            Formula::Compare(_, Op::Equal, Side::Value(value)) if formula == whole => {
                vec![Type::of(value)]
            }
            Formula::Compare(left, Op::Equal, Side::Term(right))
                if formula == whole || right.old =>
            {
                let other = if *left == term { *right } else { *left };
                vec![self.cell(other).ty()?]
            }
            _ => return None,
        };
        Some(types)
    }

    /// Rules order only numbers, so texts are sorted once they are drawn.
    fn sorted(&self, variable: usize, mut elements: Vec<Value>) -> Value {
        for formula in self.mentioning(variable) {
            match formula {
                Formula::Sorted(_, Op::AtMost) => elements.sort(),
                Formula::Sorted(..) => elements.sort_by(|a, b| b.cmp(a)),
                _ => {}
            }
        }
        Value::Array(elements.into())
    }
}

/// `None` if propagation finds a conflict. If nothing has been drawn for the plans, every
/// attempt would meet the same conflict, so the draw is rejected at once.
fn solver<'a, 'b>(
    problem: &'b Problem<'a>,
    plans: &[Plan<'_>],
    draw: &mut Draw,
) -> Option<Solver<'a, 'b>> {
    let is_given = |plan: &Plan<'_>| plan.domain.types.len() == 1 && plan.elements.is_none();
    match Solver::new(problem) {
        None if plans.iter().all(is_given) => draw.reject(),
        solver => solver,
    }
}
