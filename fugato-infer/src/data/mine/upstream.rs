//! Whether a state that breaks a candidate invariant elsewhere can reach its edge.
//!
//! A vertex may be entered nearly always with `x == 0`, and now and then by a rare path
//! without. The edges after it then seem to have `x == 0`, only because the log never took
//! them after the rare path.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::sample::{Support, stratified};
use super::timeline::{Moment, Timeline};
use crate::data::formula::Formula;
use crate::data::term::{Cell, Term};
use crate::machine::Machine;

/// The greatest probability that an invariant of an edge held by chance.
pub(super) const EDGE_SIGNIFICANCE: f64 = 1e-5;

pub(super) struct Upstream<'a> {
    timeline: &'a Timeline<'a>,
    machine: &'a Machine,
    /// A *way* into a vertex is an edge or, after those, the start. For each way, how many
    /// steps have a state, and a sample of them.
    steps: Vec<(usize, Vec<Moment>)>,
    /// For each vertex, the indices into `steps` of the ways into it.
    entries: Vec<Vec<usize>>,
    /// By the text of a fact, and the index of a way.
    cache: RefCell<FxHashMap<String, FxHashMap<usize, WayCounts>>>,
}

/// How a fact fares on one way into a vertex.
#[derive(Clone, Copy)]
struct WayCounts {
    /// About how many of its steps meet the fact, and how many break it.
    held: f64,
    broken: f64,
    /// Whether it leaves the variables alone.
    is_unchanged: bool,
}

impl<'a> Upstream<'a> {
    /// `moments` are those of each edge, and `starts` those of the initial states.
    pub fn new(
        timeline: &'a Timeline<'a>,
        machine: &'a Machine,
        moments: &[Vec<Moment>],
        starts: &[Moment],
    ) -> Self {
        let mut entries = vec![Vec::new(); machine.endings.len()];
        let targets = machine.edges.iter().map(|edge| edge.to).chain([0]);
        (targets.enumerate()).for_each(|(way, vertex)| entries[vertex].push(way));
        let ways = moments.iter().map(Vec::as_slice).chain([starts]);
        Self {
            timeline,
            machine,
            steps: Vec::from_iter(ways.map(|it| (it.len(), stratified(it).collect()))),
            entries,
            cache: RefCell::default(),
        }
    }

    /// Whether a state that breaks a fact of this edge was seen before it, with nothing on
    /// the way that changes the variables or is shown to keep such states out.
    pub fn has_exception(&self, edge: usize, formula: &Formula) -> bool {
        let terms = formula.terms();
        if terms.iter().any(|it| it.old != terms[0].old) {
            return false;
        }
        let fact = formula.map(&mut |term| Term { old: false, ..term });
        let mut cache = self.cache.borrow_mut();
        let cache = cache.entry(format!("{fact:?}")).or_default();
        let mut counts_of = |way| *(cache.entry(way)).or_insert_with(|| self.counts_of(way, &fact));
        if !terms[0].old && !counts_of(edge).is_unchanged {
            return false;
        }
        let (mut pending, mut seen) = (vec![edge], FxHashSet::from_iter([edge]));
        while let Some(edge) = pending.pop() {
            let ways = &self.entries[self.machine.edges[edge].from];
            let held: f64 = ways.iter().map(|&way| counts_of(way).held).sum();
            let broken: f64 = ways.iter().map(|&way| counts_of(way).broken).sum();
            if broken == 0.0 {
                for &way in ways.iter().filter(|&&way| way < self.machine.edges.len()) {
                    if counts_of(way).is_unchanged && seen.insert(way) {
                        pending.push(way);
                    }
                }
            } else if (held / (held + broken)).powf(self.steps[edge].0 as f64) > EDGE_SIGNIFICANCE {
                return true;
            }
        }
        false
    }

    fn counts_of(&self, way: usize, fact: &Formula) -> WayCounts {
        let (count, sample) = &self.steps[way];
        let Support { held, tried } = Support::from_iter(sample.iter().map(|&moment| {
            fact.eval(&|term| Cell::viewing(self.timeline.value(moment, term.variable), term.view))
        }));
        let scale = *count as f64 / sample.len().max(1) as f64;
        let is_unchanged = |term: &Term| {
            let variable = &self.timeline.variables[term.variable];
            !sample.iter().any(|&moment| variable.changes[moment])
        };
        WayCounts {
            held: scale * held as f64,
            broken: scale * (tried - held) as f64,
            is_unchanged: fact.terms().iter().all(is_unchanged),
        }
    }
}
