//! Turns documents into tables.

use std::collections::BTreeMap;
use std::mem::replace;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;

use super::tables::{ElementData, ElementId, Link, ModelData, Tables, VertexId};
use crate::document::{Document, Label, Model, Weight};
use crate::error::Error;

/// The most vertices with one shared state. Each has a jump to every other.
const MAX_PARTNERS: usize = 1000;

/// How to make a [`Graph`](crate::Graph) of documents.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Keeps the elements whose `blocked` property is true.
    pub keep_blocked: bool,
    /// The name of the element to start at, in place of the first model's start.
    pub start: Option<String>,
}

#[derive(Default)]
struct Builder {
    tables: Tables,

    /// Mistakes that leave a graph fit to check, but not to walk.
    flaws: Vec<Error>,
}

/// How a walk gets to a model that no jump reaches.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Entries {
    /// From the root.
    Apart,
    /// Also from anywhere in the models before it, as a walker does once they are finished.
    InTurn,
}

/// The tables of some documents, and their flaws.
pub(crate) fn build(
    documents: &[Document],
    options: &Options,
    entries: Entries,
) -> Result<(Tables, Vec<Error>), Error> {
    let unblocked: Vec<_>;
    let documents = if options.keep_blocked {
        documents
    } else {
        let all = documents.iter().map(Document::without_blocked);
        unblocked = all.collect::<Result<_, _>>()?;
        &unblocked
    };
    let models = || documents.iter().flat_map(|document| &document.models);
    let mut builder = Builder::default();
    let seed = documents.iter().find_map(|document| document.seed);
    builder.tables.seed = seed.map(i64::cast_unsigned);
    for (index, document) in documents.iter().enumerate() {
        for model in &document.models {
            builder.add_vertices(model, (index, &document.origin));
        }
    }
    builder.tables.vertex_count = builder.tables.elements.len();
    if builder.tables.vertex_count == 0 {
        let origins = Vec::from_iter(documents.iter().map(|document| document.origin.as_str()));
        let origins = origins.join(", ");
        return Err(Error::File(format!("{origins}: there are no vertices")));
    }
    let add_edges = |(index, model)| builder.add_edges(index, model);
    let declared = Vec::from_iter(models().enumerate().map(add_edges));
    builder.tables.scripts.finish();
    let starts = builder.starts(&declared, models(), options)?;
    builder.link(&starts, entries)?;
    builder.excuse_skipped_starts(&declared);
    builder.weigh();
    builder.find_components();
    Ok((builder.tables, builder.flaws))
}

impl Builder {
    fn add(&mut self, model: usize, label: &Label, data: ElementData) {
        let mut label = label.clone();
        if label.id.is_empty() {
            label.id = format!("element-{}", self.tables.elements.len() + 1);
        }

        self.tables.elements.push(ElementData {
            actions: self.tables.scripts.add_actions(model, &label.actions),
            counts: data.weight != Weight::Never,
            label,
            model,
            ..data
        });
    }

    fn add_vertices(&mut self, model: &Model, (document, origin): (usize, &str)) {
        let (index, first) = (self.tables.models.len(), self.tables.elements.len());
        self.tables.models.push(ModelData {
            origin: origin.to_owned(),
            document,
            name: model.name.clone(),
            id: model.id.clone(),
            strategy: (!model.generator.trim().is_empty()).then(|| model.generator.parse()),
            actions: self.tables.scripts.add_actions(index, &model.actions),
            vertices: first..first + model.vertices.len(),
            edges: 0..0,
            entry: None,
            predefined_path: Vec::new(),
        });
        for vertex in &model.vertices {
            let data = ElementData {
                shared_state: vertex.shared_state.clone(),
                ..ElementData::default()
            };
            self.add(index, &vertex.label, data);
        }
    }

    fn flaw(&mut self, element: ElementId, text: &str) {
        self.tables.elements[element].is_broken = true;
        let location = self.tables.location(element);
        self.flaws.push(Error::File(format!("{location}: {text}")));
    }

    /// Returns the start that the model declares.
    fn add_edges(&mut self, index: usize, model: &Model) -> Option<ElementId> {
        let (mut vertices, mut edges) = (FxHashMap::default(), FxHashMap::default());
        for (id, vertex) in (self.tables.models[index].vertices.clone()).zip(&model.vertices) {
            let written = vertex.label.id.as_str();
            if !written.is_empty() && vertices.insert(written, id).is_some() {
                self.flaw(id, &format!("Id of the vertex is not unique: {written}"));
            }
        }
        let first = self.tables.elements.len();
        self.tables.models[index].edges = first..first + model.edges.len();
        for (id, edge) in (first..).zip(&model.edges) {
            let find = |id: &String| vertices.get(id.as_str()).copied();
            let data = ElementData {
                source: find(&edge.source),
                target: find(&edge.target),
                guard: self.tables.scripts.add_guard(index, &edge.guard),
                weight: edge.weight,
                dependency: edge.dependency,
                ..ElementData::default()
            };
            self.add(index, &edge.label, data);
            if find(&edge.target).is_none() {
                self.flaw(id, "Edge must have a target vertex.");
            }
            if !edge.label.id.is_empty() {
                edges.entry(edge.label.id.as_str()).or_insert(id);
            }
        }
        for id in &model.predefined_path {
            match edges.get(id.as_str()) {
                Some(&edge) => self.tables.models[index].predefined_path.push(edge),
                None => self.flaws.push(Error::File(format!(
                    "{}: predefinedPathEdgeIds has {id:?}, but no edge that is in use has that id",
                    self.tables.model_location(index)
                ))),
            }
        }
        let start = model.start.as_str();
        vertices.get(start).or(edges.get(start)).copied()
    }

    /// The start elements, beginning with the one that a walk begins with.
    fn starts<'a>(
        &self,
        declared: &[Option<ElementId>],
        models: impl Iterator<Item = &'a Model>,
        options: &Options,
    ) -> Result<Vec<ElementId>, Error> {
        let mut starts: Vec<_> = declared.iter().flatten().copied().collect();
        if let Some(name) = &options.start {
            let start = self.named(name)?;
            let model = |&id: &ElementId| self.tables.elements[id].model;
            starts.retain(|other| model(other) != model(&start));
            starts.insert(0, start);
        }
        let mut dangling = models.enumerate().filter(|(_, it)| !it.start.is_empty());
        match dangling.next() {
            _ if !starts.is_empty() => Ok(starts),
            None => Ok(vec![0]),
            Some((index, model)) => Err(Error::File(format!(
                "{}: startElementId is {:?}, but no vertex or edge that is in use has that id",
                self.tables.model_location(index),
                model.start
            ))),
        }
    }

    /// The one element with this name in the first model that has any.
    fn named(&self, name: &str) -> Result<ElementId, Error> {
        let tables = &self.tables;
        let in_model = |model: &ModelData| {
            Vec::from_iter((model.elements()).filter(|&id| tables.elements[id].label.name == name))
        };
        let found = tables.models.iter().map(in_model).find(|it| !it.is_empty());
        match found.unwrap_or_default()[..] {
            [only] => Ok(only),
            [] => Err(Error::Generator(format!(
                "{}: the start element is to be {name:?}, but nothing has that name",
                tables.models[0].origin
            ))),
            [first, second, ..] => Err(Error::Generator(format!(
                "{} and {} are both named as the start element",
                tables.location(first),
                tables.element(second)
            ))),
        }
    }

    fn new_link(&self, from: VertexId, to: VertexId, edge: Option<ElementId>) -> Link {
        let elements = &self.tables.elements;
        let mut visited = edge.into_iter().chain([to]);
        let is_entry = from == self.tables.root();
        Link {
            from,
            to,
            edge,
            freq: Link::JUMP_FREQ,
            guard: edge
                .and_then(|edge| elements[edge].guard)
                .filter(|_| !is_entry),
            acts: self.tables.scripts.is_random
                || visited.any(|id| !elements[id].actions.is_empty()),
        }
    }

    fn jumps(&self) -> Result<Vec<Link>, Error> {
        let vertices = &self.tables.elements[..self.tables.vertex_count];
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (id, vertex) in vertices.iter().enumerate() {
            if !vertex.shared_state.is_empty() {
                groups.entry(&vertex.shared_state).or_default().push(id);
            }
        }
        let mut jumps = Vec::new();
        for (state, group) in groups {
            if let Some(&extra) = group.get(MAX_PARTNERS) {
                let location = self.tables.location(extra);
                return Err(Error::File(format!(
                    "{location}: over {MAX_PARTNERS} vertices have the shared state {state:?}"
                )));
            }
            for &from in &group {
                let partners =
                    (group.iter()).filter(|&&to| vertices[to].model != vertices[from].model);
                jumps.extend(partners.map(|&to| self.new_link(from, to, None)));
            }
        }
        Ok(jumps)
    }

    /// Sorts links by source: edges as they come, and then jumps by target.
    fn index(&mut self, mut links: Vec<Link>) {
        let root = self.tables.root();
        let is_jump = |link: &Link| link.edge.is_none() && link.from != root;
        links.sort_by_key(|link| (link.from, is_jump(link).then_some(link.to)));
        let first = |vertex| links.partition_point(|link| link.from < vertex);
        self.tables.first_link = (0..=root + 1).map(first).collect();
        self.tables.links = links;
    }

    fn link(&mut self, starts: &[ElementId], entries: Entries) -> Result<(), Error> {
        let root = self.tables.root();
        let edges = (self.tables.elements.iter().enumerate())
            .filter_map(|(id, data)| Some(self.new_link(data.source?, data.target?, Some(id))));
        let counts = |link: &Link| link.edge.is_some_and(|id| self.tables.elements[id].counts);
        // No generator chooses a spare link, but a walk can be told to take it.
        let (mut links, mut spare): (Vec<_>, Vec<_>) = edges.partition(counts);
        links.extend(self.jumps()?);
        self.index(links);

        let (mut reached, mut handovers) = (vec![false; root], Vec::new());
        // The vertices that only the latest entry reaches.
        let mut latest = Vec::new();
        for &start in starts {
            let entry = match self.tables.elements[start].target {
                _ if start < root => self.new_link(root, start, None),
                Some(target) => self.new_link(root, target, Some(start)),
                None => continue,
            };
            if reached[entry.to] {
                spare.push(entry);
                continue;
            }
            self.tables.links.push(entry);
            self.tables.first_link[root + 1] += 1;
            if entries == Entries::InTurn {
                // With `acts`, a search looks at every jump that can follow.
                let acts = true;
                handovers.extend(latest.iter().map(|&from| Link {
                    from,
                    acts,
                    ..entry
                }));
            }
            let ahead = self.tables.downstream(entry.to).into_iter();
            let ahead = ahead.map(|link| self.tables.links[link].to);
            let is_new = |&vertex: &VertexId| !replace(&mut reached[vertex], true);
            latest = ahead.chain([entry.to]).filter(is_new).collect();
        }
        if !handovers.is_empty() {
            self.index([self.tables.links.as_slice(), &handovers].concat());
        }
        let tables = &mut self.tables;
        tables.links.extend(spare);
        for (id, link) in tables.links.iter().enumerate() {
            match link.edge {
                _ if link.from == root => {
                    tables.models[tables.elements[link.to].model].entry = Some(id);
                }
                Some(edge) if tables.elements[edge].source == Some(link.from) => {
                    tables.elements[edge].link = Some(id)
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Takes out of coverage what is only there to start a walk that starts elsewhere,
    /// and the placeholder that some editors draw a start edge from.
    fn excuse_skipped_starts(&mut self, declared: &[Option<ElementId>]) {
        let reached = self.tables.downstream(self.tables.root());
        let reached = self.tables.visited_by(reached);
        for &start in declared.iter().flatten() {
            let source = self.tables.elements[start].source;
            let is_placeholder = |&vertex: &VertexId| {
                let name = &self.tables.elements[vertex].label.name;
                !reached[vertex] && (name.is_empty() || name.eq_ignore_ascii_case("start"))
            };
            let placeholder = source.filter(is_placeholder);
            if start >= self.tables.vertex_count && source == placeholder {
                self.tables.elements[start].counts &= reached[start];
            }
            if let Some(vertex) = placeholder {
                self.tables.elements[vertex].counts = false;
            }
        }
    }

    fn weigh(&mut self) {
        let tables = &mut self.tables;
        for vertex in 0..tables.vertex_count {
            let edges = (tables.exits(vertex)).filter(|&link| tables.links[link].edge.is_some());
            for (link, share) in Vec::from_iter(edges.clone().zip(tables.shares(edges))) {
                tables.links[link].freq = ((share * f64::from(Link::JUMP_FREQ)) as u32).max(1);
            }
        }
    }

    fn find_components(&mut self) {
        let tables = &mut self.tables;
        let mut graph = DiGraph::<(), (), usize>::default();
        let nodes = Vec::from_iter((0..=tables.root()).map(|_| graph.add_node(())));
        for link in &tables.links[..tables.exits(tables.root()).end] {
            graph.add_edge(nodes[link.from], nodes[link.to], ());
        }
        tables.components = vec![0; nodes.len()];
        for (index, component) in kosaraju_scc(&graph).into_iter().enumerate() {
            for node in component {
                tables.components[node.index()] = index;
            }
        }
    }
}
