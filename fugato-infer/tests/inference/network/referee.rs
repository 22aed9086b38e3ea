//! Runs written machines by their file alone, sharing no code with inference.

use std::collections::BTreeSet;

use fugato_graph::Document;
use fugato_graph::document::Model;

use super::execution::Execution;

fn exits<'a>(model: &'a Model, at: &str) -> Vec<(&'a str, &'a str)> {
    let edges = model.edges.iter().filter(|edge| edge.source == at);
    let event =
        |edge: &'a fugato_graph::document::Edge| edge.label.properties.get("event")?.as_str();
    edges
        .filter_map(|edge| Some((event(edge)?, edge.target.as_str())))
        .collect()
}

fn is_final(model: &Model, at: &str) -> bool {
    (model.vertices.iter()).any(|it| it.label.id == at && it.label.properties.contains_key("final"))
}

/// Every execution of up to `length` events after which all may end, each once.
pub fn executions(document: &Document, depth: usize, length: usize) -> Vec<Execution> {
    let models = &document.models;
    let mut level = vec![(
        Execution::default(),
        Vec::from_iter(models.iter().map(|it| it.start.as_str())),
    )];
    let (mut whole, mut seen) = (Vec::new(), BTreeSet::new());
    for _ in 0..length {
        for (execution, places) in std::mem::take(&mut level) {
            for (index, model) in models.iter().enumerate() {
                for (event, target) in exits(model, places[index]) {
                    let (mut longer, mut places) = (execution.clone(), places.clone());
                    places[index] = target;
                    if longer.push(model.name.parse().unwrap(), event, depth)
                        && seen.insert(longer.lines())
                    {
                        let ends = models
                            .iter()
                            .zip(&places)
                            .all(|(model, at)| is_final(model, at));
                        whole.extend((ends && longer.is_drained()).then(|| longer.clone()));
                        level.push((longer, places));
                    }
                }
            }
        }
    }
    whole
}

/// Panics unless each execution keeps each invariant that is not said to be unestablished.
pub fn assert_kept(
    executions: &[Execution],
    log: &fugato_infer::Log,
    network: &fugato_infer::Network,
) {
    let invariants = log.invariants().into_iter().map(|it| it.to_string());
    for invariant in invariants.filter(|it| !network.unestablished().contains(it)) {
        let words = Vec::from_iter(invariant.split('\t'));
        let broken = executions
            .iter()
            .find(|it| !it.keeps(words[0], words[1], words[2]));
        assert_eq!(broken.map(Execution::lines), None, "{invariant}");
    }
}

/// An execution from a test, which must respect the channels.
pub fn replayed(test: &fugato_infer::Interleaving, depth: usize) -> Execution {
    let mut execution = Execution::default();
    for (process, event, _) in test.steps() {
        assert!(
            execution.push(process.parse().unwrap(), event, depth),
            "{test:?}"
        );
    }
    assert!(execution.is_drained());
    execution
}
