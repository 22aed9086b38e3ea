//! The canonical spelling of generator strings.

use std::fmt::{self, Display, Formatter};

use super::{Algorithm, Condition, Stage, Strategy};

impl Algorithm {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Random => "random",
            Self::WeightedRandom => "weighted_random",
            Self::QuickRandom => "quick_random",
            Self::AStar => "a_star",
            Self::ShortestAllPaths => "shortest_all_paths",
            Self::Postman => "postman",
            Self::StreetSweeper => "new_york_street_sweeper",
            Self::PredefinedPath => "predefined_path",
        }
    }
}

/// Lower case with underscores. The text parses to an equal strategy.
impl Display for Strategy {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let stages: Vec<_> = self.stages.iter().map(Stage::to_string).collect();
        f.write_str(&stages.join(" "))
    }
}

impl Display for Stage {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.algorithm {
            Algorithm::StreetSweeper => write!(f, "{}()", self.algorithm.name()),
            algorithm => write!(f, "{}({})", algorithm.name(), self.until),
        }
    }
}

impl Display for Condition {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::EdgeCoverage(percent) => write!(f, "edge_coverage({percent})"),
            Self::VertexCoverage(percent) => write!(f, "vertex_coverage({percent})"),
            Self::RequirementCoverage(percent) => write!(f, "requirement_coverage({percent})"),
            Self::DependencyEdgeCoverage(least) => write!(f, "dependency_edge_coverage({least})"),
            Self::Length(steps) => write!(f, "length({steps})"),
            Self::Time(time) => write!(f, "time_duration({})", time.as_secs_f64()),
            Self::ReachedVertex(name) => write!(f, "reached_vertex({name})"),
            Self::ReachedEdge(name) => write!(f, "reached_edge({name})"),
            Self::ReachedSharedState(name) => write!(f, "reached_shared_state({name})"),
            Self::PredefinedPath => f.write_str("predefined_path"),
            Self::Never => f.write_str("never"),
            Self::All(parts) => list(f, parts, " and "),
            Self::Any(parts) => list(f, parts, " or "),
        }
    }
}

fn list(f: &mut Formatter<'_>, parts: &[Condition], operator: &str) -> fmt::Result {
    for (index, part) in parts.iter().enumerate() {
        if index > 0 {
            f.write_str(operator)?;
        }
        match part {
            // GraphWalker knows no precedence, so it needs even the brackets that we do not.
            Condition::All(_) | Condition::Any(_) => write!(f, "({part})")?,
            _ => write!(f, "{part}")?,
        }
    }
    Ok(())
}
