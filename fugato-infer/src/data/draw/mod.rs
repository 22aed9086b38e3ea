//! Draws a state that meets a constraint. Of the variables that the old state leaves open,
//! it draws first the types, then the sizes of the arrays, then the scalars and elements.

mod problem;
mod rule;
mod solver;
mod space;

use fugato_core::Draw;
use problem::{Plan, Problem, Shape, Source};
use solver::Solver;

use super::constraint::Step;
use super::form::{Form, Op, Side, Verdict};
use super::term::{Kind, Term, View};
use super::{Constraint, Domains};
use crate::{State, Value};

/// How often it starts again after a choice that led nowhere.
const ATTEMPTS: usize = 8;

impl Constraint {
    /// A state that meets every invariant. If none is found, the draw is rejected.
    pub(crate) fn draw(&self, domains: &Domains, before: Option<&State>, draw: &mut Draw) -> State {
        let mut step = self.step(before);
        let (table, mut forms) = (step.table, Vec::new());
        for form in &table.forms {
            match step.judge(form) {
                Verdict::True => {}
                Verdict::Silent => forms.push(form),
                Verdict::False | Verdict::WrongType => draw.reject(),
            }
        }
        let open = Vec::from_iter(
            table
                .own
                .iter()
                .copied()
                .filter(|&it| step.new[it].is_none()),
        );
        for _ in 0..ATTEMPTS {
            let Some(values) = step.attempt(&open, &forms, domains, draw) else {
                continue;
            };
            (open.iter().zip(values)).for_each(|(&it, value)| step.new[it] = Some(value));
            if forms.iter().all(|form| step.judge(form).holds()) {
                let take = |&it: &usize| step.new[it].take().expect("all were set or drawn");
                let (names, values) = (
                    self.variables().clone(),
                    table.own.iter().map(take).collect(),
                );
                return State { names, values };
            }
            open.iter().for_each(|&it| step.new[it] = None);
        }
        draw.reject()
    }
}

impl Step<'_> {
    /// A value for each of the `open` variables, given the `forms` that are not yet settled.
    fn attempt(
        &self,
        open: &[usize],
        forms: &[&Form],
        domains: &Domains,
        draw: &mut Draw,
    ) -> Option<Vec<Value>> {
        let mut plans = Vec::from_iter(open.iter().map(|&variable| {
            let domain = domains.of(&self.table.names[variable]);
            Plan {
                variable,
                domain,
                kind: self.kind(variable, false, &domain.types, draw),
                elements: None,
            }
        }));
        if plans.iter().any(|plan| plan.kind == Kind::Array) {
            self.plan_arrays(&mut plans, forms, draw)?;
        }
        let problem = Problem::new(self, forms, &plans);
        let mut solver = solver(&problem, &plans, draw)?;
        solver.solve(|_| true, draw).then_some(())?;
        let value = |&variable: &usize| match problem.shapes[variable].as_ref()? {
            Shape::Scalar(x) => solver.value(*x).cloned(),
            Shape::Array(_, elements) => {
                let elements = elements.iter().flatten().map(|&x| solver.value(x).cloned());
                Some(self.sorted(variable, elements.collect::<Option<_>>()?))
            }
        };
        open.iter().map(value).collect()
    }

    fn plan_arrays(&self, plans: &mut [Plan<'_>], forms: &[&Form], draw: &mut Draw) -> Option<()> {
        let problem = Problem::new(self, forms, plans);
        let mut solver = solver(&problem, plans, draw)?;
        solver
            .solve(|source| matches!(source, Source::Sizes(_)), draw)
            .then_some(())?;
        for plan in plans {
            if let Some(Shape::Array(size, _)) = problem.shapes[plan.variable] {
                let (size, seen) = (solver.value(size)?.as_int()?, &plan.domain.inner().types);
                let kinds = (0..size).map(|_| self.kind(plan.variable, true, seen, draw));
                plan.elements = Some(kinds.collect());
            }
        }
        Some(())
    }

    fn about(&self, variable: usize) -> impl Iterator<Item = &Form> {
        (self.table.mentions[variable].iter()).map(|&it| &self.table.forms[it])
    }

    /// The type of a variable or of an element of it: one that the invariants call for, or
    /// else one that was seen.
    fn kind(&self, variable: usize, of_element: bool, seen: &[Kind], draw: &mut Draw) -> Kind {
        if let [kind] = seen {
            return *kind;
        }
        match (self.about(variable)).find_map(|form| self.demand(form, variable, of_element)) {
            Some(kinds) => *draw.element(&kinds),
            None if seen.is_empty() => Kind::Number,
            None => *draw.element(seen),
        }
    }

    /// The types that an invariant allows a new variable, or its elements, to have.
    fn demand(&self, whole: &Form, variable: usize, of_element: bool) -> Option<Vec<Kind>> {
        let is_named = |term: &Term| !term.old && term.variable == variable;
        let term = whole.terms().into_iter().find(is_named)?;
        let is_element = matches!(term.view, View::First | View::Last | View::Each);
        if of_element && !is_element {
            return None;
        }
        let form = match whole {
            _ if !of_element && term.view != View::Whole => return Some(vec![Kind::Array]),
            Form::Exactly(flag, condition) if *flag != term => condition,
            form => form,
        };
        let kinds = match form {
            Form::Is(_, kind) => vec![*kind],
            Form::OneOf(_, values) => values.iter().map(Kind::of).collect(),
            Form::Exactly(..) => vec![Kind::Boolean],
            Form::Sorted(..) => vec![Kind::Array],
            Form::Member(_, array) if *array == term => vec![Kind::Array],
            Form::Compare(_, op, side) if op.is_order() || matches!(side, Side::Sum(..)) => {
                vec![Kind::Number]
            }
            Form::Compare(_, Op::Equal, Side::Value(value)) if form == whole => {
                vec![Kind::of(value)]
            }
            Form::Compare(left, Op::Equal, Side::Term(right)) if form == whole || right.old => {
                vec![
                    self.cell(if *left == term { *right } else { *left })
                        .kind()?,
                ]
            }
            _ => return None,
        };
        Some(kinds)
    }

    /// Rules order only numbers, so texts are sorted once they are drawn.
    fn sorted(&self, variable: usize, mut elements: Vec<Value>) -> Value {
        for form in self.about(variable) {
            match form {
                Form::Sorted(_, Op::AtMost) => elements.sort(),
                Form::Sorted(..) => elements.sort_by(|a, b| b.cmp(a)),
                _ => {}
            }
        }
        Value::Array(elements.into())
    }
}

/// `None` if the rules are in plain conflict. If nothing has been drawn for the plans, every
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
