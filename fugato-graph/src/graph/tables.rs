//! The tables of a graph, and what one move does.

use std::collections::VecDeque;
use std::ops::Range;

use crate::document::{Label, Weight};
use crate::error::{Error, clip};
use crate::script::{ScriptId, Scripts, Variables};
use crate::strategy::Strategy;

/// Vertices are numbered first, so a vertex has one number as both.
pub(crate) type ElementId = usize;
pub(crate) type VertexId = usize;
pub(crate) type LinkId = usize;

/// The seed of `Math.random` where none is given.
pub(crate) const PLAN_SEED: u64 = 0;

#[derive(Default)]
pub(crate) struct Tables {
    pub models: Vec<ModelData>,
    pub elements: Vec<ElementData>,
    pub vertex_count: usize,
    /// Sorted by source. After the last vertex's come the entries, and then the links
    /// that no generator chooses.
    pub links: Vec<Link>,
    /// For each vertex and for the root, where its links begin.
    pub first_link: Vec<LinkId>,
    /// For each vertex, its strongly connected component. Links lead to no higher one.
    pub components: Vec<usize>,
    pub scripts: Scripts,
    pub seed: Option<u64>,
    /// The root, as set up with [`PLAN_SEED`].
    pub start: Position,
}

pub(crate) struct ModelData {
    pub origin: String,
    /// The index of its document.
    pub document: usize,
    pub name: String,
    pub id: String,
    /// A missing or wrong generator is an error only for a walk that needs it.
    pub strategy: Option<Result<Strategy, Error>>,
    pub actions: Vec<ScriptId>,
    pub vertices: Range<ElementId>,
    pub edges: Range<ElementId>,
    /// The link to its start element.
    pub entry: Option<LinkId>,
    pub predefined_path: Vec<ElementId>,
}

impl ModelData {
    pub fn elements(&self) -> impl Iterator<Item = ElementId> + Clone + use<> {
        self.vertices.clone().chain(self.edges.clone())
    }
}

#[derive(Default)]
pub(crate) struct ElementData {
    pub label: Label,
    pub model: usize,
    pub actions: Vec<ScriptId>,
    pub counts: bool,
    /// Whether it is a flaw of the graph.
    pub is_broken: bool,
    pub shared_state: String,
    pub source: Option<VertexId>,
    pub target: Option<VertexId>,
    pub guard: Option<ScriptId>,
    pub weight: Weight,
    pub dependency: u32,
    /// For an edge with both ends, its link.
    pub link: Option<LinkId>,
}

/// A move to the next vertex: an edge, a jump between shared states, or an entry from
/// the root.
#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub from: VertexId,
    pub to: VertexId,
    pub edge: Option<ElementId>,
    pub guard: Option<ScriptId>,
    /// Whether taking it can change a variable.
    pub acts: bool,
    /// Its weight as a command. The edges of a vertex share what one jump has.
    pub freq: u32,
}

impl Link {
    /// What an edge costs a route. A jump costs 1, so that needless ones go.
    pub const EDGE_COST: u64 = 64;

    pub const JUMP_FREQ: u32 = 1 << 16;

    pub fn cost(&self) -> u64 {
        self.edge.map_or(1, |_| Self::EDGE_COST)
    }

    /// The steps that it makes.
    pub fn elements(&self) -> impl Iterator<Item = ElementId> + use<> {
        self.edge.into_iter().chain([self.to])
    }
}

/// Everything that decides where a walk can go next.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Position {
    pub vertex: VertexId,
    pub variables: Variables,
}

impl Tables {
    /// An extra vertex, where a walk stands before its first step.
    pub fn root(&self) -> VertexId {
        self.vertex_count
    }

    /// The link that a walk begins with.
    pub fn first_entry(&self) -> LinkId {
        self.exits(self.root()).start
    }

    /// The model of a vertex, or for the root that of the first start.
    pub fn model_at(&self, vertex: VertexId) -> usize {
        match vertex == self.root() {
            true => self.elements[self.links[self.first_entry()].to].model,
            false => self.elements[vertex].model,
        }
    }

    /// Such as `model Login`, or `model 2` if it has no name.
    pub fn describe_model(&self, model: usize) -> String {
        match self.models[model].name.as_str() {
            "" => format!("model {}", model + 1),
            name => format!("model {}", name.escape_debug()),
        }
    }

    /// Such as `e_Exit (e4)`.
    pub fn title(&self, element: ElementId) -> String {
        let Label { id, name, .. } = &self.elements[element].label;
        match name.is_empty() || name == id {
            true => id.escape_debug().to_string(),
            false => format!("{} ({})", name.escape_debug(), id.escape_debug()),
        }
    }

    /// Such as `edge e_Exit (e4)`.
    pub fn describe(&self, element: ElementId) -> String {
        match element < self.vertex_count {
            true => format!("vertex {}", self.title(element)),
            false => format!("edge {}", self.title(element)),
        }
    }

    /// Such as `login.json: model Login`, to begin a message with.
    pub fn model_location(&self, model: usize) -> String {
        let origin = &self.models[model].origin;
        format!("{origin}: {}", self.describe_model(model))
    }

    /// Such as `login.json: model Login: edge e_Exit (e4)`.
    pub fn location(&self, element: ElementId) -> String {
        let model = self.model_location(self.elements[element].model);
        format!("{model}: {}", self.describe(element))
    }

    /// The links from a vertex. From the root: the first start, and every later one
    /// that no walk from an earlier one reaches.
    #[inline]
    pub fn exits(&self, vertex: VertexId) -> Range<LinkId> {
        self.first_link[vertex]..self.first_link[vertex + 1]
    }

    /// The exits that are worth trying after a link. After a jump that changes nothing,
    /// a second leads somewhere new only in the model that the first left.
    #[inline]
    pub fn exits_after(&self, link: LinkId) -> [Range<LinkId>; 2] {
        let link = &self.links[link];
        let all = self.exits(link.to);
        if link.edge.is_some() || link.acts || link.from == self.root() {
            return [all, 0..0];
        }
        // Edges come first, and then jumps in the order of their targets.
        let first_jump = |least: VertexId| {
            let links = &self.links[all.clone()];
            all.start + links.partition_point(|it| it.edge.is_some() || it.to < least)
        };
        let left = &self.models[self.elements[link.from].model].vertices;
        [
            all.start..first_jump(0),
            first_jump(left.start)..first_jump(left.end),
        ]
    }

    /// Whether two links make the same steps, as all jumps to one vertex do.
    #[inline]
    pub fn are_alike(&self, a: LinkId, b: LinkId) -> bool {
        let steps = |link: LinkId| (self.links[link].edge, self.links[link].to);
        steps(a) == steps(b)
    }

    /// The links between vertices.
    pub fn inner_links(&self) -> Range<LinkId> {
        0..self.first_link[self.root()]
    }

    /// Whether there is no way back after this link.
    #[inline]
    pub fn is_one_way(&self, link: LinkId) -> bool {
        let Link { from, to, .. } = self.links[link];
        self.components[from] != self.components[to]
    }

    /// The links that can follow a vertex, whatever the guards say.
    pub fn downstream(&self, from: VertexId) -> Vec<LinkId> {
        self.downstream_of([from])
    }

    pub fn downstream_of(&self, sources: impl IntoIterator<Item = VertexId>) -> Vec<LinkId> {
        let mut seen = vec![false; self.vertex_count + 1];
        let mut queue = VecDeque::from_iter(sources);
        let mut links = Vec::new();
        while let Some(vertex) = queue.pop_front() {
            if !seen[vertex] {
                seen[vertex] = true;
                links.extend(self.exits(vertex));
                queue.extend(self.links[self.exits(vertex)].iter().map(|link| link.to));
            }
        }
        links
    }

    /// For each element, whether one of these links visits it.
    pub fn visited_by(&self, links: impl IntoIterator<Item = LinkId>) -> Vec<bool> {
        let mut visited = vec![false; self.elements.len()];
        let steps = (links.into_iter()).flat_map(|link| self.links[link].elements());
        steps.for_each(|element| visited[element] = true);
        visited
    }

    pub fn edges_in(&self, links: &[LinkId]) -> usize {
        let edges = links.iter().filter_map(|&link| self.links[link].edge);
        edges.count()
    }

    /// The position at the root, once every model's actions have run.
    pub fn set_up(&self, seed: u64) -> Result<Position, Error> {
        self.set_up_printing(seed, None)
    }

    /// As [`set_up`](Self::set_up), and adds what the actions print to `printed`.
    pub fn set_up_printing(
        &self,
        seed: u64,
        mut printed: Option<&mut String>,
    ) -> Result<Position, Error> {
        let mut variables = Variables::default();
        self.scripts.advance_random(&mut variables, seed);
        for (index, model) in self.models.iter().enumerate() {
            let (printed, location) = (printed.as_deref_mut(), || self.model_location(index));
            self.run(&model.actions, &mut variables, printed, location)?;
        }
        let vertex = self.root();
        Ok(Position { vertex, variables })
    }

    #[inline]
    pub fn is_open(&self, link: LinkId, variables: &Variables) -> Result<bool, Error> {
        let link = &self.links[link];
        let (Some(guard), Some(edge)) = (link.guard, link.edge) else {
            return Ok(true);
        };
        let blame = |cause: String| self.fault(self.location(edge), guard, variables, &cause);
        self.scripts.test(guard, variables).map_err(blame)
    }

    /// The conditions of a link's guard, which must all be true.
    pub fn clauses(&self, link: LinkId) -> &[ScriptId] {
        (self.links[link].guard).map_or(&[], |guard| &self.scripts[guard].clauses)
    }

    /// Those of a link's clauses that are false.
    pub fn false_clauses(
        &self,
        link: LinkId,
        variables: &Variables,
    ) -> impl Iterator<Item = ScriptId> {
        let clauses = self.clauses(link).iter().copied();
        clauses.filter(|&clause| !self.scripts.allows(clause, variables))
    }

    /// Runs the actions of an element.
    #[inline]
    pub fn visit(&self, element: ElementId, variables: &mut Variables) -> Result<(), Error> {
        self.scripts.advance_random(variables, element as u64);
        match self.elements[element].actions.as_slice() {
            [] => Ok(()),
            actions => self.run(actions, variables, None, || self.location(element)),
        }
    }

    /// Takes a link, without a look at its guard.
    #[inline]
    pub fn advance(&self, link: LinkId, position: &mut Position) -> Result<(), Error> {
        let link = &self.links[link];
        position.vertex = link.to;
        if link.acts {
            if let Some(edge) = link.edge {
                self.visit(edge, &mut position.variables)?;
            }
            self.visit(link.to, &mut position.variables)?;
        }
        Ok(())
    }

    /// The position after some links, without a look at their guards.
    pub fn after(&self, from: &Position, links: &[LinkId]) -> Result<Position, Error> {
        let mut position = from.clone();
        for &link in links {
            self.advance(link, &mut position)?;
        }
        Ok(position)
    }

    /// Runs actions, and adds what they print to `printed`.
    #[inline]
    pub fn run(
        &self,
        actions: &[ScriptId],
        variables: &mut Variables,
        mut printed: Option<&mut String>,
        location: impl Fn() -> String,
    ) -> Result<(), Error> {
        for &action in actions {
            if let Some(printed) = &mut printed {
                printed.push_str(&self.scripts.printed(action, variables));
            }
            if let Err(cause) = self.scripts.act(action, variables) {
                return Err(self.fault(location(), action, variables, &cause));
            }
            // The same action twice in a row must not draw the same numbers.
            self.scripts.advance_random(variables, 0);
        }
        Ok(())
    }

    #[cold]
    pub fn fault(&self, location: String, id: ScriptId, at: &Variables, cause: &str) -> Error {
        let script = &self.scripts[id];
        let role = if script.is_guard { "guard" } else { "action" };
        let (text, inputs) = (clip(&script.text), self.scripts.inputs(id, at));
        let cause = clip(cause);
        // A script that only refuses would have its reason shown twice.
        if text.starts_with("throw ") && text.contains(&cause) {
            return Error::Script(format!("{location}: {cause}"));
        }
        Error::Script(format!("{location}: {role} `{text}`: {cause}{inputs}"))
    }

    /// Such as ``guard `n < 5` (n = 6)``.
    pub fn show_guard(&self, link: LinkId, variables: &Variables) -> String {
        let show = |guard| {
            let inputs = self.scripts.inputs(guard, variables);
            format!("guard `{}`{inputs}", clip(&self.scripts[guard].text))
        };
        self.links[link].guard.map(show).unwrap_or_default()
    }

    /// For each of some links from one vertex, its share under `weighted_random`.
    pub fn shares(&self, links: impl Iterator<Item = LinkId> + Clone) -> impl Iterator<Item = f64> {
        let weight = |edge: ElementId| self.elements[edge].weight;
        Weight::shares(links.map(move |link| self.links[link].edge.map_or(Weight::Rest, weight)))
    }
}
