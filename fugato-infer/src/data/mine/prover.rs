//! Tells whether an invariant follows from others. It may miss that one does.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::inequality::Inequality;
use crate::Value;
use crate::data::form::{Form, Op, Side};
use crate::data::term::{Kind, Term, View};

/// The most premises in a proof, and the most steps in the search for one.
const DEPTH: usize = 4;
const EFFORT: usize = 200;

/// A set of circumstances. An invariant is silent without its variables, so a premise is
/// of use only when the conclusion needs all that the premise needs.
type Needs = u128;
const OLD_STATE: Needs = 1;
/// Keeps what an event does from hiding what it requires, such as `old size > 0`.
const CHANGE: Needs = 2;

struct Premise {
    form: Form,
    needs: Needs,
    /// The assumption that it comes from.
    origin: usize,
}

#[derive(Default)]
pub(super) struct Prover {
    /// What it takes for a term to be present, for those that are not always.
    needs: FxHashMap<Term, Needs>,
    /// For each assumption, whether it is still made.
    in_force: Vec<bool>,
    premises: Vec<Premise>,
    by_subject: FxHashMap<Term, Vec<usize>>,
    /// By a term and whether its factor is positive, with the index of the premise.
    inequalities: FxHashMap<(Term, bool), Vec<(Inequality, usize)>>,
    /// Values that are not numbers stand for their index here.
    symbols: IndexSet<Value, FxBuildHasher>,
}

impl Prover {
    /// `is_optional` tells whether a step of the group may lack a term.
    pub fn new(terms: &[Term], is_optional: impl Fn(Term) -> bool) -> Self {
        let (mut prover, mut bits) = (Self::default(), (2..Needs::BITS).cycle());
        for &term in terms
            .iter()
            .filter(|it| matches!(it.view, View::Whole | View::First))
        {
            let own = if is_optional(term) { bits.next() } else { None };
            let whole = prover.needs.get(&term.with(View::Whole));
            let needs = own.map_or(0, |bit| 1 << bit) | whole.copied().unwrap_or(0);
            prover.needs.insert(term, needs);
        }
        for &size in terms.iter().filter(|it| it.view == View::Size) {
            prover.assume(&Form::Compare(
                size,
                Op::AtLeast,
                Side::Value(Value::Int(0)),
            ));
        }
        prover
    }

    /// Assumes it of the old state too, unless it speaks of both.
    pub fn assume_always(&mut self, form: &Form) {
        self.assume(form);
        if form.terms().iter().all(|it| !it.old) {
            self.add(form.map(&mut Term::aged));
        }
    }

    pub fn assume(&mut self, form: &Form) {
        self.in_force.push(true);
        self.add(form.clone());
    }

    /// Assumes them all, and then withdraws each that the rest imply, the last first.
    pub fn thin(mut self, mut forms: Vec<Form>, always: bool) -> Vec<Form> {
        let first = self.in_force.len();
        for form in &forms {
            if always {
                self.assume_always(form)
            } else {
                self.assume(form)
            }
        }
        for (index, form) in forms.iter().enumerate().rev() {
            self.in_force[first + index] = false;
            self.in_force[first + index] = !self.implies(form);
        }
        let mut kept = self.in_force[first..].iter();
        forms.retain(|_| kept.next() == Some(&true));
        forms
    }

    /// Keeps each of `forms` unless it would help to prove one that is `doubted`, as
    /// `total == amount` does `old total == 0`.
    pub fn screen(mut self, forms: &mut Vec<Form>, mut doubted: Vec<Form>) {
        doubted.retain(|doubt| !self.follows(doubt, Needs::MAX));
        forms.retain(|form| {
            let (index, terms) = (self.in_force.len(), form.terms());
            let is_shared = |term: &Term| terms.iter().any(|it| it.variable == term.variable);
            self.assume(form);
            let mut related = doubted.iter().filter(|it| it.terms().iter().any(is_shared));
            self.in_force[index] = !related.any(|doubt| self.follows(doubt, Needs::MAX));
            self.in_force[index]
        });
    }

    fn add(&mut self, form: Form) {
        let (subject, index) = (form.subject(), self.premises.len());
        let mut needs = self.needs_of(&form);
        let corollaries = match &form {
            _ if subject.view == View::Each => [View::First, View::Last]
                .map(|view| {
                    form.map(&mut |term| {
                        if term == subject {
                            term.with(view)
                        } else {
                            term
                        }
                    })
                })
                .into(),
            Form::Compare(_, Op::Equal, Side::Term(other))
                if self.is_array(subject) && self.is_array(*other) =>
            {
                [View::Size, View::First, View::Last]
                    .map(|view| form.map(&mut |term| term.with(view)))
                    .into()
            }
            Form::OneOf(_, values) if values.iter().all(|it| Kind::of(it) == Kind::Number) => {
                let ends = [(Op::AtLeast, values.first()), (Op::AtMost, values.last())];
                let bound = |(op, end): (_, Option<&Value>)| {
                    Some(Form::Compare(subject, op, Side::Value(end?.clone())))
                };
                ends.into_iter().filter_map(bound).collect()
            }
            _ => Vec::new(),
        };
        if matches!(form, Form::Compare(_, Op::Equal, Side::Term(_))) {
            needs &= !CHANGE;
        }
        for inequality in self.inequalities_of(&form) {
            for key in inequality.keys() {
                let known = self.inequalities.entry(key).or_default();
                known.push((inequality.clone(), index));
            }
        }
        self.by_subject.entry(subject).or_default().push(index);
        let origin = self.in_force.len() - 1;
        self.premises.push(Premise {
            form,
            needs,
            origin,
        });
        corollaries.into_iter().for_each(|it| self.add(it));
    }

    fn is_array(&self, term: Term) -> bool {
        term.view == View::Whole && self.needs.contains_key(&term.with(View::First))
    }

    fn needs_of(&self, form: &Form) -> Needs {
        let terms = form.terms();
        let of_term = |term: &Term| {
            let view = if term.view.needs_element() {
                View::First
            } else {
                View::Whole
            };
            let own = self.needs.get(&term.with(view)).copied().unwrap_or(0);
            own | if term.old { OLD_STATE } else { 0 }
        };
        let needs = terms.iter().map(of_term).fold(0, |all, it| all | it);
        let spans_event = needs & OLD_STATE != 0 && terms.iter().any(|it| !it.old);
        needs | if spans_event { CHANGE } else { 0 }
    }

    fn inequalities_of(&mut self, form: &Form) -> Vec<Inequality> {
        match form {
            Form::Compare(term, Op::Equal, Side::Value(value))
                if Kind::of(value) != Kind::Number =>
            {
                let symbol = Value::Int(self.symbols.insert_full(value.clone()).0 as i64);
                Inequality::of(&Form::Compare(*term, Op::Equal, Side::Value(symbol)))
            }
            _ => Inequality::of(form),
        }
    }

    pub fn implies(&mut self, form: &Form) -> bool {
        self.follows(form, self.needs_of(form))
    }

    fn follows(&mut self, form: &Form, given: Needs) -> bool {
        let subject = form.subject();
        let known = self.by_subject.get(&subject).into_iter().flatten();
        let mut known = known.filter(|&&it| self.is_usable(it, given));
        if known.any(|&it| settles(&self.premises[it].form, form)) {
            return true;
        }
        match form {
            Form::Exactly(flag, condition) => {
                let cases = [
                    (true, Some((**condition).clone())),
                    (false, condition.negated()),
                ];
                cases.into_iter().any(|(truth, condition)| {
                    let fixed = Form::Compare(*flag, Op::Equal, Side::Value(Value::Bool(truth)));
                    self.follows(&fixed, given)
                        && condition.is_some_and(|it| self.follows(&it, given))
                })
            }
            Form::Compare(_, Op::Unequal, side) => [Op::Less, Op::Greater]
                .into_iter()
                .any(|op| self.follows(&Form::Compare(subject, op, side.clone()), given)),
            Form::Member(_, array) => [View::First, View::Last].into_iter().any(|end| {
                let is_end = Form::Compare(subject, Op::Equal, Side::Term(array.with(end)));
                self.follows(&is_end, given | self.needs_of(&is_end))
            }),
            _ => {
                let goals = self.inequalities_of(form);
                let is_proved = |goal| {
                    (1..=DEPTH).any(|depth| self.proves(goal, depth, given, &mut { EFFORT }))
                };
                !goals.is_empty() && goals.iter().all(is_proved)
            }
        }
    }

    fn is_usable(&self, premise: usize, given: Needs) -> bool {
        let Premise { needs, origin, .. } = self.premises[premise];
        self.in_force[origin] && needs & !given == 0
    }

    /// Cancels the terms of the goal against premises, one at a time.
    fn proves(&self, goal: &Inequality, depth: usize, given: Needs, effort: &mut usize) -> bool {
        let premises = |key| self.inequalities.get(&key).map_or(&[][..], |it| it);
        let Some(key) = goal.keys().min_by_key(|&key| premises(key).len()) else {
            return goal.is_trivial();
        };
        let usable = premises(key)
            .iter()
            .filter(|it| self.is_usable(it.1, given));
        for (premise, _) in usable {
            if depth == 0 || *effort == 0 {
                break;
            }
            *effort -= 1;
            let rest = goal.without(key.0, premise);
            if rest.is_some_and(|rest| self.proves(&rest, depth - 1, given, effort)) {
                return true;
            }
        }
        false
    }
}

/// Whether one fact about a term settles another, with no arithmetic.
fn settles(known: &Form, wanted: &Form) -> bool {
    let values = match known {
        Form::Compare(_, Op::Equal, Side::Value(_)) | Form::OneOf(..) => known.values(),
        Form::Compare(_, op, _) if op.is_order() && matches!(wanted, Form::Is(_, Kind::Number)) => {
            return true;
        }
        _ => return known == wanted,
    };
    values.iter().all(|value| match wanted {
        Form::Compare(_, op @ (Op::Equal | Op::Unequal), Side::Value(other)) => {
            op.allows(value.cmp(other))
        }
        Form::OneOf(_, others) => others.contains(value),
        Form::Is(_, kind) => Kind::of(value) == *kind,
        _ => false,
    })
}
