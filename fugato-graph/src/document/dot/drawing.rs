//! Carries out DOT's statements, which leaves a flat list of nodes and arrows.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Display;
use std::rc::Rc;

use tree_sitter::Node as Syntax;

use super::syntax::{self, children};
use super::text::Text;
use crate::error::{Error, error_at};

const MAX_DEPTH: usize = 64;
const MAX_EDGES: usize = 1_000_000;

#[derive(Default)]
pub(super) struct Drawing {
    pub name: Rc<str>,
    /// In the order in which they are first mentioned.
    pub nodes: Vec<Node>,
    pub arrows: Vec<Arrow>,
}

pub(super) struct Node {
    pub id: Text,
    pub attributes: Attributes,
    /// The index of the subgraph that first mentions it.
    pub subgraph: usize,
}

/// An edge between two indices of `Drawing::nodes`.
pub(super) struct Arrow {
    pub from: usize,
    pub to: usize,
    pub attributes: Attributes,
}

/// The attributes that matter to a model.
#[derive(Clone, Default)]
pub(super) struct Attributes {
    pub label: Option<Text>,
    pub xlabel: Option<Text>,
    pub shape: Option<Text>,
}

impl Attributes {
    fn overlay(&mut self, newer: &Self) {
        self.label = newer.label.clone().or(self.label.take());
        self.xlabel = newer.xlabel.clone().or(self.xlabel.take());
        self.shape = newer.shape.clone().or(self.shape.take());
    }
}

impl Drawing {
    pub fn read(text: &str, origin: &str) -> Result<Self, Error> {
        let tree = syntax::parse(text, origin)?;
        let root = tree.root_node();
        let has_keyword = |word| root.children(&mut root.walk()).any(|it| it.kind() == word);
        let mut reader = Reader {
            text,
            origin,
            is_strict: has_keyword("strict"),
            subgraphs: vec![Subgraph::default()],
            open: vec![0],
            ..Reader::default()
        };
        if !has_keyword("digraph") {
            let cause = "the edges of a model have a direction; write `digraph` and `->`";
            return Err(reader.error(root, cause));
        }
        reader.drawing.name = reader.name(root)?.unwrap_or_default();
        reader.statements(root)?;
        Ok(reader.drawing)
    }
}

/// The graph or a part of it. One that has a name can be opened again.
#[derive(Default)]
struct Subgraph {
    nodes: BTreeSet<usize>,
    node_defaults: Attributes,
    edge_defaults: Attributes,
    by_name: HashMap<Rc<str>, usize>,
}

/// One end of an edge statement, by its index.
#[derive(Clone, Copy)]
enum End {
    Node(usize),
    Subgraph(usize),
}

#[derive(Default)]
struct Reader<'a> {
    text: &'a str,
    origin: &'a str,
    is_strict: bool,
    drawing: Drawing,
    nodes_by_id: HashMap<Rc<str>, usize>,
    /// A strict graph has at most one arrow from one node to another.
    arrows_by_ends: HashMap<(usize, usize), usize>,
    /// Includes the edges that a strict graph has merged.
    edges_written: usize,
    subgraphs: Vec<Subgraph>,
    /// The subgraphs around the present statement, outermost first.
    open: Vec<usize>,
}

impl Reader<'_> {
    fn statements(&mut self, graph: Syntax<'_>) -> Result<(), Error> {
        let lists = graph.child_by_field_name("block").map(children);
        for statement in lists.into_iter().flatten().flat_map(children) {
            match statement.kind() {
                "subgraph" => drop(self.subgraph(statement)?),
                "attr_stmt" => self.set_defaults(statement)?,
                "edge_stmt" => self.edges(statement)?,
                "node_stmt" => {
                    let node = self.node(children(statement)[0])?;
                    let attributes = self.attributes(statement)?;
                    self.drawing.nodes[node].attributes.overlay(&attributes);
                }
                // An attribute of the graph says only how to draw it.
                _ => {}
            }
        }
        Ok(())
    }

    fn subgraph(&mut self, subgraph: Syntax<'_>) -> Result<usize, Error> {
        if self.open.len() > MAX_DEPTH {
            let cause = format!("subgraphs are nested more than {MAX_DEPTH} deep");
            return Err(self.error(subgraph, cause));
        }
        let (parent, new) = (self.innermost(), self.subgraphs.len());
        let index = match self.name(subgraph)? {
            Some(name) => *self.subgraphs[parent].by_name.entry(name).or_insert(new),
            None => new,
        };
        if index == new {
            self.subgraphs.push(Subgraph::default());
        }
        self.open.push(index);
        self.statements(subgraph)?;
        self.open.pop();
        Ok(index)
    }

    fn set_defaults(&mut self, statement: Syntax<'_>) -> Result<(), Error> {
        let (attributes, index) = (self.attributes(statement)?, self.innermost());
        let subgraph = &mut self.subgraphs[index];
        match statement.child(0).map(|keyword| keyword.kind()) {
            Some("node") => subgraph.node_defaults.overlay(&attributes),
            Some("edge") => subgraph.edge_defaults.overlay(&attributes),
            _ => {}
        }
        Ok(())
    }

    fn defaults(&self, of: fn(&Subgraph) -> &Attributes) -> Attributes {
        let mut defaults = Attributes::default();
        for &index in &self.open {
            defaults.overlay(of(&self.subgraphs[index]));
        }
        defaults
    }

    /// Finds or adds a node. Its port says only where to draw an edge.
    fn node(&mut self, id_and_port: Syntax<'_>) -> Result<usize, Error> {
        let id = self.text(children(id_and_port)[0])?;
        let new = self.drawing.nodes.len();
        let index = *self.nodes_by_id.entry(id.value.clone()).or_insert(new);
        if index == new {
            self.drawing.nodes.push(Node {
                id,
                attributes: self.defaults(|it| &it.node_defaults),
                subgraph: self.innermost(),
            });
        }
        for &subgraph in &self.open[1..] {
            self.subgraphs[subgraph].nodes.insert(index);
        }
        Ok(index)
    }

    fn edges(&mut self, statement: Syntax<'_>) -> Result<(), Error> {
        let mut ends = Vec::new();
        for part in children(statement) {
            match part.kind() {
                "node_id" => ends.push(End::Node(self.node(part)?)),
                "subgraph" => ends.push(End::Subgraph(self.subgraph(part)?)),
                "edgeop" if &self.text[part.byte_range()] == "--" => {
                    return Err(self.error(part, "an edge of a `digraph` is written `->`"));
                }
                _ => {}
            }
        }
        let defaults = self.defaults(|it| &it.edge_defaults);
        let own = self.attributes(statement)?;
        for pair in ends.windows(2) {
            let count = self.size(pair[0]).saturating_mul(self.size(pair[1]));
            self.edges_written = self.edges_written.saturating_add(count);
            if self.edges_written > MAX_EDGES {
                let cause = format!("the file has more than the limit of {MAX_EDGES} edges");
                return Err(self.error(statement, cause));
            }
            if count > 0 {
                let targets = self.members(pair[1]);
                for from in self.members(pair[0]) {
                    for &to in &targets {
                        self.arrow(from, to, &defaults).attributes.overlay(&own);
                    }
                }
            }
        }
        Ok(())
    }

    fn arrow(&mut self, from: usize, to: usize, defaults: &Attributes) -> &mut Arrow {
        let new = self.drawing.arrows.len();
        let index = match self.is_strict {
            true => *self.arrows_by_ends.entry((from, to)).or_insert(new),
            false => new,
        };
        if index == new {
            let attributes = defaults.clone();
            self.drawing.arrows.push(Arrow {
                from,
                to,
                attributes,
            });
        }
        &mut self.drawing.arrows[index]
    }

    fn size(&self, end: End) -> usize {
        match end {
            End::Node(_) => 1,
            End::Subgraph(index) => self.subgraphs[index].nodes.len(),
        }
    }

    fn members(&self, end: End) -> Vec<usize> {
        match end {
            End::Node(index) => vec![index],
            End::Subgraph(index) => self.subgraphs[index].nodes.iter().copied().collect(),
        }
    }

    fn attributes(&self, statement: Syntax<'_>) -> Result<Attributes, Error> {
        let mut attributes = Attributes::default();
        let list = children(statement)
            .pop()
            .filter(|it| it.kind() == "attr_list");
        for attribute in list.into_iter().flat_map(children) {
            let parts = children(attribute);
            let value = Some(self.text(parts[parts.len() - 1])?);
            match &*self.text(parts[0])?.value {
                "label" => attributes.label = value,
                "xlabel" => attributes.xlabel = value,
                "shape" => attributes.shape = value,
                _ => {}
            }
        }
        Ok(attributes)
    }

    fn name(&self, graph: Syntax<'_>) -> Result<Option<Rc<str>>, Error> {
        let id = graph.child_by_field_name("id");
        id.map(|id| Ok(self.text(id)?.value)).transpose()
    }

    fn text(&self, id: Syntax<'_>) -> Result<Text, Error> {
        Text::of(id, self.text).map_err(|cause| self.error(id, cause))
    }

    fn innermost(&self) -> usize {
        self.open[self.open.len() - 1]
    }

    fn error(&self, place: Syntax<'_>, cause: impl Display) -> Error {
        error_at(self.origin, self.text, place.start_byte(), cause)
    }
}
