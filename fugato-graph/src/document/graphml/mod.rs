//! Reads GraphML as the yEd editor saves it.

mod keys;
mod xml;

use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::path::Path;

use roxmltree::Node;
use serde_json::Number;

use self::keys::Keys;
use self::xml::children;
use super::label::{self, Dialect, Kind, Parts};
use super::{Document, Edge, Label, Model, Vertex};
use crate::error::{Error, clip, error_at};

impl Document {
    /// Reads yEd's GraphML as one model with no generator. Errors call the text `origin`,
    /// and the model is named after it: `models/Login.graphml` gives `Login`.
    pub fn from_graphml(text: &str, origin: &str) -> Result<Self, Error> {
        let tree = xml::parse(text, origin)?;
        let name = Path::new(origin).file_stem().unwrap_or_default();
        let mut reader = Reader {
            origin,
            keys: Keys::new(tree.root_element()),
            roles: HashMap::new(),
            model: Model {
                name: name.display().to_string(),
                ..Model::default()
            },
        };
        reader.read(tree.root_element())?;
        Ok(Self {
            origin: origin.to_owned(),
            models: vec![reader.model],
            ..Self::default()
        })
    }
}

/// What a `<node>` stands for.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Vertex,
    Start,
    /// A group or a note.
    Decoration,
}

struct Reader<'a> {
    origin: &'a str,
    keys: Keys<'a>,
    /// By id.
    roles: HashMap<&'a str, Role>,
    model: Model,
}

impl<'a> Reader<'a> {
    fn read(&mut self, root: Node<'a, '_>) -> Result<(), Error> {
        let mut graphs = children(root, "graph");
        let (true, Some(graph)) = (root.has_tag_name("graphml"), graphs.next()) else {
            return Err(self.error(root, "not a model file: it has no <graph> in a <graphml>"));
        };
        if let Some(second) = graphs.next() {
            return Err(self.error(second, "a second graph; a file holds one model"));
        }
        let properties = self.keys.properties(graph);
        self.model.properties = properties.map_err(|cause| self.error(graph, cause))?;

        let (mut nodes, mut edges) = (Vec::new(), Vec::new());
        flatten(graph, &mut nodes, &mut edges);
        let ends = (edges.iter()).flat_map(|it| [it.attribute("source"), it.attribute("target")]);
        let ends: HashSet<&str> = ends.flatten().collect();
        let mut start = None;
        for node in nodes {
            let id = self.attribute(node, "id")?;
            let role = self.add_node(node, ends.contains(id))?;
            if self.roles.insert(id, role).is_some() {
                return Err(self.error(node, "another node has the same id"));
            }
            if role == Role::Start && start.replace(node).is_some() {
                return Err(self.error(node, "a second Start vertex"));
            }
        }
        edges.into_iter().try_for_each(|it| self.add_edge(it))?;
        match start {
            Some(start) if self.model.start.is_empty() => {
                Err(self.error(start, "no edge leaves the Start vertex"))
            }
            _ => Ok(()),
        }
    }

    fn add_node(&mut self, node: Node<'_, '_>, has_edges: bool) -> Result<Role, Error> {
        let drawing = drawing(node, "Node");
        let is_group =
            node.has_attribute("yfiles.foldertype") || children(node, "graph").next().is_some();
        match drawing.map(|it| it.tag_name().name()) {
            Some("TableNode") if has_edges => {}
            Some("UMLNoteNode") => return Ok(Role::Decoration),
            _ if is_group => return Ok(Role::Decoration),
            Some(_) => {}
            None => {
                let cause = "it has no yEd shape to hold a label; save the file with desktop yEd";
                return Err(self.error(node, cause));
            }
        }
        let Parts {
            mut label,
            shared_state,
            ..
        } = self.parts(node, drawing, Kind::Vertex)?;
        self.model.actions.append(&mut label.actions);
        if label.name.eq_ignore_ascii_case("start") {
            let is_blocked = label.properties.contains_key("blocked");
            if is_blocked || !shared_state.is_empty() || !label.requirements.is_empty() {
                let cause = "the Start vertex is no step, and takes no SHARED, REQTAG or BLOCKED";
                return Err(self.error(node, cause));
            }
            return Ok(Role::Start);
        }
        self.add_data(node, &mut label)?;
        let geometry = drawing.and_then(|it| children(it, "Geometry").next());
        for axis in ["x", "y"] {
            let number = geometry.and_then(|it| it.attribute(axis)?.trim().parse().ok());
            if let Some(number) = number.and_then(Number::from_f64) {
                label.properties.insert(axis.into(), number.into());
            }
        }
        self.model.vertices.push(Vertex {
            label,
            shared_state,
        });
        Ok(Role::Vertex)
    }

    fn add_edge(&mut self, edge: Node<'a, '_>) -> Result<(), Error> {
        let mut parts = self.parts(edge, drawing(edge, "Edge"), Kind::Edge)?;
        self.add_data(edge, &mut parts.label)?;
        let Some(target) = self.end(edge, "target")? else {
            return Err(self.error(edge, "it enters the Start vertex, which is no step"));
        };
        let source = self.end(edge, "source")?;
        if source.is_none() {
            if !self.model.start.is_empty() {
                return Err(self.error(edge, "a second edge leaves the Start vertex"));
            }
            self.model.start = self.attribute(edge, "id")?.into();
        }
        self.model.edges.push(Edge {
            label: parts.label,
            source: source.unwrap_or_default().into(),
            target: target.into(),
            ..parts.edge
        });
        Ok(())
    }

    /// The id of the vertex at one end of an edge. `None` stands for `Start`.
    fn end(&self, edge: Node<'a, '_>, end: &str) -> Result<Option<&'a str>, Error> {
        let id = self.attribute(edge, end)?;
        let cause = match self.roles.get(id) {
            Some(Role::Vertex) => return Ok(Some(id)),
            Some(Role::Start) => return Ok(None),
            Some(Role::Decoration) => "is a group or a note, not a vertex",
            None => "is the id of no node",
        };
        Err(self.error(edge, format_args!("its {end} {:?} {cause}", clip(id))))
    }

    /// Parses the labels of an element, as the lines of one text.
    fn parts(
        &self,
        element: Node<'_, '_>,
        drawing: Option<Node<'_, '_>>,
        kind: Kind,
    ) -> Result<Parts, Error> {
        let tag = match kind {
            Kind::Vertex => "NodeLabel",
            Kind::Edge => "EdgeLabel",
        };
        let labels = drawing.into_iter().flat_map(|it| children(it, tag));
        let (labels, texts): (Vec<_>, Vec<_>) = (labels.map(|it| (it, xml::text(it))))
            .filter(|(_, text)| !text.trim().is_empty())
            .unzip();
        let text = texts.join("\n");
        label::parse(&text, kind, Dialect::Yed).map_err(|cause| {
            let cause = format!("{}: {cause}", title(element));
            self.error_at(labels.first().copied().unwrap_or(element), cause)
        })
    }

    /// Gives a label the id and the properties of its element. Its own `BLOCKED` prevails.
    fn add_data(&mut self, element: Node<'_, '_>, label: &mut Label) -> Result<(), Error> {
        let properties = self.keys.properties(element);
        let mut properties = properties.map_err(|cause| self.error(element, cause))?;
        properties.append(&mut label.properties);
        label.properties = properties;
        label.id = element.attribute("id").unwrap_or_default().into();
        Ok(())
    }

    fn attribute(&self, element: Node<'a, '_>, name: &str) -> Result<&'a str, Error> {
        let value = element.attribute(name).filter(|it| !it.is_empty());
        value.ok_or_else(|| self.error(element, format_args!("it has no {name}")))
    }

    fn error(&self, element: Node<'_, '_>, cause: impl Display) -> Error {
        self.error_at(element, format!("{}: {cause}", title(element)))
    }

    fn error_at(&self, place: Node<'_, '_>, cause: String) -> Error {
        let text = place.document().input_text();
        error_at(self.origin, text, place.range().start, cause)
    }
}

/// Collects the nodes and edges of a graph and of its groups.
fn flatten<'a, 't>(
    graph: Node<'a, 't>,
    nodes: &mut Vec<Node<'a, 't>>,
    edges: &mut Vec<Node<'a, 't>>,
) {
    for node in children(graph, "node") {
        nodes.push(node);
        children(node, "graph").for_each(|inner| flatten(inner, nodes, edges));
    }
    edges.extend(children(graph, "edge"));
}

/// The element that says how yEd draws this one, such as `y:ShapeNode` or `y:ArcEdge`.
fn drawing<'a, 't>(element: Node<'a, 't>, suffix: &str) -> Option<Node<'a, 't>> {
    let mut contents = children(element, "data").flat_map(|data| data.children());
    contents.find(|it| it.tag_name().name().ends_with(suffix))
}

/// Such as `node n2`.
fn title(element: Node<'_, '_>) -> String {
    let id = element.attribute("id").unwrap_or_default();
    clip(&format!("{} {id}", element.tag_name().name()))
}
