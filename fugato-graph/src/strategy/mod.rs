//! The language of generator strings.

mod display;
mod parse;

use std::time::Duration;

/// A parsed generator string, such as `a_star(reached_vertex(v_Cart)) random(length(50))`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Strategy {
    pub(crate) stages: Vec<Stage>,
}

/// A generator, and when it hands over to the next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Stage {
    pub algorithm: Algorithm,
    pub until: Condition,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Algorithm {
    Random,
    WeightedRandom,
    QuickRandom,
    AStar,
    ShortestAllPaths,
    Postman,
    /// Its condition is always `edge_coverage(100)`, and is not written.
    StreetSweeper,
    PredefinedPath,
}

/// In the order of the variants.
const ALGORITHMS: [(&str, Algorithm); 8] = [
    ("random", Algorithm::Random),
    ("weighted_random", Algorithm::WeightedRandom),
    ("quick_random", Algorithm::QuickRandom),
    ("a_star", Algorithm::AStar),
    ("shortest_all_paths", Algorithm::ShortestAllPaths),
    ("postman", Algorithm::Postman),
    ("new_york_street_sweeper", Algorithm::StreetSweeper),
    ("predefined_path", Algorithm::PredefinedPath),
];

impl Algorithm {
    fn name(self) -> &'static str {
        ALGORITHMS[self as usize].0
    }

    pub fn plans_a_tour(self) -> bool {
        matches!(
            self,
            Self::AStar | Self::ShortestAllPaths | Self::Postman | Self::StreetSweeper
        )
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Condition {
    EdgeCoverage(u32),
    VertexCoverage(u32),
    RequirementCoverage(u32),
    DependencyEdgeCoverage(u32),
    Length(u64),
    Time(Duration),
    ReachedVertex(String),
    ReachedEdge(String),
    ReachedSharedState(String),
    PredefinedPath,
    Never,
    All(Vec<Self>),
    Any(Vec<Self>),
}
