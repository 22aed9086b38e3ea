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
mod spread;
mod summary;
mod ties;
mod timeline;
mod upstream;

use std::collections::BTreeMap;

use group::Group;
use timeline::{Moment, Timeline};
use upstream::Upstream;

use super::{Constraint, Findings, Gaps};
use crate::Log;
use crate::machine::Machine;

#[derive(Clone, Copy)]
enum Level<'a> {
    Log,
    Type,
    Edge(usize, &'a Upstream<'a>),
}

/// `paths` gives, for each trace, the edge of each event.
pub(crate) fn infer(log: &Log, machine: &Machine, paths: &[Vec<u32>]) -> Findings {
    let timeline = Timeline::new(log);
    let all = Vec::from_iter(timeline.moments_with_state());
    let everywhere = Group::study(&timeline, Level::Log, &all, &[]);
    drop(all);
    let starts = Vec::from_iter(timeline.starts().filter(|&it| timeline.has_state(it)));
    let initial = Group::study(&timeline, Level::Type, &starts, &[&everywhere]);

    let by_edge = moments_by_edge(&timeline, machine, paths);
    let upstream = Upstream::new(&timeline, machine, &by_edge, &starts);
    let mut by_type = BTreeMap::<_, Vec<_>>::new();
    for edge in (0..by_edge.len()).filter(|&edge| !by_edge[edge].is_empty()) {
        by_type
            .entry(machine.edges[edge].kind)
            .or_default()
            .push(edge);
    }
    let mut edges = vec![Constraint::default(); by_edge.len()];
    for of_type in by_type.into_values() {
        let mut moments = Vec::from_iter(of_type.iter().flat_map(|&it| &by_edge[it]).copied());
        moments.sort();
        let kind = Group::study(&timeline, Level::Type, &moments, &[&everywhere]);
        for &edge in &of_type {
            let level = Level::Edge(edge, &upstream);
            let study = || Group::study(&timeline, level, &by_edge[edge], &[&everywhere, &kind]);
            let own = (of_type.len() > 1).then(study);
            edges[edge] = own.as_ref().unwrap_or(&kind).constraint(&timeline);
        }
    }
    let domains = timeline.domains();
    Findings {
        everywhere: Constraint::new(
            everywhere.constraint(&timeline).invariants().to_vec(),
            [""; 0],
        ),
        initial: initial.constraint(&timeline),
        edges,
        gaps: Some(Gaps::of(log, &domains)),
        domains,
    }
}

/// For each edge, its moments that have a state.
fn moments_by_edge(
    timeline: &Timeline<'_>,
    machine: &Machine,
    paths: &[Vec<u32>],
) -> Vec<Vec<Moment>> {
    let mut found = vec![Vec::new(); machine.edges.len()];
    for (path, start) in paths.iter().zip(timeline.starts()) {
        let steps = path
            .iter()
            .zip(start + 1..)
            .filter(|it| timeline.has_state(it.1));
        steps.for_each(|(&edge, moment)| found[edge as usize].push(moment));
    }
    found
}
