//! What has passed and failed in a walk, and the reply to `getStatistics`.

use std::collections::HashSet;

use fugato_graph::{Element, Graph, Part, Walker};
use serde_json::{Value, json};

use crate::steps::model_name;

/// Sets hold the indices of elements and models.
#[derive(Default)]
pub struct Statistics<'g> {
    /// The latest step, after the edge that led to it if it is that edge's target.
    latest: Vec<Element<'g>>,
    passed: HashSet<usize>,
    failed: HashSet<usize>,
    failed_models: HashSet<usize>,
}

impl<'g> Statistics<'g> {
    pub fn step(&mut self, element: Element<'g>) {
        let edge = self.latest.pop().filter(|it| it.is_edge());
        self.latest = edge.into_iter().chain([element]).collect();
        // It is the vertex that checks what an edge did.
        if !element.is_edge() {
            self.passed.extend(self.latest.iter().map(|it| it.index()));
        }
    }

    pub fn fail(&mut self, model: Part<'_>) {
        self.failed.extend(self.latest.iter().map(|it| it.index()));
        self.failed_models.insert(model.index());
    }

    /// If the walk `is_broken` by an error, its current model counts as failed.
    pub fn report(&self, graph: &Graph, walker: &Walker<'_>, is_broken: bool) -> Value {
        let (mut failed, mut completed, mut incomplete, mut untouched) = (0, 0, 0, 0);
        for model in graph.models() {
            let is_stuck = is_broken && model.index() == walker.model().index();
            if is_stuck || self.failed_models.contains(&model.index()) {
                failed += 1;
            } else if walker.has_finished(model) {
                completed += 1;
            } else if model.elements().any(|it| walker.visits(it) > 0) {
                incomplete += 1;
            } else {
                untouched += 1;
            }
        }
        let mut report = json!({
            "totalNumberOfModels": graph.models().len(),
            "totalFailedNumberOfModels": failed,
            "totalCompletedNumberOfModels": completed,
            "totalIncompleteNumberOfModels": incomplete,
            "totalNotExecutedNumberOfModels": untouched,
        });
        let elements = graph.models().flat_map(Part::elements);
        let (edges, vertices): (Vec<_>, Vec<_>) =
            (elements.filter(|it| it.counts())).partition(|it| it.is_edge());
        add_coverage(&mut report, walker, &edges, ("edge", "Edges"));
        add_coverage(&mut report, walker, &vertices, ("vertex", "Vertices"));
        self.add_requirements(&mut report, graph);
        report
    }

    fn add_requirements(&self, report: &mut Value, graph: &Graph) {
        let (mut passed, mut failed, mut uncovered) = (Vec::new(), Vec::new(), Vec::new());
        for model in graph.models() {
            for (tag, carriers) in model.requirements() {
                let any_in = |set: &HashSet<_>| carriers.iter().any(|it| set.contains(&it.index()));
                let (list, key) = match (any_in(&self.failed), any_in(&self.passed)) {
                    // The capital is GraphWalker's.
                    (true, _) => (&mut failed, "RequirementKey"),
                    (_, true) => (&mut passed, "requirementKey"),
                    _ => (&mut uncovered, "requirementKey"),
                };
                list.push(json!({ "modelName": model_name(model.name()), key: tag }));
            }
        }
        let total = passed.len() + failed.len() + uncovered.len();
        if total == 0 {
            return;
        }
        report["totalNumberOfRequirement"] = total.into();
        report["totalNumberOfPassedRequirement"] = passed.len().into();
        report["totalNumberOfFailedRequirement"] = failed.len().into();
        report["totalNumberOfUncoveredRequirement"] = uncovered.len().into();
        report["requirementCoverage"] = percent(total - uncovered.len(), total).into();
        report["requirementsPassed"] = passed.into();
        report["requirementsFailed"] = failed.into();
        report["requirementsNotCovered"] = uncovered.into();
    }
}

fn add_coverage(
    report: &mut Value,
    walker: &Walker<'_>,
    elements: &[Element<'_>],
    (one, many): (&str, &str),
) {
    let mention = |element: &Element<'_>| {
        json!({
            "modelName": model_name(element.model().name()),
            format!("{one}Id"): element.id(),
            format!("{one}Name"): element.name(),
        })
    };
    let unvisited = elements.iter().filter(|it| walker.visits(**it) == 0);
    let unvisited = Vec::from_iter(unvisited.map(mention));
    let visited = elements.len() - unvisited.len();
    report[format!("totalNumberOf{many}")] = elements.len().into();
    report[format!("totalNumberOfVisited{many}")] = visited.into();
    report[format!("totalNumberOfUnvisited{many}")] = unvisited.len().into();
    report[format!("{one}Coverage")] = percent(visited, elements.len()).into();
    report[format!("{}NotVisited", many.to_lowercase())] = unvisited.into();
}

/// Rounded down. Nothing to cover is all covered.
fn percent(part: usize, whole: usize) -> usize {
    (100 * part).checked_div(whole).unwrap_or(100)
}
