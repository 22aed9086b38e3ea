//! Judges a written model by the definitions, sharing no code with inference.

use std::collections::{BTreeMap, BTreeSet};

use fugato_graph::Document;
use fugato_graph::document::{Edge, Weight};
use fugato_infer::{Log, Order, Temporal};

pub struct Referee<'a> {
    start: &'a str,
    finals: BTreeSet<&'a str>,
    exits: BTreeMap<&'a str, Vec<(&'a str, &'a Edge)>>,
}

impl<'a> Referee<'a> {
    pub fn new(document: &'a Document) -> Self {
        let model = &document.models[0];
        let finals = model
            .vertices
            .iter()
            .filter(|it| it.label.properties.contains_key("final"));
        let finals = BTreeSet::from_iter(finals.map(|it| it.label.id.as_str()));
        let (mut exits, mut restarts) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
        for edge in &model.edges {
            if let Some(event) = edge.label.properties.get("event") {
                exits
                    .entry(edge.source.as_str())
                    .or_default()
                    .push((event.as_str().unwrap(), edge));
            } else {
                assert_eq!(edge.target, model.start);
                restarts.insert(edge.source.as_str());
            }
        }
        assert_eq!(restarts, finals);
        Self {
            start: &model.start,
            finals,
            exits,
        }
    }

    fn paths<'e>(&self, events: impl IntoIterator<Item = &'e str>) -> Vec<Vec<&'a Edge>> {
        let end = |path: &Vec<&'a Edge>| path.last().map_or(self.start, |edge| &edge.target);
        let mut paths = vec![Vec::new()];
        for event in events {
            for path in std::mem::take(&mut paths) {
                let exits = self.exits.get(end(&path)).into_iter().flatten();
                paths.extend(
                    exits
                        .filter(|it| it.0 == event)
                        .map(|it| [&path[..], &[it.1]].concat()),
                );
            }
        }
        paths.retain(|path| self.finals.contains(end(path)));
        paths
    }

    pub fn accepts<'e>(&self, events: impl IntoIterator<Item = &'e str>) -> bool {
        !self.paths(events).is_empty()
    }

    /// Searches the product with a two-bit automaton for a path that breaks it.
    pub fn keeps(&self, invariant: &Temporal<'_>) -> bool {
        let mut pending = vec![(self.start, invariant.first.is_none(), false)];
        let mut seen = BTreeSet::new();
        while let Some((at, flag, broken)) = pending.pop() {
            let owes = flag && invariant.order == Order::AlwaysFollowedBy;
            if self.finals.contains(at) && (broken || owes) {
                return false;
            }
            for &(event, edge) in self.exits.get(at).into_iter().flatten() {
                let to = edge.target.as_str();
                let (is_a, is_b) = (invariant.first == Some(event), invariant.second == event);
                let next = match invariant.order {
                    Order::AlwaysFollowedBy => (to, is_a || (flag && !is_b), false),
                    Order::NeverFollowedBy => (to, flag || is_a, broken || (flag && is_b)),
                    _ => (to, flag || is_a, broken || (!flag && is_b)),
                };
                pending.extend(seen.insert(next).then_some(next));
            }
        }
        true
    }

    /// Panics unless the model has one path for each trace, with the log's frequencies,
    /// and keeps the log's invariants.
    pub fn judge(&self, log: &Log) {
        let (mut visits, mut uses) = (BTreeMap::<_, f64>::new(), BTreeMap::<_, f64>::new());
        for trace in log.traces() {
            let paths = self.paths(trace.map(|(event, _)| event));
            assert_eq!(paths.len(), 1);
            *visits.entry(self.start).or_default() += 1.0;
            for edge in &paths[0] {
                *visits.entry(edge.target.as_str()).or_default() += 1.0;
                *uses.entry(&edge.label.id).or_default() += 1.0;
            }
        }
        for (_, edge) in self.exits.values().flatten() {
            assert_eq!(
                edge.weight,
                Weight::Chance(uses[&edge.label.id] / visits[&*edge.source])
            );
        }
        log.invariants()
            .iter()
            .for_each(|it| assert!(self.keeps(it), "{it}"));
    }
}
