//! Turns documents into a layout.

use std::collections::BTreeMap;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;

use super::layout::{ElementData, ModelData};
use super::{ElementId, Layout, Link, Options, VertexId};
use crate::document::{Label, Model, Weight};
use crate::{Document, Error};

/// The most vertices with one shared state. Each has a jump to every other.
const MAX_PARTNERS: usize = 1000;

#[derive(Default)]
struct Builder {
    layout: Layout,
    /// For each element that is an edge, its source and target.
    ends: Vec<(Option<VertexId>, Option<VertexId>)>,
    /// Mistakes that leave a graph fit to check, but not to walk.
    flaws: Vec<Error>,
}

/// How a walk gets to a model that no jump reaches.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Entries {
    /// From the origin.
    Apart,
    /// Also from anywhere in the models before it, as a walker does once they are finished.
    InTurn,
}

/// The layout of some documents, and its flaws.
pub(crate) fn build(
    documents: &[Document],
    options: &Options,
    entries: Entries,
) -> Result<(Layout, Vec<Error>), Error> {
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
    builder.layout.seed = seed.map(i64::cast_unsigned);
    for (index, document) in documents.iter().enumerate() {
        for model in &document.models {
            builder.add_vertices(model, (index, &document.origin));
        }
    }
    builder.layout.vertex_count = builder.layout.elements.len();
    if builder.layout.vertex_count == 0 {
        let origins = Vec::from_iter(documents.iter().map(|document| document.origin.as_str()));
        let origins = origins.join(", ");
        return Err(Error::File(format!("{origins}: there are no vertices")));
    }
    let declared = (models().enumerate()).map(|(index, model)| builder.add_edges(index, model));
    let declared: Vec<_> = declared.collect();
    builder.layout.scripts.finish();
    let starts = builder.starts(&declared, models(), options)?;
    builder.link(&starts, entries)?;
    builder.excuse_skipped_starts(&declared);
    builder.weigh();
    builder.find_components();
    Ok((builder.layout, builder.flaws))
}

impl Builder {
    fn add(&mut self, model: usize, label: &Label, data: ElementData) {
        let mut label = label.clone();
        if label.id.is_empty() {
            label.id = format!("element-{}", self.layout.elements.len() + 1);
        }
        self.ends.push((None, None));
        self.layout.elements.push(ElementData {
            actions: self.layout.scripts.add_actions(model, &label.actions),
            counts: data.weight != Weight::Never,
            label,
            model,
            ..data
        });
    }

    fn add_vertices(&mut self, model: &Model, (document, origin): (usize, &str)) {
        let (index, first) = (self.layout.models.len(), self.layout.elements.len());
        self.layout.models.push(ModelData {
            origin: origin.to_owned(),
            document,
            name: model.name.clone(),
            id: model.id.clone(),
            strategy: (!model.generator.trim().is_empty()).then(|| model.generator.parse()),
            actions: self.layout.scripts.add_actions(index, &model.actions),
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
        self.layout.elements[element].is_broken = true;
        let place = self.layout.element(element).place();
        self.flaws.push(Error::File(format!("{place}: {text}")));
    }

    /// Returns the start that the model declares.
    fn add_edges(&mut self, index: usize, model: &Model) -> Option<ElementId> {
        let (mut vertices, mut edges) = (FxHashMap::default(), FxHashMap::default());
        for (id, vertex) in (self.layout.models[index].vertices.clone()).zip(&model.vertices) {
            let key = vertex.label.id.as_str();
            if !key.is_empty() && vertices.insert(key, id).is_some() {
                self.flaw(id, &format!("Id of the vertex is not unique: {key}"));
            }
        }
        let first = self.layout.elements.len();
        self.layout.models[index].edges = first..first + model.edges.len();
        for (id, edge) in (first..).zip(&model.edges) {
            let data = ElementData {
                guard: self.layout.scripts.add_guard(index, &edge.guard),
                weight: edge.weight,
                dependency: edge.dependency,
                ..ElementData::default()
            };
            self.add(index, &edge.label, data);
            let find = |id: &String| vertices.get(id.as_str()).copied();
            self.ends[id] = (find(&edge.source), find(&edge.target));
            if self.ends[id].1.is_none() {
                self.flaw(id, "Edge must have a target vertex.");
            }
            if !edge.label.id.is_empty() {
                edges.entry(edge.label.id.as_str()).or_insert(id);
            }
        }
        for id in &model.predefined_path {
            match edges.get(id.as_str()) {
                Some(&edge) => self.layout.models[index].predefined_path.push(edge),
                None => self.flaws.push(Error::File(format!(
                    "{}: predefinedPathEdgeIds has {id:?}, but no edge that is in use has that id",
                    self.layout.part(index).place()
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
            let model = |&id: &ElementId| self.layout.elements[id].model;
            starts.retain(|other| model(other) != model(&start));
            starts.insert(0, start);
        }
        let mut dangling = models.enumerate().filter(|(_, it)| !it.start.is_empty());
        match dangling.next() {
            _ if !starts.is_empty() => Ok(starts),
            None => Ok(vec![0]),
            Some((index, model)) => Err(Error::File(format!(
                "{}: startElementId is {:?}, but no vertex or edge that is in use has that id",
                self.layout.part(index).place(),
                model.start
            ))),
        }
    }

    /// The one element with this name in the first model that has any.
    fn named(&self, name: &str) -> Result<ElementId, Error> {
        let layout = &self.layout;
        let in_model = |model: &ModelData| {
            Vec::from_iter((model.elements()).filter(|&id| layout.elements[id].label.name == name))
        };
        let found = layout.models.iter().map(in_model).find(|it| !it.is_empty());
        match found.unwrap_or_default()[..] {
            [only] => Ok(only),
            [] => Err(Error::Generator(format!(
                "{}: the start element is to be {name:?}, but nothing has that name",
                layout.models[0].origin
            ))),
            [first, second, ..] => Err(Error::Generator(format!(
                "{} and {} are both named as the start element",
                layout.element(first).place(),
                layout.element(second)
            ))),
        }
    }

    fn new_link(&self, from: VertexId, to: VertexId, edge: Option<ElementId>) -> Link {
        let Layout { elements, .. } = &self.layout;
        let mut visited = edge.into_iter().chain([to]);
        let is_entry = from == self.layout.origin();
        Link {
            from,
            to,
            edge,
            freq: Link::JUMP_FREQ,
            guard: edge.and_then(|edge| elements[edge].guard.filter(|_| !is_entry)),
            acts: self.layout.scripts.is_random()
                || visited.any(|id| !elements[id].actions.is_empty()),
        }
    }

    fn jumps(&self) -> Result<Vec<Link>, Error> {
        let vertices = &self.layout.elements[..self.layout.vertex_count];
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (id, vertex) in vertices.iter().enumerate() {
            if !vertex.shared_state.is_empty() {
                groups.entry(&vertex.shared_state).or_default().push(id);
            }
        }
        let mut jumps = Vec::new();
        for (state, group) in groups {
            if let Some(&extra) = group.get(MAX_PARTNERS) {
                let place = self.layout.element(extra).place();
                return Err(Error::File(format!(
                    "{place}: over {MAX_PARTNERS} vertices have the shared state {state:?}"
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
        let origin = self.layout.origin();
        let is_jump = |link: &Link| link.edge.is_none() && link.from != origin;
        links.sort_by_key(|link| (link.from, is_jump(link).then_some(link.to)));
        let first = |vertex| links.partition_point(|link| link.from < vertex);
        self.layout.first_link = (0..=origin + 1).map(first).collect();
        self.layout.links = links;
    }

    fn link(&mut self, starts: &[ElementId], entries: Entries) -> Result<(), Error> {
        let origin = self.layout.origin();
        let edges = (self.ends.iter().enumerate())
            .filter_map(|(id, &(from, to))| Some(self.new_link(from?, to?, Some(id))));
        let counts = |link: &Link| link.edge.is_some_and(|id| self.layout.elements[id].counts);
        let (mut links, mut spare): (Vec<_>, Vec<_>) = edges.partition(counts);
        links.extend(self.jumps()?);
        self.index(links);

        let (mut reached, mut handovers) = (vec![false; origin], Vec::new());
        // The vertices that only the latest entry reaches.
        let mut latest = Vec::new();
        for &start in starts {
            let entry = match self.ends[start].1 {
                _ if start < origin => self.new_link(origin, start, None),
                Some(target) => self.new_link(origin, target, Some(start)),
                None => continue,
            };
            if reached[entry.to] {
                spare.push(entry);
                continue;
            }
            self.layout.links.push(entry);
            self.layout.first_link[origin + 1] += 1;
            if entries == Entries::InTurn {
                // With `acts`, a search looks at every jump that can follow.
                let acts = true;
                handovers.extend(latest.iter().map(|&from| Link {
                    from,
                    acts,
                    ..entry
                }));
            }
            let ahead = self.layout.downstream(entry.to).into_iter();
            let ahead = ahead
                .map(|link| self.layout.links[link].to)
                .chain([entry.to]);
            latest = Vec::from_iter(ahead.filter(|&it| !std::mem::replace(&mut reached[it], true)));
        }
        if !handovers.is_empty() {
            self.index([self.layout.links.as_slice(), &handovers].concat());
        }
        let layout = &mut self.layout;
        layout.links.extend(spare);
        for (id, link) in layout.links.iter().enumerate() {
            match link.edge {
                _ if link.from == origin => {
                    layout.models[layout.elements[link.to].model].entry = Some(id);
                }
                Some(edge) if self.ends[edge].0 == Some(link.from) => {
                    layout.elements[edge].link = Some(id)
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Takes out of coverage what is only there to start a walk that starts elsewhere,
    /// and the placeholder that some editors draw a start edge from.
    fn excuse_skipped_starts(&mut self, declared: &[Option<ElementId>]) {
        let reached = self.layout.downstream(self.layout.origin());
        let reached = self.layout.visited_by(reached);
        for &start in declared.iter().flatten() {
            let source = self.ends[start].0;
            let is_placeholder = |&vertex: &VertexId| {
                let name = &self.layout.elements[vertex].label.name;
                !reached[vertex] && (name.is_empty() || name.eq_ignore_ascii_case("start"))
            };
            let placeholder = source.filter(is_placeholder);
            if start >= self.layout.vertex_count && source == placeholder {
                self.layout.elements[start].counts &= reached[start];
            }
            if let Some(vertex) = placeholder {
                self.layout.elements[vertex].counts = false;
            }
        }
    }

    fn weigh(&mut self) {
        let layout = &mut self.layout;
        for vertex in 0..layout.vertex_count {
            let edges = (layout.exits(vertex)).filter(|&link| layout.links[link].edge.is_some());
            for (link, share) in Vec::from_iter(edges.clone().zip(layout.shares(edges))) {
                layout.links[link].freq = ((share * f64::from(Link::JUMP_FREQ)) as u32).max(1);
            }
        }
    }

    fn find_components(&mut self) {
        let layout = &mut self.layout;
        let mut graph = DiGraph::<(), (), usize>::default();
        let nodes = Vec::from_iter((0..=layout.origin()).map(|_| graph.add_node(())));
        for link in &layout.links[..layout.exits(layout.origin()).end] {
            graph.add_edge(nodes[link.from], nodes[link.to], ());
        }
        layout.components = vec![0; nodes.len()];
        for (index, component) in kosaraju_scc(&graph).into_iter().enumerate() {
            (component.into_iter()).for_each(|node| layout.components[node.index()] = index);
        }
    }
}
