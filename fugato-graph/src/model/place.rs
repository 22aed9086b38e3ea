//! The state of a graph as a model.

use std::fmt::{self, Debug};

use crate::graph::{Element, Graph, Position, Tables};
use crate::script::Variable;

/// Where a walk stands, with its script variables: the state of [`Move`](crate::Move).
#[derive(Clone)]
pub struct Place {
    pub(super) graph: Graph,
    pub(super) position: Position,
    /// It makes a second jump in a row rare, and changes nothing that is possible.
    pub(super) has_jumped: bool,
}

impl Place {
    pub(super) fn new(graph: &Graph, position: Position) -> Self {
        Self {
            graph: graph.clone(),
            position,
            has_jumped: false,
        }
    }

    pub(super) fn tables(&self) -> &Tables {
        &self.graph.0
    }

    /// The vertex. There is none before the first move.
    #[must_use]
    pub fn vertex(&self) -> Option<Element<'_>> {
        let (tables, vertex) = (self.tables(), self.position.vertex);
        (vertex != tables.root()).then(|| tables.element(vertex))
    }

    /// The name of the vertex, or `""`.
    #[must_use]
    pub fn name(&self) -> &str {
        self.vertex().map_or("", Element::name)
    }

    /// A variable of the vertex's model, or a shared one such as `"global.x"`.
    #[must_use]
    pub fn variable(&self, name: &str) -> Option<Variable> {
        let model = self.tables().model_at(self.position.vertex);
        let slot = self.tables().scripts.symbols.find(model, name)?;
        self.position.variables.get(slot).public()
    }
}

impl PartialEq for Place {
    fn eq(&self, other: &Self) -> bool {
        self.graph == other.graph && self.position == other.position
    }
}

impl Eq for Place {}

/// The vertex, and the variables that its model sees.
impl Debug for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tables = self.tables();
        let model = tables.model_at(self.position.vertex);
        let at = match self.vertex() {
            None => "the start",
            Some(vertex) if vertex.name().is_empty() => vertex.id(),
            Some(vertex) => vertex.name(),
        };
        let mut fields = f.debug_struct("Place");
        fields.field("at", &at);
        if tables.models.len() > 1 {
            fields.field("model", &tables.part(model).name());
        }
        for (name, value) in tables.scripts.visible(model, &self.position.variables) {
            fields.field(&name, &format_args!("{value:#}"));
        }
        fields.finish()
    }
}
