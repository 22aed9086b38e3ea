//! Tells whether an invariant follows from others. It may miss that one does.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::inequality::Inequality;
use crate::data::formula::{Formula, Op, Side};
use crate::data::term::{Term, View};
use crate::state::{Type, Value};

/// The most premises in a proof, and the most steps in the search for one.
const DEPTH: usize = 4;
const BUDGET: usize = 200;

/// A bit set of what must be present in a step. An invariant is vacuous without its terms,
/// so a premise is of use only when the conclusion needs all that the premise needs.
type Needs = u128;
const OLD_STATE: Needs = 1;
/// Marks a premise about both states. What an event does then cannot make redundant what it
/// requires of the old state, such as `old size > 0`.
const CHANGE: Needs = 2;

struct Premise {
    formula: Formula,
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
    constants: IndexSet<Value, FxBuildHasher>,
}

impl Prover {
    /// `is_optional` tells whether a step of the group may lack a term.
    pub fn new(terms: &[Term], is_optional: impl Fn(Term) -> bool) -> Self {
        let (mut prover, mut bits) = (Self::default(), (2..Needs::BITS).cycle());
        let is_base = |term: &&Term| matches!(term.view, View::Whole | View::First);
        for &term in terms.iter().filter(is_base) {
            let own = if is_optional(term) { bits.next() } else { None };
            let whole = prover.needs.get(&term.with(View::Whole));
            let needs = own.map_or(0, |bit| 1 << bit) | whole.copied().unwrap_or(0);
            prover.needs.insert(term, needs);
        }
        for &size in terms.iter().filter(|it| it.view == View::Size) {
            let zero = Side::Value(Value::Int(0));
            prover.assume(&Formula::Compare(size, Op::AtLeast, zero));
        }
        prover
    }

    /// Assumes it of the old state too, unless it speaks of both.
    pub fn assume_always(&mut self, formula: &Formula) {
        self.assume(formula);
        if formula.terms().iter().all(|it| !it.old) {
            self.add(formula.map(&mut Term::to_old));
        }
    }

    pub fn assume(&mut self, formula: &Formula) {
        self.in_force.push(true);
        self.add(formula.clone());
    }

    /// Assumes them all, and then withdraws each that the rest imply, the last first.
    pub fn minimize(mut self, mut formulas: Vec<Formula>, always: bool) -> Vec<Formula> {
        let first = self.in_force.len();
        for formula in &formulas {
            match always {
                true => self.assume_always(formula),
                false => self.assume(formula),
            }
        }
        for (index, formula) in formulas.iter().enumerate().rev() {
            self.in_force[first + index] = false;
            self.in_force[first + index] = !self.implies(formula);
        }
        let mut kept = self.in_force[first..].iter();
        formulas.retain(|_| kept.next() == Some(&true));
        formulas
    }

    /// Keeps each of `formulas` unless it would help to prove one that is `doubted`, as
    /// `total == amount` does `old total == 0`.
    pub fn drop_supporting(mut self, formulas: &mut Vec<Formula>, mut doubted: Vec<Formula>) {
        doubted.retain(|doubt| !self.follows(doubt, Needs::MAX));
        formulas.retain(|formula| {
            let (index, terms) = (self.in_force.len(), formula.terms());
            let is_shared = |term: &Term| terms.iter().any(|it| it.variable == term.variable);
            self.assume(formula);
            let mut related = doubted.iter().filter(|it| it.terms().iter().any(is_shared));
            self.in_force[index] = !related.any(|doubt| self.follows(doubt, Needs::MAX));
            self.in_force[index]
        });
    }

    fn add(&mut self, formula: Formula) {
        let (subject, index) = (formula.subject(), self.premises.len());
        let mut needs = self.needs_of(&formula);
        let corollaries = match &formula {
            _ if subject.view == View::Each => {
                let at = |end| formula.map(&mut |it| if it == subject { it.with(end) } else { it });
                vec![at(View::First), at(View::Last)]
            }
            Formula::Compare(_, Op::Equal, Side::Term(other))
                if self.is_array(subject) && self.is_array(*other) =>
            {
                [View::Size, View::First, View::Last]
                    .map(|view| formula.map(&mut |term| term.with(view)))
                    .into()
            }
            Formula::OneOf(_, values) if values.iter().all(|it| Type::of(it) == Type::Number) => {
                let ends = [(Op::AtLeast, values.first()), (Op::AtMost, values.last())];
                let bound = |(op, end): (_, Option<&Value>)| {
                    Some(Formula::Compare(subject, op, Side::Value(end?.clone())))
                };
                ends.into_iter().filter_map(bound).collect()
            }
            _ => Vec::new(),
        };
        if matches!(formula, Formula::Compare(_, Op::Equal, Side::Term(_))) {
            needs &= !CHANGE;
        }
        for inequality in self.inequalities_of(&formula) {
            for key in inequality.keys() {
                let known = self.inequalities.entry(key).or_default();
                known.push((inequality.clone(), index));
            }
        }
        self.by_subject.entry(subject).or_default().push(index);
        let origin = self.in_force.len() - 1;
        self.premises.push(Premise {
            formula,
            needs,
            origin,
        });
        corollaries.into_iter().for_each(|it| self.add(it));
    }

    fn is_array(&self, term: Term) -> bool {
        term.view == View::Whole && self.needs.contains_key(&term.with(View::First))
    }

    fn needs_of(&self, formula: &Formula) -> Needs {
        let terms = formula.terms();
        let of_term = |term: &Term| {
            let view = match term.view.needs_element() {
                true => View::First,
                false => View::Whole,
            };
            let own = self.needs.get(&term.with(view)).copied().unwrap_or(0);
            own | if term.old { OLD_STATE } else { 0 }
        };
        let needs = terms.iter().map(of_term).fold(0, |all, it| all | it);
        let spans_event = needs & OLD_STATE != 0 && terms.iter().any(|it| !it.old);
        needs | if spans_event { CHANGE } else { 0 }
    }

    fn inequalities_of(&mut self, formula: &Formula) -> Vec<Inequality> {
        match formula {
            Formula::Compare(term, Op::Equal, Side::Value(value))
                if Type::of(value) != Type::Number =>
            {
                let number = Value::Int(self.constants.insert_full(value.clone()).0 as i64);
                Inequality::of(&Formula::Compare(*term, Op::Equal, Side::Value(number)))
            }
            _ => Inequality::of(formula),
        }
    }

    pub fn implies(&mut self, formula: &Formula) -> bool {
        self.follows(formula, self.needs_of(formula))
    }

    fn follows(&mut self, formula: &Formula, given: Needs) -> bool {
        let subject = formula.subject();
        let known = self.by_subject.get(&subject).into_iter().flatten();
        let mut known = known.filter(|&&it| self.is_usable(it, given));
        if known.any(|&it| settles(&self.premises[it].formula, formula)) {
            return true;
        }
        match formula {
            Formula::Exactly(flag, condition) => {
                let cases = [
                    (true, Some((**condition).clone())),
                    (false, condition.negated()),
                ];
                cases.into_iter().any(|(truth, condition)| {
                    let fixed = Formula::Compare(*flag, Op::Equal, Side::Value(Value::Bool(truth)));
                    self.follows(&fixed, given)
                        && condition.is_some_and(|it| self.follows(&it, given))
                })
            }
            Formula::Compare(_, Op::Unequal, side) => [Op::Less, Op::Greater]
                .into_iter()
                .any(|op| self.follows(&Formula::Compare(subject, op, side.clone()), given)),
            Formula::Member(_, array) => [View::First, View::Last].into_iter().any(|end| {
                let is_end = Formula::Compare(subject, Op::Equal, Side::Term(array.with(end)));
                self.follows(&is_end, given | self.needs_of(&is_end))
            }),
            _ => {
                let goals = self.inequalities_of(formula);
                let is_proved = |goal| {
                    (1..=DEPTH).any(|depth| {
                        let mut budget = BUDGET;
                        self.proves(goal, depth, given, &mut budget)
                    })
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
    fn proves(&self, goal: &Inequality, depth: usize, given: Needs, budget: &mut usize) -> bool {
        let premises = |key| self.inequalities.get(&key).map_or(&[][..], |it| it);
        let Some(key @ (term, _)) = goal.keys().min_by_key(|&key| premises(key).len()) else {
            return goal.is_trivial();
        };
        let usable = (premises(key).iter()).filter(|&&(_, it)| self.is_usable(it, given));
        for (premise, _) in usable {
            if depth == 0 || *budget == 0 {
                break;
            }
            *budget -= 1;
            let rest = goal.without(term, premise);
            if rest.is_some_and(|rest| self.proves(&rest, depth - 1, given, budget)) {
                return true;
            }
        }
        false
    }
}

/// Whether one fact about a term settles another, with no arithmetic.
fn settles(known: &Formula, wanted: &Formula) -> bool {
    let values = match known {
        Formula::Compare(_, Op::Equal, Side::Value(_)) | Formula::OneOf(..) => known.values(),
        Formula::Compare(_, op, _)
            if op.is_order() && matches!(wanted, Formula::Is(_, Type::Number)) =>
        {
            return true;
        }
        _ => return known == wanted,
    };
    values.iter().all(|value| match wanted {
        Formula::Compare(_, op @ (Op::Equal | Op::Unequal), Side::Value(other)) => {
            op.allows(value.cmp(other))
        }
        Formula::OneOf(_, others) => others.contains(value),
        Formula::Is(_, ty) => Type::of(value) == *ty,
        _ => false,
    })
}
