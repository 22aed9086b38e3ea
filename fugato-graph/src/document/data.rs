//! The contents of a model file.

use serde_json::{Map, Value};

/// Free-form JSON values by name.
pub type Properties = Map<String, Value>;

/// The contents of one model file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Document {
    /// What messages call this document, usually its path. It is not written.
    pub origin: String,
    /// A title, which has no effect.
    pub name: String,
    /// The seed of walks that are given none.
    pub seed: Option<i64>,
    /// The models, in load order.
    pub models: Vec<Model>,
    /// Keys that the format does not define.
    pub other: Properties,
}

/// One directed graph, with its own script variables. Empty text means "none".
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Model {
    /// The name.
    pub name: String,
    /// The id.
    pub id: String,
    /// How to walk it, such as `random(edge_coverage(100))`.
    pub generator: String,
    /// The id of the vertex or edge that a walk begins with.
    pub start: String,
    /// Scripts that run once, before a walk.
    pub actions: Vec<String>,
    /// Tags, which count toward no coverage.
    pub requirements: Vec<String>,
    /// The edge ids that `predefined_path` follows.
    pub predefined_path: Vec<String>,
    /// The vertices.
    pub vertices: Vec<Vertex>,
    /// The edges.
    pub edges: Vec<Edge>,
    /// Free-form data.
    pub properties: Properties,
    /// Keys that the format does not define.
    pub other: Properties,
}

/// What vertices and edges have in common. Empty text means "none".
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Label {
    /// Unique within the model.
    pub id: String,
    /// What a test does or checks here. It may repeat.
    pub name: String,
    /// Scripts that run on each visit.
    pub actions: Vec<String>,
    /// Tags that a visit covers.
    pub requirements: Vec<String>,
    /// Free-form data. `blocked: true` takes the element out of the model.
    pub properties: Properties,
    /// Keys that the format does not define.
    pub other: Properties,
}

/// A state of the system under test.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Vertex {
    /// Its id, name, actions and tags.
    pub label: Label,
    /// A walk may jump to vertices of other models with the same shared state.
    pub shared_state: String,
}

/// Something that a test does.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Edge {
    /// Its id, name, actions and tags.
    pub label: Label,
    /// The id of the vertex that it leaves. Without one it can only be the start.
    pub source: String,
    /// The id of the vertex that it enters.
    pub target: String,
    /// A script that must give `true` for the edge to be taken.
    pub guard: String,
    /// Its chance under `weighted_random`.
    pub weight: Weight,
    /// From 0 to 100, for `dependency_edge_coverage`.
    pub dependency: u32,
}

/// How likely an edge is to be chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Weight {
    /// An equal share of what the other edges leave. Written as 0, or left out.
    #[default]
    Rest,
    /// A probability above 0. Those of a vertex are scaled if they do not sum to 1.
    Chance(f64),
    /// No generator chooses the edge, and it counts toward no coverage. Written as
    /// `"never"`.
    Never,
}

impl Weight {
    /// The probability of each of some edges that leave one vertex. Those without a weight
    /// share what the others leave, and the whole is scaled to 1.
    ///
    /// ```
    /// use fugato_graph::document::Weight::{self, Chance, Never, Rest};
    ///
    /// let shares = Weight::shares([Chance(0.5), Rest, Rest, Never].into_iter());
    /// assert_eq!(Vec::from_iter(shares), [0.5, 0.25, 0.25, 0.0]);
    /// ```
    pub fn shares(weights: impl Iterator<Item = Self> + Clone) -> impl Iterator<Item = f64> {
        let given = |weight| match weight {
            Self::Chance(chance) if chance > 0.0 => Some(chance),
            Self::Never => Some(0.0),
            Self::Chance(_) | Self::Rest => None,
        };
        let (mut sum, mut without) = (0.0_f64, 0.0);
        for weight in weights.clone() {
            match given(weight) {
                Some(chance) => sum += chance,
                None => without += 1.0,
            }
        }
        let rest = if without > 0.0 {
            (1.0 - sum).max(0.0)
        } else {
            0.0
        };
        // Weights that miss 1 only by rounding stay exactly as they are written.
        let total = sum + rest;
        let scale = if total == 0.0 || (total - 1.0).abs() <= 1e-9 {
            1.0
        } else {
            total
        };
        weights.map(move |weight| given(weight).unwrap_or(rest / without) / scale)
    }

    /// The weight that a file means by some text, if it is valid.
    pub(super) fn parse(text: &str) -> Option<Self> {
        match text.parse::<f64>() {
            Ok(0.0) => Some(Self::Rest),
            Ok(chance) if chance > 0.0 && chance.is_finite() => Some(Self::Chance(chance)),
            _ => text.eq_ignore_ascii_case("never").then_some(Self::Never),
        }
    }
}

impl Document {
    /// Gives every model this generator string.
    #[must_use]
    pub fn with_generator(mut self, generator: &str) -> Self {
        for model in &mut self.models {
            generator.clone_into(&mut model.generator);
        }
        self
    }
}

impl Model {
    /// The labels of the vertices, then those of the edges.
    pub fn labels(&self) -> impl Iterator<Item = &Label> {
        let vertices = self.vertices.iter().map(|vertex| &vertex.label);
        vertices.chain(self.edges.iter().map(|edge| &edge.label))
    }
}
