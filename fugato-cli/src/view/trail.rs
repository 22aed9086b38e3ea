//! What a page keeps of a walk.

use std::collections::HashMap;

use fugato_graph::document::Label;
use fugato_graph::{Element, Graph, Walker};

use super::caption::{clip, name};
use super::key;

/// The most columns of a step's name, and of its variables.
const WIDTHS: (usize, usize) = (60, 400);

pub struct Trail {
    /// Its file or generator.
    pub origin: String,
    pub(super) steps: Vec<Step>,
    /// Whether the walk went on past the limit.
    pub(super) is_cut: bool,
    limit: usize,
    /// By key, for the elements that were visited or that coverage needs.
    visits: HashMap<u64, usize>,
    /// The keys of the edges and vertices that coverage needs.
    needed: [Vec<u64>; 2],
    /// Each model's requirements, with the keys of the elements that carry them.
    requirements: Vec<(String, Vec<u64>)>,
}

pub(super) struct Step {
    pub key: u64,
    pub name: String,
    pub is_edge: bool,
    /// The index of its model.
    pub model: usize,
    /// Its walk's number in a suite.
    pub walk: Option<u64>,
    /// As they are after the step.
    pub variables: String,
}

impl Trail {
    pub fn new(graph: &Graph, limit: usize) -> Self {
        let mut needed = [Vec::new(), Vec::new()];
        let elements = graph.models().flat_map(|part| part.elements());
        for element in elements.filter(|element| element.counts()) {
            needed[usize::from(!element.is_edge())].push(key(element.label()));
        }
        let requirements = graph.models().flat_map(|part| part.requirements());
        let requirements = requirements.map(|(tag, elements)| {
            let keys = elements.iter().map(|element| key(element.label()));
            (tag.to_owned(), keys.collect())
        });
        Self {
            origin: String::new(),
            steps: Vec::new(),
            is_cut: false,
            limit,
            visits: needed.iter().flatten().map(|&key| (key, 0)).collect(),
            requirements: requirements.collect(),
            needed,
        }
    }

    /// Whether one more step fits. If not, the page says that the walk was cut off.
    pub fn make_room(&mut self) -> bool {
        self.is_cut = self.steps.len() >= self.limit;
        !self.is_cut
    }

    /// Adds the step that `walker` has just taken.
    pub fn push(&mut self, walker: &Walker<'_>, element: Element<'_>, walk: Option<u64>) {
        let variables = walker.variables(element.model()).into_iter();
        let variables = Vec::from_iter(variables.map(|(name, value)| format!("{name} = {value}")));
        let key = key(element.label());
        *self.visits.entry(key).or_default() += 1;
        self.steps.push(Step {
            key,
            name: clip(name(element.label()), WIDTHS.0),
            is_edge: element.is_edge(),
            model: element.model().index(),
            walk,
            variables: clip(&variables.join(", "), WIDTHS.1),
        });
    }

    /// `None` for an element that was not visited and need not be.
    pub(super) fn visits(&self, label: &Label) -> Option<usize> {
        self.visits.get(&key(label)).copied()
    }

    fn has_visited(&self, key: &u64) -> bool {
        self.visits.get(key).is_some_and(|&visits| visits > 0)
    }

    pub(super) fn missed_requirements(&self) -> impl Iterator<Item = &(String, Vec<u64>)> {
        (self.requirements.iter()).filter(|(_, keys)| !keys.iter().any(|it| self.has_visited(it)))
    }

    /// For each kind of thing that the models have: its name, how many were covered, and
    /// how many there are.
    pub(super) fn totals(&self) -> impl Iterator<Item = (&'static str, usize, usize)> {
        let total = |kind, keys: &[u64]| {
            let visited = keys.iter().filter(|key| self.has_visited(key));
            (kind, visited.count(), keys.len())
        };
        let (tags, missed) = (self.requirements.len(), self.missed_requirements().count());
        let totals = [
            total("edges", &self.needed[0]),
            total("vertices", &self.needed[1]),
            ("requirements", tags - missed, tags),
        ];
        totals.into_iter().filter(|total| total.2 > 0)
    }
}
