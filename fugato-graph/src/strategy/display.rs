//! The canonical spelling of generator strings.

use std::fmt::{self, Display, Formatter};

use super::{Algorithm, Condition, Stage, Strategy};

/// Lower case with underscores. The text parses to an equal strategy.
impl Display for Strategy {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let show = |Stage { algorithm, until }: &Stage| match algorithm {
            Algorithm::StreetSweeper => format!("{}()", algorithm.name()),
            _ => format!("{}({until})", algorithm.name()),
        };
        f.write_str(&Vec::from_iter(self.stages.iter().map(show)).join(" "))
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
    let show = |part: &Condition| match part {
        // GraphWalker knows no precedence, so it needs even the brackets that we do not.
        Condition::All(_) | Condition::Any(_) => format!("({part})"),
        _ => part.to_string(),
    };
    f.write_str(&Vec::from_iter(parts.iter().map(show)).join(operator))
}
