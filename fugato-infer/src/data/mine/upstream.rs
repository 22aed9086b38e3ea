//! Whether an exception to a fact can come down the machine to an edge.
//!
//! A vertex may be entered nearly always with `x == 0`, and now and then by a rare path
//! without. The edges after it then seem to have the fact, until that path happens to meet them.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::evidence::OF_EDGES;
use super::sample::{Tally, spread};
use super::timeline::{Moment, Timeline};
use crate::data::form::Form;
use crate::data::term::{Cell, Term};
use crate::machine::Machine;

pub(super) struct Upstream<'a> {
    timeline: &'a Timeline<'a>,
    machine: &'a Machine,
    /// For each edge and then for the start, how many steps have a state, and a sample of them.
    steps: Vec<(usize, Vec<Moment>)>,
    /// For each vertex, the indices into `steps` of the ways into it.
    entries: Vec<Vec<usize>>,
    /// By the text of a fact, and the index of a way.
    passages: RefCell<FxHashMap<String, FxHashMap<usize, Passage>>>,
}

/// What one way into a vertex makes of a fact.
#[derive(Clone, Copy)]
struct Passage {
    /// About how many of its steps meet the fact, and how many break it.
    held: f64,
    broken: f64,
    /// Whether it leaves the variables alone.
    is_idle: bool,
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
            steps: ways.map(|it| (it.len(), spread(it).collect())).collect(),
            entries,
            passages: RefCell::default(),
        }
    }

    /// Whether a state that breaks a fact of this edge was seen before it, with nothing on
    /// the way that changes the variables or is shown to keep such states out.
    pub fn threatens(&self, edge: usize, form: &Form) -> bool {
        let terms = form.terms();
        if terms.iter().any(|it| it.old != terms[0].old) {
            return false;
        }
        let fact = form.map(&mut |term| Term { old: false, ..term });
        let mut passages = self.passages.borrow_mut();
        let passages = passages.entry(format!("{fact:?}")).or_default();
        let mut passage = |way| {
            *passages
                .entry(way)
                .or_insert_with(|| self.passage(way, &fact))
        };
        let mut pending = Vec::from_iter((terms[0].old || passage(edge).is_idle).then_some(edge));
        let mut seen = FxHashSet::from_iter([edge]);
        while let Some(edge) = pending.pop() {
            let ways = &self.entries[self.machine.edges[edge].from];
            let held: f64 = ways.iter().map(|&way| passage(way).held).sum();
            let broken: f64 = ways.iter().map(|&way| passage(way).broken).sum();
            if broken == 0.0 {
                let is_edge = |way: &usize| *way < self.machine.edges.len();
                let edges = ways.iter().copied().filter(is_edge);
                pending.extend(edges.filter(|&way| passage(way).is_idle && seen.insert(way)));
            } else if (held / (held + broken)).powf(self.steps[edge].0 as f64) > OF_EDGES.chance {
                return true;
            }
        }
        false
    }

    fn passage(&self, way: usize, fact: &Form) -> Passage {
        let (count, sample) = &self.steps[way];
        let Tally { held, tried } = Tally::from_iter(sample.iter().map(|&moment| {
            fact.judge(&|term| Cell::viewing(self.timeline.value(moment, term.variable), term.view))
        }));
        let scale = *count as f64 / sample.len().max(1) as f64;
        let is_idle = |term: &Term| {
            let variable = &self.timeline.variables[term.variable];
            !sample.iter().any(|&moment| variable.changes[moment])
        };
        Passage {
            held: scale * held as f64,
            broken: scale * (tried - held) as f64,
            is_idle: fact.terms().iter().all(is_idle),
        }
    }
}
