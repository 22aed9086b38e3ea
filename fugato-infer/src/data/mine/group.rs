//! The invariants of one group of steps. They are proposed from a sample and checked on all
//! steps, and those that the rest imply are dropped.

use super::candidates::Candidates;
use super::equalities::Classes;
use super::evidence::{Evidence, Level, MIN_SAMPLES};
use super::prover::Prover;
use super::sample::Sample;
use super::summary::Summary;
use super::timeline::{Moment, Timeline};
use crate::data::constraint::Constraint;
use crate::data::formula::{Formula, Op, Side};
use crate::data::invariant::Invariant;
use crate::data::term::{Term, View};

/// How often to propose. After each round, its counterexamples join the sample.
const ROUNDS: usize = 3;

/// What is known of a group.
pub(super) struct Group<'a> {
    /// Its own invariants and those that it inherits.
    formulas: Vec<Formula>,
    variables: Vec<usize>,
    sample: Sample<'a>,
}

impl<'a> Group<'a> {
    /// `wider` are the groups that this one is part of, the whole log first.
    pub fn mine(
        timeline: &Timeline<'a>,
        level: Level<'_>,
        moments: &[Moment],
        wider: &[&Self],
    ) -> Self {
        let summaries = summarize(timeline, moments);
        let terms = Vec::from_iter(summaries.iter().map(|it| it.term));
        let has = |term: &Term| terms.binary_search(&term.with(View::Whole)).is_ok();
        let inherited = wider.last().into_iter().flat_map(|group| &group.formulas);
        let inherited = Vec::from_iter(inherited.filter(|it| it.terms().iter().all(has)).cloned());
        let new_prover = || background(timeline, &summaries, moments.len(), wider.first().copied());
        let inheriting_prover = || {
            let mut prover = new_prover();
            inherited.iter().for_each(|formula| prover.assume(formula));
            prover
        };
        let samples = Vec::from_iter(wider.iter().map(|group| &group.sample));
        let (mut sample, mut own) = (Sample::new(timeline, moments), Vec::new());
        let rounds = if moments.len() >= MIN_SAMPLES {
            ROUNDS
        } else {
            0
        };
        for _ in 0..rounds {
            let candidates = Candidates {
                evidence: Evidence {
                    timeline,
                    level,
                    moments,
                    sample: &sample,
                    wider: &samples,
                },
                summaries: &summaries,
                columns: sample.columns(&terms),
                prover: inheriting_prover().into(),
                accepted: Vec::new().into(),
                doubted: Vec::new().into(),
            };
            let (mut candidates, doubted) = propose_all(candidates);
            if !doubted.is_empty() {
                inheriting_prover().drop_supporting(&mut candidates, doubted);
            }
            candidates.retain(|candidate| !own.contains(candidate));
            let counterexamples = refute(timeline, moments, &mut candidates);
            own.append(&mut candidates);
            if counterexamples.is_empty() {
                break;
            }
            (counterexamples.into_iter()).for_each(|it| sample.add(timeline, it));
        }
        let mut formulas = [inherited, own].concat();
        formulas.sort_by_cached_key(weakness);
        let mut formulas = new_prover().minimize(formulas, matches!(level, Level::Log));
        formulas.sort_by_cached_key(|formula| {
            let terms = formula.terms();
            (terms[0].old, terms.iter().any(|it| it.old), terms[0])
        });
        let wholes = terms.iter().filter(|it| !it.old && it.view == View::Whole);
        let variables = wholes.map(|it| it.variable).collect();
        Self {
            formulas,
            variables,
            sample,
        }
    }

    pub fn constraint(&self, timeline: &Timeline<'_>) -> Constraint {
        let name = |variable: usize| timeline.variables[variable].name;
        let invariants = self.formulas.iter().map(|it| Invariant::new(it, name));
        let variables = self.variables.iter().map(|&it| name(it));
        Constraint::new(invariants.collect(), variables)
    }
}

/// Proposes every family of invariants, strongest first, so that the weaker ones are often
/// implied. Returns those accepted, and those doubted.
fn propose_all(candidates: Candidates<'_, '_>) -> (Vec<Formula>, Vec<Formula>) {
    let summaries = candidates.summaries;
    summaries.iter().for_each(|it| candidates.constant(it));
    let Classes { leaders, followers } = candidates.equalities();
    candidates.sums(&leaders);
    candidates.conditions(&leaders);
    for summary in summaries.iter().filter(|it| !followers.contains(&it.term)) {
        candidates.single(summary);
    }
    candidates.orders(&leaders);
    candidates.arrays(&leaders);
    (candidates.accepted.take(), candidates.doubted.take())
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

/// Removes the candidates that some step refutes, and returns one such step for each.
fn refute(
    timeline: &Timeline<'_>,
    moments: &[Moment],
    candidates: &mut Vec<Formula>,
) -> Vec<Moment> {
    // The others come from summaries, which saw every step.
    let needs_check =
        |formula: &mut Formula| formula.terms().len() > 1 || matches!(formula, Formula::Sorted(..));
    let mut unchecked = Vec::from_iter(candidates.extract_if(.., needs_check));
    let (mut row, mut counterexamples) = (timeline.row(), Vec::new());
    for &moment in moments {
        let count = unchecked.len();
        if count == 0 {
            break;
        }
        timeline.load(moment, &mut row);
        unchecked.retain(|formula| formula.eval(&|term| row.cell(term)).holds());
        if unchecked.len() < count {
            counterexamples.push(moment);
        }
    }
    candidates.append(&mut unchecked);
    counterexamples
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
        let present = (terms.binary_search(&term)).map_or(0, |it| summaries[it].present);
        present < if term.old { old_states } else { steps }
    });
    let has = |term: Term| terms.binary_search(&term.with(View::Whole)).is_ok();
    let is_known = |term: &Term| !term.old && has(term.to_old());
    for formula in log.into_iter().flat_map(|log| &log.formulas) {
        if formula.terms().iter().all(is_known) {
            prover.assume(&formula.map(&mut Term::to_old));
        }
    }
    prover
}

/// Of invariants that imply each other, the one that sorts first stays.
fn weakness(formula: &Formula) -> (bool, bool, usize) {
    let terms = formula.terms();
    let is_equality = matches!(formula, Formula::Compare(_, Op::Equal, _));
    let has_offset = matches!(formula, Formula::Compare(_, _, Side::Sum(..)));
    let is_all_old = terms.iter().all(|it| it.old);
    let size = terms.len() + usize::from(has_offset);
    (!is_equality, is_all_old, size)
}
