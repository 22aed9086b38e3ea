//! Draws a state that meets a constraint: first the types, then the sizes of the arrays,
//! then the scalars and elements.

mod problem;
mod rule;
mod solver;
mod space;

use fugato_core::Draw;
use problem::{Plan, Problem, Shape, Source};
use solver::Solver;

use super::form::{Form, Op, Side};
use super::term::{Cell, Kind, Term, View};
use super::{Constraint, Domains, Invariant};
use crate::{State, Value};

/// How often it starts again after a choice that led nowhere.
const ATTEMPTS: usize = 8;

impl Constraint {
    /// A state that meets every invariant. If none is found, the draw is rejected.
    pub(crate) fn draw(&self, domains: &Domains, before: Option<&State>, draw: &mut Draw) -> State {
        let is_legal = |state: &State| self.invariants.iter().all(|it| it.holds(before, state));
        // What speaks only of the old state is true or false already.
        if is_legal(&State::default()) {
            for _ in 0..ATTEMPTS {
                if let Some(state) = self.attempt(domains, before, draw).filter(is_legal) {
                    return state;
                }
            }
        }
        draw.reject()
    }

    fn attempt(&self, domains: &Domains, before: Option<&State>, draw: &mut Draw) -> Option<State> {
        let mut plans = Vec::from_iter(self.variables.iter().map(|name| {
            let domain = domains.0.get(name).unwrap_or(Domains::unknown());
            let kind = self.kind(name, false, &domain.types, before, draw);
            Plan {
                name,
                domain,
                kind,
                elements: None,
            }
        }));
        if plans.iter().any(|plan| plan.kind == Kind::Array) {
            self.plan_arrays(&mut plans, before, draw)?;
        }
        let problem = Problem::new(self, &plans, before);
        let mut solver = solver(&problem, &plans, draw)?;
        solver.solve(|_| true, draw).then_some(())?;
        let value = |name, shape: &Shape| match shape {
            Shape::Scalar(x) => solver.value(*x).cloned(),
            Shape::Array(_, elements) => {
                let elements = elements.iter().flatten().map(|&x| solver.value(x).cloned());
                Some(self.sorted(name, elements.collect::<Option<_>>()?))
            }
        };
        (problem
            .shapes
            .iter()
            .map(|(&name, shape)| Some((name, value(name, shape)?))))
        .collect()
    }

    fn plan_arrays(
        &self,
        plans: &mut [Plan<'_>],
        before: Option<&State>,
        draw: &mut Draw,
    ) -> Option<()> {
        let problem = Problem::new(self, plans, before);
        let mut solver = solver(&problem, plans, draw)?;
        solver
            .solve(|source| matches!(source, Source::Sizes(_)), draw)
            .then_some(())?;
        for plan in plans {
            if let Shape::Array(size, _) = problem.shapes[plan.name] {
                let seen = plan
                    .domain
                    .elements
                    .as_ref()
                    .map_or(&[][..], |it| &it.types);
                let size = solver.value(size)?.as_int()?;
                plan.elements = Some(
                    (0..size)
                        .map(|_| self.kind(plan.name, true, seen, before, draw))
                        .collect(),
                );
            }
        }
        Some(())
    }

    /// The type of a variable or of an element of it: one that the invariants call for, or
    /// else one that was seen.
    fn kind(
        &self,
        name: &str,
        of_element: bool,
        seen: &[Kind],
        before: Option<&State>,
        draw: &mut Draw,
    ) -> Kind {
        if let [kind] = seen {
            return *kind;
        }
        let mut demands = self.invariants.iter();
        match demands.find_map(|it| it.demand(name, of_element, before)) {
            Some(kinds) => *draw.element(&kinds),
            None if seen.is_empty() => Kind::Number,
            None => *draw.element(seen),
        }
    }

    /// Rules order only numbers, so texts are sorted once they are drawn.
    fn sorted(&self, name: &str, mut elements: Vec<Value>) -> Value {
        for Invariant { form, names } in &self.invariants {
            match form {
                Form::Sorted(term, op) if !term.old && *names[term.variable] == *name => {
                    elements.sort_by(|a, b| {
                        if *op == Op::AtMost {
                            a.cmp(b)
                        } else {
                            b.cmp(a)
                        }
                    });
                }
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

impl Invariant {
    /// The types that it allows a variable of the new state, or its elements, to have.
    fn demand(&self, name: &str, of_element: bool, before: Option<&State>) -> Option<Vec<Kind>> {
        let is_named = |term: &Term| !term.old && *self.names[term.variable] == *name;
        let term = self.form.terms().into_iter().find(is_named)?;
        let is_element = matches!(term.view, View::First | View::Last | View::Each);
        if of_element && !is_element {
            return None;
        }
        let form = match &self.form {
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
            Form::Compare(_, Op::Equal, Side::Value(value)) if *form == self.form => {
                vec![Kind::of(value)]
            }
            Form::Compare(_, Op::Equal, Side::Term(other)) if other.old => {
                vec![Cell::viewing(before?.get(&self.names[other.variable]), other.view).kind()?]
            }
            _ => return None,
        };
        Some(kinds)
    }
}
