//! The invariants of one group of steps: guessed from a sample, checked on all, and thinned.

use super::Level;
use super::evidence::{Evidence, FEW};
use super::guesses::Guesses;
use super::prover::Prover;
use super::sample::Sample;
use super::summary::Summary;
use super::timeline::{Moment, Timeline};
use crate::data::form::{Form, Op, Side};
use crate::data::term::{Term, View};
use crate::data::{Constraint, Invariant};

/// How often the steps that refute guesses join the sample, for better guesses.
const ROUNDS: usize = 3;

/// What is known of a group.
pub(super) struct Group<'a> {
    /// Its own and those that it inherits.
    forms: Vec<Form>,
    variables: Vec<usize>,
    sample: Sample<'a>,
}

impl<'a> Group<'a> {
    /// `wider` are the groups that this one is part of, the whole log first.
    pub fn study(
        timeline: &Timeline<'a>,
        level: Level<'_>,
        moments: &[Moment],
        wider: &[&Self],
    ) -> Self {
        let summaries = summarize(timeline, moments);
        let terms = Vec::from_iter(summaries.iter().map(|it| it.term));
        let has = |term: &Term| terms.binary_search(&term.with(View::Whole)).is_ok();
        let inherited = wider.last().into_iter().flat_map(|group| &group.forms);
        let inherited = Vec::from_iter(inherited.filter(|it| it.terms().iter().all(has)).cloned());
        let new_prover = || background(timeline, &summaries, moments.len(), wider.first().copied());
        let heir = || {
            let mut prover = new_prover();
            inherited.iter().for_each(|form| prover.assume(form));
            prover
        };
        let samples = Vec::from_iter(wider.iter().map(|group| &group.sample));
        let (mut sample, mut own) = (Sample::new(timeline, moments), Vec::new());
        for _ in (0..ROUNDS).take_while(|_| moments.len() >= FEW) {
            let guesses = Guesses {
                evidence: Evidence {
                    timeline,
                    level,
                    moments,
                    sample: &sample,
                    wider: &samples,
                },
                summaries: &summaries,
                columns: sample.columns(&terms),
                prover: heir().into(),
                accepted: Vec::new().into(),
                doubted: Vec::new().into(),
            };
            let (mut guesses, doubted) = guesses.make();
            if !doubted.is_empty() {
                heir().screen(&mut guesses, doubted);
            }
            guesses.retain(|guess| !own.contains(guess));
            let refutations = refute(timeline, moments, &mut guesses);
            own.append(&mut guesses);
            if refutations.is_empty() {
                break;
            }
            refutations
                .into_iter()
                .for_each(|it| sample.add(timeline, it));
        }
        let mut forms = [inherited, own].concat();
        forms.sort_by_cached_key(weakness);
        let mut forms = new_prover().thin(forms, matches!(level, Level::Log));
        forms.sort_by_cached_key(|form| {
            let terms = form.terms();
            (terms[0].old, terms.iter().any(|it| it.old), terms[0])
        });
        let wholes = terms.iter().filter(|it| !it.old && it.view == View::Whole);
        let variables = wholes.map(|it| it.variable).collect();
        Self {
            forms,
            variables,
            sample,
        }
    }

    pub fn constraint(&self, timeline: &Timeline<'_>) -> Constraint {
        let name = |variable: usize| timeline.variables[variable].name;
        let invariants = self.forms.iter().map(|form| Invariant::new(form, name));
        Constraint::new(
            invariants.collect(),
            self.variables.iter().map(|&it| name(it)),
        )
    }
}

/// A summary of each term that the group has, in the order of the terms.
fn summarize<'a>(timeline: &Timeline<'a>, moments: &[Moment]) -> Vec<Summary<'a>> {
    let mut summaries = Vec::from_iter(timeline.terms().into_iter().map(Summary::new));
    let mut row = timeline.row();
    for &moment in moments {
        timeline.load(moment, &mut row);
        (summaries.iter_mut()).for_each(|it| it.add(row.cell(it.term), moment, timeline));
    }
    summaries.retain(|it| it.present > 0);
    summaries
}

/// Removes the guesses that some step refutes, and returns one such step for each.
fn refute(timeline: &Timeline<'_>, moments: &[Moment], guesses: &mut Vec<Form>) -> Vec<Moment> {
    // The others come from summaries, which saw every step.
    let is_doubtful = |form: &mut Form| form.terms().len() > 1 || matches!(form, Form::Sorted(..));
    let mut doubtful = Vec::from_iter(guesses.extract_if(.., is_doubtful));
    let (mut row, mut refutations) = (timeline.row(), Vec::new());
    for &moment in moments {
        let count = doubtful.len();
        if count == 0 {
            break;
        }
        timeline.load(moment, &mut row);
        doubtful.retain(|form| form.judge(&|term| row.cell(term)).holds());
        refutations.extend((doubtful.len() < count).then_some(moment));
    }
    guesses.append(&mut doubtful);
    refutations
}

/// A prover that knows which terms come and go, and that an old state is a state too.
fn background(
    timeline: &Timeline<'_>,
    summaries: &[Summary<'_>],
    steps: usize,
    log: Option<&Group<'_>>,
) -> Prover {
    let terms = Vec::from_iter(summaries.iter().map(|it| it.term));
    let old = summaries.iter().filter(|it| it.term.old);
    let old_states = old.map(|it| it.present).max().unwrap_or(0);
    let mut prover = Prover::new(&timeline.terms(), |term| {
        let present = terms
            .binary_search(&term)
            .map_or(0, |it| summaries[it].present);
        present < if term.old { old_states } else { steps }
    });
    let is_known =
        |term: &Term| !term.old && terms.binary_search(&term.aged().with(View::Whole)).is_ok();
    for form in log.into_iter().flat_map(|log| &log.forms) {
        if form.terms().iter().all(is_known) {
            prover.assume(&form.map(&mut Term::aged));
        }
    }
    prover
}

/// Of invariants that imply each other, the one that sorts first stays.
fn weakness(form: &Form) -> (bool, bool, usize) {
    let terms = form.terms();
    let is_equality = matches!(form, Form::Compare(_, Op::Equal, _));
    let has_offset = matches!(form, Form::Compare(_, _, Side::Sum(..)));
    let is_all_old = terms.iter().all(|it| it.old);
    (
        !is_equality,
        is_all_old,
        terms.len() + usize::from(has_offset),
    )
}
