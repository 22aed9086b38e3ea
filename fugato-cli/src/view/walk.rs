//! What a page keeps of a walk.

use std::collections::HashMap;

use fugato_graph::document::Label;
use fugato_graph::{Element, Graph, Walker};

use super::caption::{clip, name};
use super::numbering::number_of;

const NAME_COLUMNS: usize = 60;
const VARIABLES_COLUMNS: usize = 400;

pub struct ShownWalk {
    /// Its file or generator.
    pub origin: String,
    pub(super) steps: Vec<Step>,
    /// Whether the walk went on past the limit.
    pub(super) is_cut: bool,
    limit: usize,
    /// By number, for the elements that were visited or that coverage needs.
    visits: HashMap<u64, usize>,
    /// The numbers of the edges and vertices that coverage needs.
    edges: Vec<u64>,
    vertices: Vec<u64>,
    /// Each model's requirements, with the numbers of the elements that carry them.
    requirements: Vec<(String, Vec<u64>)>,
}

pub(super) struct Step {
    /// The number of its element.
    pub element: u64,
    pub name: String,
    pub is_edge: bool,
    /// The index of its model.
    pub model: usize,
    /// Its walk's number in a suite.
    pub walk: Option<u64>,
    /// As they are after the step.
    pub variables: String,
}

impl ShownWalk {
    pub fn new(graph: &Graph, limit: usize) -> Self {
        let numbers = |is_edge| {
            let elements = graph.models().flat_map(|part| part.elements());
            let needed = elements.filter(|it| it.counts() && it.is_edge() == is_edge);
            Vec::from_iter(needed.map(|it| number_of(it.label())))
        };
        let (edges, vertices) = (numbers(true), numbers(false));
        let requirements = graph.models().flat_map(|part| part.requirements());
        let requirements = requirements.map(|(tag, elements)| {
            let numbers = elements.iter().map(|element| number_of(element.label()));
            (tag.to_owned(), numbers.collect())
        });
        Self {
            origin: String::new(),
            steps: Vec::new(),
            is_cut: false,
            limit,
            visits: edges.iter().chain(&vertices).map(|&it| (it, 0)).collect(),
            requirements: requirements.collect(),
            edges,
            vertices,
        }
    }

    /// Whether the limit is reached. Call it before a step: if so, the page says that the
    /// walk was cut off.
    pub fn cut_if_full(&mut self) -> bool {
        self.is_cut = self.steps.len() >= self.limit;
        self.is_cut
    }

    /// Adds the step that `walker` has just taken.
    pub fn push(&mut self, walker: &Walker<'_>, element: Element<'_>, walk: Option<u64>) {
        let variables = walker.variables(element.model()).into_iter();
        let variables = Vec::from_iter(variables.map(|(name, value)| format!("{name} = {value}")));
        let number = number_of(element.label());
        *self.visits.entry(number).or_default() += 1;
        self.steps.push(Step {
            element: number,
            name: clip(name(element.label()), NAME_COLUMNS),
            is_edge: element.is_edge(),
            model: element.model().index(),
            walk,
            variables: clip(&variables.join(", "), VARIABLES_COLUMNS),
        });
    }

    /// `None` for an element that was not visited and need not be.
    pub(super) fn visits(&self, label: &Label) -> Option<usize> {
        self.visits.get(&number_of(label)).copied()
    }

    fn has_visited(&self, number: &u64) -> bool {
        self.visits.get(number).is_some_and(|&visits| visits > 0)
    }

    pub(super) fn missed_requirements(&self) -> impl Iterator<Item = &(String, Vec<u64>)> {
        (self.requirements.iter())
            .filter(|(_, numbers)| !numbers.iter().any(|it| self.has_visited(it)))
    }

    /// For each kind of thing that the models have: its name, how many were covered, and
    /// how many there are.
    pub(super) fn totals(&self) -> impl Iterator<Item = (&'static str, usize, usize)> {
        let total = |kind, numbers: &[u64]| {
            let visited = numbers.iter().filter(|it| self.has_visited(it));
            (kind, visited.count(), numbers.len())
        };
        let (tags, missed) = (self.requirements.len(), self.missed_requirements().count());
        let totals = [
            total("edges", &self.edges),
            total("vertices", &self.vertices),
            ("requirements", tags - missed, tags),
        ];
        totals.into_iter().filter(|&(_, _, all)| all > 0)
    }
}
