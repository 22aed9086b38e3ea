//! Finds the data invariants of a log: of all its states, then of each event type, then of
//! each edge. A group inherits from the wider one, so a rare edge is not left with nothing.

mod evidence;
mod group;
mod guesses;
mod inequality;
mod prover;
mod relations;
mod sample;
mod single;
mod summary;
mod ties;
mod timeline;

use std::collections::BTreeMap;

use group::Group;
use timeline::{Moment, Timeline};

use super::{Constraint, Findings};
use crate::Log;
use crate::log::TypeId;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Level {
    Log,
    Type,
    Edge,
}

/// `paths` gives, for each trace, the edge of each event. An edge has one event type.
pub(crate) fn infer(log: &Log, paths: &[Vec<u32>], edge_count: usize) -> Findings {
    let timeline = Timeline::new(log);
    let all = Vec::from_iter(timeline.moments_with_state());
    let everywhere = Group::study(&timeline, Level::Log, &all, &[]);
    drop(all);
    let starts = Vec::from_iter(timeline.starts().filter(|&it| timeline.has_state(it)));
    let initial = Group::study(&timeline, Level::Type, &starts, &[&everywhere]);
    let mut edges = vec![Constraint::default(); edge_count];
    for of_type in moments_by_edge(log, paths, &timeline).into_values() {
        let mut moments = Vec::from_iter(of_type.values().flatten().copied());
        moments.sort();
        let kind = Group::study(&timeline, Level::Type, &moments, &[&everywhere]);
        for (&edge, moments) in &of_type {
            let study = || Group::study(&timeline, Level::Edge, moments, &[&everywhere, &kind]);
            let own = (of_type.len() > 1).then(study);
            edges[edge as usize] = own.as_ref().unwrap_or(&kind).constraint(&timeline);
        }
    }
    Findings {
        everywhere: everywhere.constraint(&timeline).invariants().to_vec(),
        initial: initial.constraint(&timeline),
        edges,
        domains: timeline.domains(),
    }
}

/// The moments that have a state, by event type and edge.
fn moments_by_edge(
    log: &Log,
    paths: &[Vec<u32>],
    timeline: &Timeline<'_>,
) -> BTreeMap<TypeId, BTreeMap<u32, Vec<Moment>>> {
    let mut found = BTreeMap::<_, BTreeMap<_, Vec<_>>>::new();
    for ((trace, path), start) in log.traces.iter().zip(paths).zip(timeline.starts()) {
        for ((event, &edge), moment) in trace.events.iter().zip(path).zip(start + 1..) {
            if event.after.is_some() {
                (found
                    .entry(event.kind)
                    .or_default()
                    .entry(edge)
                    .or_default())
                .push(moment);
            }
        }
    }
    found
}
